using System;

namespace Footwork.Core
{
    /// <summary>Enough to place a ragdoll: its root, and the articulation's reduced coordinates.</summary>
    public sealed class Placement
    {
        public BodyState Root;
        public readonly double[] JointRad, JointRadS;
        readonly RagdollPlan plan;

        /// <summary>The rest pose, standing on `ground` and facing +Z.</summary>
        public Placement(RagdollPlan plan, Vec3 ground)
        {
            this.plan = plan;
            Root = new BodyState { Position = ground + Vec3.Up * plan.StandingRootHeightM, Rotation = Quat.Identity };
            (JointRad, JointRadS) = (new double[plan.DofCount], new double[plan.DofCount]);
        }

        /// <summary>From the trainer's root [13], joint positions [D] and joint velocities [D].</summary>
        public static Placement Read(RagdollPlan plan, double[] root, double[] jointPos, double[] jointVel, Vec3 origin)
        {
            var placement = new Placement(plan, origin) { Root = BodyState.Read(root, origin) };
            plan.ToReduced(jointPos, placement.JointRad);
            plan.ToReduced(jointVel, placement.JointRadS);
            return placement;
        }

        /// <summary>From a card's `start`, moved to `ground` and turned about the vertical.</summary>
        public static Placement Read(RagdollPlan plan, Json start, Vec3 ground, double headingRad)
        {
            int dofs = plan.DofCount;
            Placement placement = Read(
                plan, start["root"].Numbers(BodyState.Size), start["joint_pos"].Numbers(dofs),
                start["joint_vel"].Numbers(dofs), default);
            Quat turn = Quat.FromRotationVector(Vec3.Up * headingRad);
            placement.Root = placement.Root.MovedBy(new Frame(ground, turn));
            return placement;
        }

        /// <summary>The nearest that the joints allow to `bodies`, such as an animation's.</summary>
        public static Placement Matching(RagdollPlan plan, BodyState[] bodies)
        {
            var placement = new Placement(plan, default) { Root = bodies[0] };
            for (int i = 1; i < bodies.Length; i++)
            {
                LinkPlan link = plan.Links[i];
                BodyState body = bodies[i], parent = bodies[link.Parent];
                Quat turn = (parent.Rotation * link.LocalRotation).Inverse * body.Rotation;
                Vec3 angles = link.DofCount == 1
                    ? link.HingeAxis * turn.AngleAbout(link.HingeAxis)
                    : turn.RotationVector;
                link.SetCoordinates(placement.JointRad, angles);
                link.SetCoordinates(placement.JointRadS, body.Rotation.Inverse * (body.SpinRadS - parent.SpinRadS));
                for (int axis = 0; axis < link.DofCount; axis++)
                {
                    ref double angle = ref placement.JointRad[link.FirstDof + axis];
                    angle = Math.Clamp(
                        angle, link.LowerDeg[axis] / Ragdoll.DegPerRad, link.UpperDeg[axis] / Ragdoll.DegPerRad);
                }
            }
            return placement;
        }

        /// <summary>Every body's state, by forward kinematics.</summary>
        public BodyState[] Bodies()
        {
            var bodies = new BodyState[plan.Links.Length];
            bodies[0] = Root;
            for (int i = 1; i < bodies.Length; i++)
            {
                LinkPlan link = plan.Links[i];
                BodyState parent = bodies[link.Parent];
                Vec3 arm = parent.Rotation * link.LocalPosition;
                Quat rotation =
                    parent.Rotation * link.LocalRotation * Quat.FromRotationVector(link.Coordinates(JointRad));
                bodies[i] = new BodyState
                {
                    Position = parent.Position + arm,
                    Rotation = rotation,
                    Velocity = parent.Velocity + Vec3.Cross(parent.SpinRadS, arm),
                    SpinRadS = parent.SpinRadS + rotation * link.Coordinates(JointRadS),
                };
            }
            return bodies;
        }

        /// <summary>Raises the ragdoll out of the ground, which would otherwise throw it.</summary>
        public void LiftAbove(double groundY)
        {
            BodyState[] bodies = Bodies();
            double depth = 0;
            for (int i = 0; i < bodies.Length; i++)
                foreach (ShapePlan shape in plan.Links[i].Shapes)
                    depth = Math.Max(depth, groundY - shape.Bottom(bodies[i]));
            Root.Position += Vec3.Up * depth;
        }
    }
}
