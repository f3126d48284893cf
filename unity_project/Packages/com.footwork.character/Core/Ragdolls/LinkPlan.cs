using System;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>One ArticulationBody and its joint, in Unity's axes and units.</summary>
    public sealed class LinkPlan
    {
        public readonly string Name;
        /// <summary>-1 for the root.</summary>
        public readonly int Parent;
        /// <summary>The rest pose, in the parent's frame. The joint is at the body's origin.</summary>
        public readonly Vec3 LocalPosition;
        public readonly Quat LocalRotation;
        public readonly double MassKg;
        public readonly Vec3 CentreOfMass, InertiaKgM2;
        public readonly Quat InertiaRotation;
        public readonly ShapePlan[] Shapes;

        /// <summary>0 for the root and welded bodies, 1 for a hinge, 3 for a ball.</summary>
        public readonly int DofCount;
        public readonly int FirstDof;
        /// <summary>A hinge turns about its anchor's X. A ball's anchor has the body's own axes.</summary>
        public readonly Quat AnchorRotation = Quat.Identity;
        public readonly Quat ParentAnchorRotation;
        /// <summary>For the drives X, Y and Z in turn.</summary>
        public readonly double[] LowerDeg = { }, UpperDeg = { };
        public readonly double StiffnessNmRad, DampingNmsRad;

        internal LinkPlan(Json body, Json inertia, int parent, int firstDof)
        {
            (Name, Parent, FirstDof) = (body["name"].Text, parent, firstDof);
            LocalPosition = Axes.ReadVector(body["position_m"].Numbers(3));
            LocalRotation = Axes.ReadRotation(body["rotation"].Numbers(4));
            MassKg = body["mass_kg"].Number;
            CentreOfMass = Axes.ReadVector(inertia["centre_m"].Numbers(3));
            InertiaKgM2 = Axes.ReadSizes(inertia["moments_kg_m2"].Numbers(3));
            InertiaRotation = Axes.ReadRotation(inertia["rotation"].Numbers(4));
            Shapes = body["shapes"].Items.Select(shape => ShapePlan.Read(shape)).ToArray();

            Json joint = body["joint"];
            if (!joint.IsNull)
            {
                string kind = joint["kind"].Text;
                DofCount = kind switch
                {
                    "hinge" => 1,
                    "ball" => 3,
                    _ => throw joint["kind"].Wrong($"is '{kind}', not hinge or ball"),
                };
                (StiffnessNmRad, DampingNmsRad) = (joint["stiffness_nm_rad"].Number, joint["damping_nms_rad"].Number);
                double[][] ranges = joint["range_deg"].Items.Select(range => range.Numbers(2)).ToArray();
                if (ranges.Length != DofCount) throw joint["range_deg"].Wrong($"must hold {DofCount} ranges");
                LowerDeg = ranges.Select(range => range[0]).ToArray();
                UpperDeg = ranges.Select(range => range[1]).ToArray();
                if (DofCount == 1)
                {
                    AnchorRotation = Quat.FromTo(Vec3.Right, Axes.ReadSpin(joint["axis"].Numbers(3)));
                }
                else
                {
                    // Where an axis is negated, its ends change places.
                    Vec3 a = Axes.ReadSpin(LowerDeg), b = Axes.ReadSpin(UpperDeg);
                    LowerDeg = new[] { Math.Min(a.X, b.X), Math.Min(a.Y, b.Y), Math.Min(a.Z, b.Z) };
                    UpperDeg = new[] { Math.Max(a.X, b.X), Math.Max(a.Y, b.Y), Math.Max(a.Z, b.Z) };
                }
            }
            ParentAnchorRotation = LocalRotation * AnchorRotation;
        }

        internal Vec3 HingeAxis => AnchorRotation * Vec3.Right;

        /// <summary>This joint's part of reduced coordinates [D], as a vector in the body's axes.</summary>
        internal Vec3 Coordinates(double[] reduced) => DofCount switch
        {
            1 => HingeAxis * reduced[FirstDof],
            3 => new Vec3(reduced[FirstDof], reduced[FirstDof + 1], reduced[FirstDof + 2]),
            _ => default,
        };

        internal void SetCoordinates(double[] reduced, Vec3 v)
        {
            if (DofCount == 1) reduced[FirstDof] = Vec3.Dot(v, HingeAxis);
            if (DofCount == 3) (reduced[FirstDof], reduced[FirstDof + 1], reduced[FirstDof + 2]) = (v.X, v.Y, v.Z);
        }
    }
}
