using System;

namespace Footwork.Core
{
    /// <summary>A free ball as one character knows it: its state, and how hard it presses on each part.</summary>
    public sealed class BallSense : IDisposable
    {
        internal const int Hands = 2, Parts = Hands + 1;

        readonly FreeBallPlan plan;
        readonly IFreeBall ball;
        readonly Ragdoll ragdoll;
        // Of each link: 0 in the left hand, 1 in the right, and 2 in the rest of the body.
        readonly int[] partOf;
        readonly Vec3[] impulsesNs = new Vec3[Parts];
        readonly BodyState[] state = new BodyState[1];

        internal BallSense(FreeBallPlan plan, Ragdoll ragdoll, ICourt court)
        {
            (this.plan, this.ragdoll, ball) = (plan, ragdoll, court.BuildFreeBall(plan));
            partOf = new int[ragdoll.Plan.Links.Length];
            for (int i = 0; i < partOf.Length; i++)
            {
                int hand = Array.IndexOf(ragdoll.Plan.Hands, i);
                partOf[i] = hand >= 0 && hand < Hands ? hand : i == 0 ? Hands : partOf[ragdoll.Plan.Links[i].Parent];
            }
        }

        internal void Place(BodyState placed, double groundY) =>
            ball.Place(BallMotion.ClearOfGround(plan, placed, groundY));

        internal void WriteState(Vec3 origin, Span<float> to)
        {
            state[0] = ball.Read();
            BodyState.Write(state, origin, to);
        }

        /// <summary>Newtons in the last physics step, on as many parts as `to` holds. Read the ragdoll first.</summary>
        internal void WriteForces(double stepS, Span<float> to)
        {
            Array.Clear(impulsesNs, 0, Parts);
            for (int i = 0; i < partOf.Length; i++) impulsesNs[partOf[i]] += ragdoll.BallImpulseNs(i);
            for (int part = 0; part < to.Length; part++) to[part] = (float)(impulsesNs[part].Length / stepS);
        }

        public void Dispose() => ball.Dispose();
    }
}
