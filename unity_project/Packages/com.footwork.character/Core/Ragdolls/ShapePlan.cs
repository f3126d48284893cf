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

        internal ShapePlan(Json shape)
        {
            string kind = shape["kind"].Text;
            switch (kind)
            {
                case "box":
                    (Kind, Centre) = (ShapeKind.Box, Axes.ReadVector(shape["centre_m"].Numbers(3)));
                    Size = Axes.ReadSizes(shape["size_m"].Numbers(3));
                    break;
                case "sphere":
                    (Kind, Centre) = (ShapeKind.Sphere, Axes.ReadVector(shape["centre_m"].Numbers(3)));
                    Radius = shape["radius_m"].Number;
                    Size = new Vec3(2, 2, 2) * Radius;
                    break;
                case "capsule":
                    Vec3 from = Axes.ReadVector(shape["from_m"].Numbers(3));
                    Vec3 to = Axes.ReadVector(shape["to_m"].Numbers(3));
                    (Kind, Centre, Rotation) = (ShapeKind.Capsule, (from + to) / 2, Quat.FromTo(Vec3.Up, to - from));
                    Radius = shape["radius_m"].Number;
                    Size = new Vec3(2, 2, 2) * Radius + Vec3.Up * (to - from).Length;
                    break;
                default:
                    throw shape["kind"].Wrong($"is '{kind}', not sphere, capsule or box");
            }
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
