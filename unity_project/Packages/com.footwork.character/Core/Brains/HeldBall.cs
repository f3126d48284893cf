using System;

namespace Footwork.Core
{
    /// <summary>As in training, no joint holds it: each decision puts it back, and the hand bears that.</summary>
    sealed class HeldBall : IDisposable
    {
        readonly BallPlan plan;
        readonly Ragdoll ragdoll;
        readonly IBall ball;
        bool wasHeld;

        public HeldBall(BallPlan plan, Ragdoll ragdoll, IGameWorld world)
        {
            (this.plan, this.ragdoll, ball) = (plan, ragdoll, world.BuildBall(plan, ragdoll.Articulation));
            ball.Place(plan.InHand(ragdoll.Read()));
        }

        /// <summary>Call after each decision.</summary>
        public void Carry(BodyState[] bodies, bool held)
        {
            if (held)
            {
                BodyState inHand = plan.InHand(bodies);
                if (wasHeld)
                    ragdoll.AddImpulse(plan.Hand, (ball.Velocity - inHand.Velocity) * plan.MassKg, inHand.Position);
                ball.Place(inHand);
            }
            wasHeld = held;
        }

        public void Dispose() => ball.Dispose();
    }
}
