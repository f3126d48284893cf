using System;

namespace Footwork.Core
{
    /// <summary>One trainee's ball, and its hoop if the setup has one.</summary>
    sealed class TrainingCourt : IDisposable
    {
        /// <summary>What it adds to an observation: the ball's state, and the three forces.</summary>
        public const int Floats = BodyState.Size + BallSense.Parts;
        public const int HoopPoseFloats = 7;

        readonly BallSense ball;
        readonly IHoop hoop;
        readonly Vec3 origin;
        BodyState? waitingBall;
        Frame? waitingHoop;

        public TrainingCourt(Json setup, Ragdoll ragdoll, IWorld world, Vec3 origin)
        {
            if (!(world is ICourt court)) throw new FootworkException("This skill has a ball, so it needs an ICourt.");
            FreeBallPlan plan = FreeBallPlan.Read(setup["free_ball"]);
            (this.origin, ball) = (origin, new BallSense(plan, ragdoll, court));
            Vec3 aside = Axes.ReadVector(new[] { 0, 3, plan.RadiusM });
            waitingBall = new BodyState { Position = origin + aside, Rotation = Quat.Identity };
            if (!setup.Has("hoop")) return;
            hoop = court.BuildHoop(HoopPlan.Read(setup["hoop"]));
            waitingHoop = new Frame(origin + Axes.ReadVector(setup["hoop"]["position_m"].Numbers(3)), Quat.Identity);
        }

        public bool AwaitsBall => waitingBall != null;

        public void PlaceBallAfterStep(double[] row) => waitingBall = BodyState.Read(row, origin);

        public void PlaceHoopAfterStep(double[] row) =>
            waitingHoop = hoop != null
                ? new Frame(origin + Axes.ReadVector(row), Axes.ReadRotation(row.AsSpan(3)))
                : throw new FootworkException("The trainer placed a hoop, but its setup has none.");

        public void Observe(double stepS, Span<float> to)
        {
            if (waitingHoop is Frame pose) hoop.Place(pose);
            if (waitingBall is BodyState placed) ball.Place(placed, origin.Y);
            ball.WriteState(origin, to);
            if (AwaitsBall) to.Slice(BodyState.Size).Clear();
            else ball.WriteForces(stepS, to.Slice(BodyState.Size));
            (waitingBall, waitingHoop) = (null, null);
        }

        public void Dispose()
        {
            ball.Dispose();
            hoop?.Dispose();
        }
    }
}
