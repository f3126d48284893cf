using System;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>An articulation as the trainer thinks of it: placed, given targets, and read.</summary>
    public sealed class Ragdoll : IDisposable
    {
        internal const double DegPerRad = 180 / Math.PI;

        public readonly RagdollPlan Plan;
        readonly IWorld world;
        readonly LinkState[] links;
        readonly double[] targetsDeg;
        IArticulation articulation;
        BodyState[] bodies;
        bool stepped;
        (double Stiffness, double Damping) scale = (1, 1);

        public Ragdoll(RagdollPlan plan, IWorld world, Placement placement)
        {
            (Plan, this.world) = (plan, world);
            (links, targetsDeg) = (new LinkState[plan.Links.Length], new double[plan.DofCount]);
            Place(placement);
        }

        internal IArticulation Articulation => articulation;

        /// <summary>The bodies as they are now. The array is used again.</summary>
        public BodyState[] Read()
        {
            // Unity shows a placed pose only after a step, so until then the written one stands.
            if (!stepped) return bodies;
            articulation.Read(links);
            for (int i = 0; i < links.Length; i++)
            {
                LinkState link = links[i];
                bodies[i] = new BodyState
                {
                    Position = link.Position,
                    Rotation = link.Rotation,
                    Velocity =
                        link.CentreVelocity - Vec3.Cross(link.SpinRadS, link.Rotation * Plan.Links[i].CentreOfMass),
                    SpinRadS = link.SpinRadS,
                    OnGround = link.OnGround,
                };
            }
            return bodies;
        }

        /// <summary>As of the last `Read`. Zero once placed.</summary>
        internal Vec3 BallImpulseNs(int link) => stepped ? links[link].BallImpulseNs : default;

        /// <summary>Sets the whole state, and holds that pose until targets come.</summary>
        public void Place(Placement placement)
        {
            BodyState root = placement.Root;
            // A solver that has met a NaN keeps it in its caches.
            if (articulation == null || !Array.TrueForAll(Read(), body => body.IsFinite))
            {
                articulation?.Dispose();
                articulation = world.Build(Plan, root.Position);
                articulation.ScaleDrives(scale.Stiffness, scale.Damping);
            }
            var rootLink = new LinkState
            {
                Position = root.Position,
                Rotation = root.Rotation,
                CentreVelocity = root.Velocity + Vec3.Cross(root.SpinRadS, root.Rotation * Plan.Links[0].CentreOfMass),
                SpinRadS = root.SpinRadS,
            };
            articulation.Write(rootLink, placement.JointRad, placement.JointRadS);
            articulation.SetTargets(placement.JointRad.Select(angle => angle * DegPerRad).ToArray());
            (bodies, stepped) = (placement.Bodies(), false);
            if (world.GroundHeightBelow(root.Position) is double groundY)
                for (int i = 0; i < bodies.Length; i++)
                    bodies[i].OnGround = Plan.Links[i].Shapes.Any(shape => shape.Bottom(bodies[i]) <= groundY);
        }

        /// <param name="radians">[D], as a brain or the trainer gives them.</param>
        public void SetTargets(ReadOnlySpan<double> radians)
        {
            Plan.ToReduced(radians, targetsDeg, DegPerRad);
            articulation.SetTargets(targetsDeg);
        }

        public void ScaleDrives(double stiffness, double damping)
        {
            if (scale == (stiffness, damping)) return;
            scale = (stiffness, damping);
            articulation.ScaleDrives(stiffness, damping);
        }

        /// <summary>Call before each physics step.</summary>
        public void BeginStep(Vec3 rootForceN = default)
        {
            articulation.BeginStep(rootForceN);
            stepped = true;
        }

        public void AddImpulse(int body, Vec3 impulseNs, Vec3 point) => articulation.AddImpulse(body, impulseNs, point);

        public void Dispose() => articulation.Dispose();
    }
}
