using System.Linq;

namespace Footwork.Core
{
    /// <summary>The ball that a brain holds and throws.</summary>
    public sealed class BallPlan
    {
        public readonly double RadiusM, MassKg;
        /// <summary>The links that it never collides with.</summary>
        public readonly int[] PassesThrough;
        internal readonly int Hand;
        readonly Vec3 offset;

        internal BallPlan(Json ball, RagdollPlan ragdoll)
        {
            (Hand, offset) = (ragdoll.IndexOf(ball["hand"]), Axes.ReadVector(ball["offset_m"].Numbers(3)));
            (RadiusM, MassKg) = (ball["radius_m"].Number, ball["mass_kg"].Number);
            if (RadiusM <= 0 || MassKg <= 0) throw ball.Wrong("must have a radius and a mass above 0");
            PassesThrough = ball["passes_through"].Items.Select(ragdoll.IndexOf).ToArray();
        }

        /// <summary>The ball's state while it is held.</summary>
        internal BodyState InHand(BodyState[] bodies)
        {
            BodyState held = bodies[Hand];
            Vec3 arm = held.Rotation * offset;
            held.Position += arm;
            held.Velocity += Vec3.Cross(held.SpinRadS, arm);
            return held;
        }
    }
}
