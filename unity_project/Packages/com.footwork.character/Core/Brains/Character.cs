using System;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>A ragdoll with a brain: all that a character in a game does, without the engine.</summary>
    public sealed class Character : IDisposable
    {
        // With no damping at all, a limp body flails.
        const double LimpDampingShare = 0.02;

        public readonly BrainCard Card;
        public readonly GoalValues Goals;
        public readonly CharacterEvents Events;
        /// <summary>While limp, the brain rests and the joints give no force.</summary>
        public bool IsLimp;
        /// <summary>Whether `Enter` puts a free ball where the brain's first frame has it.</summary>
        public bool PlacesBall = true;

        readonly IWorld world;
        readonly BrainLoop brain;
        readonly ControlClock clock;
        readonly BodyState[] beforeStep;
        Ragdoll ragdoll;
        HeldBall ball;
        BallSense freeBall;
        double strength = 1, groundY;

        public Character(BrainCard card, INetwork network, IWorld world)
        {
            if ((card.Heightmap != null || card.Ball != null) && !(world is IGameWorld))
                throw new FootworkException("This brain casts rays or holds a ball, so it needs an IGameWorld.");
            if (card.FreeBall != null && !(world is ICourt))
                throw new FootworkException("This brain plays with a ball, so it needs an ICourt.");
            (Card, this.world) = (card, world);
            (Goals, Events) = (new GoalValues(card), new CharacterEvents(card));
            (brain, clock) = (new BrainLoop(card, network), new ControlClock(card.Plan.ControlHz));
            beforeStep = new BodyState[card.Plan.Links.Length];
        }

        public bool InPhysics => ragdoll != null;
        /// <summary>Null out of physics, and for a brain that does not see the ground.</summary>
        public Heightmap Heightmap { get; private set; }

        /// <summary>A factor on every joint's torque. The brain learnt at 1.</summary>
        public double Strength
        {
            get => strength;
            set => strength = value >= 0 && double.IsFinite(value)
                ? value
                : throw new FootworkException($"Strength must be 0 or more, not {value}.");
        }

        /// <summary>Puts the ragdoll into the world, with a fresh brain.</summary>
        public void Enter(Placement placement)
        {
            Vec3 root = placement.Root.Position;
            double? ground = world.GroundHeightBelow(root);
            groundY = ground ?? root.Y - Card.Plan.StandingRootHeightM;
            if (ground != null) placement.LiftAbove(groundY);
            if (ragdoll == null) ragdoll = new Ragdoll(Card.Plan, world, placement);
            else ragdoll.Place(placement);
            ragdoll.Read().CopyTo(beforeStep, 0);
            IsLimp = false;
            brain.Restart();
            Goals.ReleaseButtons();
            if (Card.Heightmap != null) Heightmap ??= new Heightmap(Card.Heightmap, (IGameWorld)world);
            // Placing may have built new colliders, which the old ball would not pass through.
            ball?.Dispose();
            if (Card.Ball != null) ball = new HeldBall(Card.Ball, ragdoll, (IGameWorld)world);
            freeBall?.Dispose();
            if (Card.FreeBall != null) freeBall = new BallSense(Card.FreeBall, ragdoll, (ICourt)world);
            if (PlacesBall) freeBall?.Place(Card.StartBall(placement.Root, groundY), groundY);
            clock.Restart();
            Events.Restart();
        }

        /// <summary>Takes the ragdoll out of the world. `Enter` brings it back.</summary>
        public void Dispose()
        {
            ragdoll?.Dispose();
            ball?.Dispose();
            Heightmap?.Dispose();
            freeBall?.Dispose();
            (ragdoll, ball, Heightmap, freeBall) = (null, null, null, null);
            Events.Rest();
        }

        /// <summary>Call before each physics step.</summary>
        public void BeforePhysicsStep(double stepS)
        {
            if (ragdoll == null) return;
            ragdoll.Read().CopyTo(beforeStep, 0);
            if (!Array.TrueForAll(beforeStep, body => body.IsFinite))
                throw new FootworkException("The ragdoll's physics blew up. Run Footwork > Check Physics Settings.");
            if (clock.Tick(stepS)) Decide(stepS);
            double share = IsLimp ? 0 : strength;
            ragdoll.ScaleDrives(share, Math.Max(share, LimpDampingShare));
            ragdoll.BeginStep();
            Events.Watch(beforeStep, Goals, stepS);
            Events.Announce();
        }

        /// <summary>Strikes the body whose centre of mass is nearest to `point`.</summary>
        public void AddHit(Vec3 impulseNs, Vec3 point)
        {
            if (!double.IsFinite(impulseNs.Length + point.Length))
                throw new FootworkException("A hit was given NaN or infinity.");
            if (ragdoll == null) return;
            BodyState[] bodies = ragdoll.Read();
            int nearest = Enumerable.Range(0, bodies.Length)
                .OrderBy(
                    i => (bodies[i].Position + bodies[i].Rotation * Card.Plan.Links[i].CentreOfMass - point).Length)
                .First();
            ragdoll.AddImpulse(nearest, impulseNs, point);
        }

        /// <summary>The poses at a `share` of the way through the last physics step, for smooth drawing.</summary>
        public void PoseAt(double share, BodyState[] poses)
        {
            BodyState[] now = ragdoll?.Read() ?? beforeStep;
            for (int i = 0; i < now.Length; i++)
            {
                poses[i] = now[i];
                poses[i].Position = Vec3.Lerp(beforeStep[i].Position, now[i].Position, share);
                poses[i].Rotation = Quat.Slerp(beforeStep[i].Rotation, now[i].Rotation, share);
            }
        }

        /// <summary>Where a root stands: the ground beneath it, and its turn about the vertical.</summary>
        /// <param name="lastHeading">Holds while the root is upside down, where a wobble would spin it round.</param>
        public (Vec3 Ground, Quat Heading) Footing(BodyState root, Quat lastHeading) =>
            (root.Position.AtHeight(
                Math.Clamp(groundY, root.Position.Y - Card.Plan.StandingRootHeightM, root.Position.Y)),
             Quat.FromRotationVector(
                 Vec3.Up * ((root.Rotation * Vec3.Up).Y < 0 ? lastHeading : root.Rotation).AngleAbout(Vec3.Up)));

        void Decide(double stepS)
        {
            groundY = world.GroundHeightBelow(beforeStep[0].Position) ?? groundY;
            if (IsLimp)
            {
                brain.Restart();
                Goals.ReleaseButtons();
                Events.Rest();
            }
            else
            {
                Heightmap?.Look(beforeStep[0], brain.Facing);
                ragdoll.SetTargets(brain.Decide(beforeStep, groundY, Goals, Heightmap, freeBall, stepS));
                Events.WatchBrain(brain);
            }
            ball?.Carry(beforeStep, brain.IsHolding);
        }
    }
}
