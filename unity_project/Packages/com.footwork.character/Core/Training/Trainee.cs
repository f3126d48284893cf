using System;

namespace Footwork.Core
{
    /// <summary>One character of a training run, alone in its world.</summary>
    public sealed class Trainee : IDisposable
    {
        /// <summary>What to send: generation and index [2], bodies [13 B], contacts [B], and any ball [16].</summary>
        public readonly float[] Observation;
        /// <summary>Filled from the reply: joint targets [D], and a force on the root [3].</summary>
        public readonly double[] Actions;

        readonly IPrivateWorld world;
        readonly Ragdoll ragdoll;
        readonly Vec3 origin;
        readonly TrainingCourt court;
        Placement waiting;

        internal Trainee(RagdollPlan plan, IPrivateWorld world, Vec3 origin, Json setup, int index)
        {
            (this.world, this.origin) = (world, origin);
            world.SetGroundFriction(plan.GroundFriction);
            ragdoll = new Ragdoll(plan, world, new Placement(plan, origin));
            if (setup.Has("free_ball")) court = new TrainingCourt(setup, ragdoll, world, origin);
            int ballFloats = court == null ? 0 : TrainingCourt.Floats;
            Observation = new float[2 + plan.Links.Length * (BodyState.Size + 1) + ballFloats];
            (Observation[0], Observation[1]) = (setup["generation"].Int, index);
            Actions = new double[plan.DofCount + 3];
        }

        internal TrainingCourt Court =>
            court ?? throw new FootworkException("The trainer placed a ball or a hoop, but its setup has no ball.");

        internal void PlaceAfterStep(double[] row)
        {
            int joints = BodyState.Size, speeds = joints + ragdoll.Plan.DofCount;
            waiting = Placement.Read(ragdoll.Plan, row, row[joints..speeds], row[speeds..], origin);
        }

        internal void Vary(double gainScale, double friction)
        {
            ragdoll.ScaleDrives(gainScale, gainScale);
            world.SetGroundFriction(friction);
        }

        internal void ShowGoal(double[] position) => world.ShowGoal(origin + Axes.ReadVector(position));

        internal void Step()
        {
            // Whatever this step did would be overwritten.
            if (waiting != null && (court == null || court.AwaitsBall)) return;
            RagdollPlan plan = ragdoll.Plan;
            ragdoll.SetTargets(Actions);
            for (int step = 0; step < plan.PhysicsHz / plan.ControlHz; step++)
            {
                ragdoll.BeginStep(Axes.ReadVector(Actions.AsSpan(plan.DofCount)));
                world.Step(1.0 / plan.PhysicsHz);
            }
        }

        internal void Observe()
        {
            if (waiting != null) ragdoll.Place(waiting);
            waiting = null;
            BodyState[] bodies = ragdoll.Read();
            BodyState.Write(bodies, origin, Observation.AsSpan(2));
            for (int i = 0; i < bodies.Length; i++)
                Observation[2 + bodies.Length * BodyState.Size + i] = bodies[i].OnGround ? 1 : 0;
            court?.Observe(1.0 / ragdoll.Plan.PhysicsHz, Observation.AsSpan(Observation.Length - TrainingCourt.Floats));
        }

        public void Dispose()
        {
            court?.Dispose();
            ragdoll.Dispose();
            world.Dispose();
        }
    }
}
