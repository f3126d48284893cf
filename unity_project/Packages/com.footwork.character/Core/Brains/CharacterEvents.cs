using System;
using System.Collections.Generic;

namespace Footwork.Core
{
    /// <summary>Turns the bodies' states and the brain's memory into events.</summary>
    public sealed class CharacterEvents
    {
        // Contacts flicker. A body has left the ground only after this long.
        const double FootLiftedS = 0.1, RecoveredS = 1.0;
        const string GetUpPrefix = "get_up_";

        /// <summary>A body that must stay clear has touched the ground. Gives its name.</summary>
        public event Action<string> Fell;
        /// <summary>Gives the foot's name and position.</summary>
        public event Action<string, Vec3> Footstep;
        /// <summary>Gives the goal's name.</summary>
        public event Action<string> GoalReached;
        /// <summary>Gives the move's name.</summary>
        public event Action<string> MoveStarted;
        /// <summary>Of a brain that gets up by itself. They alternate: a respawn counts as back up.</summary>
        public event Action KnockedDown, BackUp;
        /// <summary>The ball has left the hand.</summary>
        public event Action Threw;

        /// <summary>Over the ground, from the root. The default is that of `footwork eval`.</summary>
        public double ReachedWithinM = 0.5;
        public bool HasFallen { get; private set; }
        /// <summary>From `KnockedDown` until `BackUp`.</summary>
        public bool IsDown { get; private set; }
        /// <summary>One of the card's moves, or null.</summary>
        public string Move { get; private set; }
        public bool IsHoldingBall { get; private set; }

        readonly BrainCard card;
        readonly double[] footInAirS;
        readonly Dictionary<Goal, Vec3> reachedAt = new Dictionary<Goal, Vec3>();
        readonly Queue<Action> raised = new Queue<Action>();
        double clearS;

        public CharacterEvents(BrainCard card) => (this.card, footInAirS) = (card, new double[card.Plan.Feet.Length]);

        internal void Restart()
        {
            HasFallen = false;
            Array.Clear(footInAirS, 0, footInAirS.Length);
            reachedAt.Clear();
            Rest();
            SetDown(false);
        }

        /// <summary>The brain is not running. A ball that drops then was not thrown.</summary>
        internal void Rest() => (Move, IsHoldingBall) = (null, false);

        internal void WatchBrain(BrainLoop brain)
        {
            string move = brain.Move;
            SetDown(brain.IsLying || (move != null && move.StartsWith(GetUpPrefix, StringComparison.Ordinal)));
            if (move != null && move != Move) Later(MoveStarted, move);
            if (IsHoldingBall && !brain.IsHolding) Later(Threw);
            (Move, IsHoldingBall) = (move, brain.IsHolding);
        }

        internal void Watch(BodyState[] bodies, GoalValues goals, double stepS)
        {
            WatchFeet(bodies, stepS);
            WatchFall(bodies, stepS);
            foreach (KeyValuePair<Goal, Vec3> asked in goals.Positions)
            {
                double distance = (asked.Value - bodies[0].Position).AtHeight(0).Length;
                if (distance > 2 * ReachedWithinM) reachedAt.Remove(asked.Key);
                bool told = reachedAt.TryGetValue(asked.Key, out Vec3 at)
                    && (at - asked.Value).AtHeight(0).Length <= ReachedWithinM;
                if (told || HasFallen || distance > ReachedWithinM) continue;
                reachedAt[asked.Key] = asked.Value;
                Later(GoalReached, asked.Key.Name);
            }
        }

        /// <summary>Apart from `Watch`, so that a listener is free to change goals or respawn.</summary>
        internal void Announce()
        {
            while (raised.Count > 0) raised.Dequeue()();
        }

        void WatchFeet(BodyState[] bodies, double stepS)
        {
            for (int i = 0; i < footInAirS.Length; i++)
            {
                int foot = card.Plan.Feet[i];
                if (bodies[foot].OnGround && footInAirS[i] >= FootLiftedS && !HasFallen && !IsDown)
                    LaterFootstep(card.Plan.Links[foot].Name, bodies[foot].Position);
                footInAirS[i] = bodies[foot].OnGround ? 0 : footInAirS[i] + stepS;
            }
        }

        void WatchFall(BodyState[] bodies, double stepS)
        {
            clearS += stepS;
            for (int i = 0; i < bodies.Length; i++)
            {
                if (!bodies[i].OnGround || card.MayTouchGround[i]) continue;
                if (!HasFallen) Later(Fell, card.Plan.Links[i].Name);
                (HasFallen, clearS) = (true, 0);
            }
            if (clearS >= RecoveredS) HasFallen = false;
        }

        void SetDown(bool down)
        {
            if (down != IsDown) Later(down ? KnockedDown : BackUp);
            IsDown = down;
        }

        void Later(Action listeners) => raised.Enqueue(() => listeners?.Invoke());

        void Later(Action<string> listeners, string name) => raised.Enqueue(() => listeners?.Invoke(name));

        void LaterFootstep(string foot, Vec3 position) => raised.Enqueue(() => Footstep?.Invoke(foot, position));
    }
}
