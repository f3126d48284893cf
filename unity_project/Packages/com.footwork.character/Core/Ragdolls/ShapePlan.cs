using System;

namespace Footwork.Core
{
    public enum ShapeKind { Sphere, Capsule, Box }

    /// <summary>One collider, in its body's frame. A capsule lies along its own Y.</summary>
    public sealed class ShapePlan
    {
        public readonly ShapeKind Kind;
        public readonly Vec3 Centre;
        public readonly Quat Rotation = Quat.Identity;
        /// <summary>The whole extent along each of its own axes, end caps included.</summary>
        public readonly Vec3 Size;
        /// <summary>Zero for a box.</summary>
        public readonly double Radius;

        /// <summary>A box.</summary>
        internal ShapePlan(Vec3 centre, Vec3 size) => (Kind, Centre, Size) = (ShapeKind.Box, centre, size);

        /// <summary>A capsule.</summary>
        internal ShapePlan(Vec3 from, Vec3 to, double radius)
        {
            (Kind, Centre, Rotation) = (ShapeKind.Capsule, (from + to) / 2, Quat.FromTo(Vec3.Up, to - from));
            (Radius, Size) = (radius, new Vec3(2, 2, 2) * radius + Vec3.Up * (to - from).Length);
        }

        ShapePlan(Vec3 centre, double radius) =>
            (Kind, Centre, Radius, Size) = (ShapeKind.Sphere, centre, radius, new Vec3(2, 2, 2) * radius);

        internal static ShapePlan Read(Json shape)
        {
            Vec3 Point(string key) => Axes.ReadVector(shape[key].Numbers(3));
            return shape["kind"].Text switch
            {
                "box" => new ShapePlan(Point("centre_m"), Axes.ReadSizes(shape["size_m"].Numbers(3))),
                "sphere" => new ShapePlan(Point("centre_m"), shape["radius_m"].Number),
                "capsule" => new ShapePlan(Point("from_m"), Point("to_m"), shape["radius_m"].Number),
                string other => throw shape["kind"].Wrong($"is '{other}', not sphere, capsule or box"),
            };
        }

        /// <summary>The world height of the lowest point.</summary>
        internal double Bottom(BodyState body)
        {
            // Each kind is a box, perhaps of no width, grown by the radius.
            Vec3 up = (body.Rotation * Rotation).Inverse * Vec3.Up, core = Size / 2 - new Vec3(1, 1, 1) * Radius;
            double reach = Math.Abs(up.X * core.X) + Math.Abs(up.Y * core.Y) + Math.Abs(up.Z * core.Z);
            return (body.Position + body.Rotation * Centre).Y - reach - Radius;
        }
    }
}
