using System.Linq;
using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>A tree of ArticulationBodies, built from a plan.</summary>
    sealed class Articulation : IArticulation
    {
        readonly RagdollPlan plan;
        readonly ArticulationBody[] bodies;
        readonly GroundContact[] contacts;
        readonly Collider[][] colliders;
        // The greater friction wins, so limbs slide over each other and grip the ground as it says.
        readonly PhysicsMaterial surface = World.Surface(0, PhysicsMaterialCombine.Maximum);

        public Articulation(RagdollPlan plan, Vector3 position, World world)
        {
            this.plan = plan;
            (bodies, contacts) = (new ArticulationBody[plan.Links.Length], new GroundContact[plan.Links.Length]);
            colliders = new Collider[bodies.Length][];
            for (int i = 0; i < bodies.Length; i++)
            {
                LinkPlan link = plan.Links[i];
                GameObject part = world.Add(i == 0 ? $"{link.Name} ({plan.Name} ragdoll)" : link.Name);
                if (i == 0)
                {
                    part.transform.position = position;
                }
                else
                {
                    part.transform.SetParent(bodies[link.Parent].transform, false);
                    part.transform.SetLocalPositionAndRotation(
                        link.LocalPosition.ToUnity(), link.LocalRotation.ToUnity());
                }
                colliders[i] = link.Shapes.Select(shape => Shapes.Add(shape, part, surface, world.Look)).ToArray();
                foreach (Collider collider in colliders[i]) BallContacts.AddLimb(collider);
                bodies[i] = part.AddComponent<ArticulationBody>();
                contacts[i] = part.AddComponent<GroundContact>();
                contacts[i].World = world;
                if (i > 0) SetJoint(bodies[i], link);
            }
            // Last, because Unity remakes the articulation when a joint changes, and does not save all of these.
            for (int i = 0; i < bodies.Length; i++)
            {
                SetMassAndSolver(bodies[i], plan.Links[i]);
                for (int other = 0; other < i; other++)
                {
                    if (plan.Collide(other, i)) continue;
                    foreach (Collider theirs in colliders[other]) LetThrough(i, theirs);
                }
            }
        }

        public void LetThrough(int link, Collider other)
        {
            foreach (Collider mine in colliders[link]) Physics.IgnoreCollision(mine, other);
        }

        public void Read(LinkState[] links)
        {
            for (int i = 0; i < bodies.Length; i++)
            {
                bodies[i].transform.GetPositionAndRotation(out Vector3 position, out Quaternion rotation);
                links[i] = new LinkState
                {
                    Position = position.ToCore(),
                    Rotation = rotation.ToCore(),
                    CentreVelocity = bodies[i].linearVelocity.ToCore(),
                    SpinRadS = bodies[i].angularVelocity.ToCore(),
                    OnGround = contacts[i].Touching,
                    BallImpulseNs = contacts[i].BallImpulseNs.ToCore(),
                };
            }
        }

        public void Write(LinkState root, double[] jointRad, double[] jointRadS)
        {
            bodies[0].TeleportRoot(root.Position.ToUnity(), root.Rotation.ToUnity());
            for (int i = 1; i < bodies.Length; i++)
            {
                if (plan.Links[i].DofCount == 0) continue;
                bodies[i].jointPosition = Reduced(plan.Links[i], jointRad);
                bodies[i].jointVelocity = Reduced(plan.Links[i], jointRadS);
            }
            bodies[0].linearVelocity = root.CentreVelocity.ToUnity();
            bodies[0].angularVelocity = root.SpinRadS.ToUnity();
        }

        public void SetTargets(double[] degrees)
        {
            for (int i = 1; i < bodies.Length; i++)
                for (int axis = 0; axis < plan.Links[i].DofCount; axis++)
                    bodies[i].SetDriveTarget(
                        (ArticulationDriveAxis)axis, (float)degrees[plan.Links[i].FirstDof + axis]);
        }

        public void ScaleDrives(double stiffness, double damping)
        {
            for (int i = 1; i < bodies.Length; i++)
            {
                for (int axis = 0; axis < plan.Links[i].DofCount; axis++)
                {
                    bodies[i].SetDriveStiffness(
                        (ArticulationDriveAxis)axis, (float)(stiffness * plan.Links[i].StiffnessNmRad));
                    bodies[i].SetDriveDamping(
                        (ArticulationDriveAxis)axis, (float)(damping * plan.Links[i].DampingNmsRad));
                }
            }
        }

        public void BeginStep(Vec3 rootForceN)
        {
            foreach (GroundContact contact in contacts) (contact.Touching, contact.BallImpulseNs) = (false, Vector3.zero);
            if (rootForceN.Length > 0) bodies[0].AddForce(rootForceN.ToUnity());
        }

        public void AddImpulse(int link, Vec3 impulseNs, Vec3 point) =>
            bodies[link].AddForceAtPosition(impulseNs.ToUnity(), point.ToUnity(), ForceMode.Impulse);

        public void Dispose()
        {
            Object.Destroy(surface);
            foreach (Collider collider in colliders.SelectMany(ofLink => ofLink)) BallContacts.Remove(collider);
            // An unloading scene may have taken the bodies already.
            if (bodies[0] == null) return;
            // Destroy waits for the frame's end, and a successor must not collide with these meanwhile.
            bodies[0].gameObject.SetActive(false);
            Object.Destroy(bodies[0].gameObject);
        }

        static void SetJoint(ArticulationBody body, LinkPlan link)
        {
            body.jointType = link.DofCount switch
            {
                0 => ArticulationJointType.FixedJoint,
                1 => ArticulationJointType.RevoluteJoint,
                _ => ArticulationJointType.SphericalJoint,
            };
            body.matchAnchors = false;
            (body.anchorPosition, body.anchorRotation) = (Vector3.zero, link.AnchorRotation.ToUnity());
            (body.parentAnchorPosition, body.parentAnchorRotation) =
                (link.LocalPosition.ToUnity(), link.ParentAnchorRotation.ToUnity());
            if (link.DofCount == 0) return;
            (body.twistLock, body.xDrive) = (ArticulationDofLock.LimitedMotion, Drive(link, 0));
            if (link.DofCount == 1) return;
            (body.swingYLock, body.yDrive) = (ArticulationDofLock.LimitedMotion, Drive(link, 1));
            (body.swingZLock, body.zDrive) = (ArticulationDofLock.LimitedMotion, Drive(link, 2));
        }

        static ArticulationDrive Drive(LinkPlan link, int axis) => new ArticulationDrive
        {
            driveType = ArticulationDriveType.Force,
            lowerLimit = (float)link.LowerDeg[axis],
            upperLimit = (float)link.UpperDeg[axis],
            stiffness = (float)link.StiffnessNmRad,
            damping = (float)link.DampingNmsRad,
            // The brain keeps its targets within each joint's strength.
            forceLimit = float.MaxValue,
        };

        static void SetMassAndSolver(ArticulationBody body, LinkPlan link)
        {
            body.mass = (float)link.MassKg;
            (body.automaticCenterOfMass, body.automaticInertiaTensor) = (false, false);
            body.centerOfMass = link.CentreOfMass.ToUnity();
            (body.inertiaTensor, body.inertiaTensorRotation) =
                (link.InertiaKgM2.ToUnity(), link.InertiaRotation.ToUnity());
            (body.linearDamping, body.angularDamping, body.jointFriction, body.sleepThreshold) = (0, 0, 0, 0);
            (body.maxAngularVelocity, body.maxJointVelocity) = (SolverSettings.MaxSpinRadS, SolverSettings.MaxSpinRadS);
            body.solverIterations = SolverSettings.PositionIterations;
            body.solverVelocityIterations = SolverSettings.VelocityIterations;
        }

        static ArticulationReducedSpace Reduced(LinkPlan link, double[] all) => link.DofCount == 1
            ? new ArticulationReducedSpace((float)all[link.FirstDof])
            : new ArticulationReducedSpace(
                (float)all[link.FirstDof], (float)all[link.FirstDof + 1], (float)all[link.FirstDof + 2]);
    }
}
