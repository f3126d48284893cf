using System;

namespace Footwork.Core
{
    /// <summary>A rotation in Unity's axes. `a * b` applies b first.</summary>
    public readonly struct Quat
    {
        public static readonly Quat Identity = new Quat(default, 1);
        public readonly Vec3 Xyz;
        public readonly double W;

        public Quat(Vec3 xyz, double w) => (Xyz, W) = (xyz, w);

        public Quat Inverse => new Quat(Xyz * -1, W);

        public Quat Unit
        {
            get
            {
                double length = Math.Sqrt(Vec3.Dot(Xyz, Xyz) + W * W);
                return new Quat(Xyz / length, W / length);
            }
        }

        /// <summary>The shortest rotation vector, in radians.</summary>
        public Vec3 RotationVector
        {
            get
            {
                double sine = Xyz.Length, sign = W < 0 ? -1 : 1;
                return Xyz * (sign * (sine < 1e-9 ? 2 : 2 * Math.Atan2(sine, sign * W) / sine));
            }
        }

        /// <summary>The part of this rotation that is about the unit `axis`, from -π to π.</summary>
        public double AngleAbout(Vec3 axis) => Math.IEEERemainder(2 * Math.Atan2(Vec3.Dot(Xyz, axis), W), 2 * Math.PI);

        public static Quat FromRotationVector(Vec3 radians)
        {
            double angle = radians.Length;
            return new Quat(radians * (angle < 1e-9 ? 0.5 : Math.Sin(angle / 2) / angle), Math.Cos(angle / 2));
        }

        /// <summary>The shortest turn from one direction to another.</summary>
        public static Quat FromTo(Vec3 from, Vec3 to)
        {
            (from, to) = (from.Unit, to.Unit);
            double w = 1 + Vec3.Dot(from, to);
            if (w > 1e-12) return new Quat(Vec3.Cross(from, to), w).Unit;
            return new Quat(Vec3.Cross(from, Math.Abs(from.Y) < 0.9 ? Vec3.Up : Vec3.Right).Unit, 0);
        }

        public static Quat Slerp(Quat a, Quat b, double share) =>
            a * FromRotationVector((a.Inverse * b).RotationVector * share);

        public static Quat operator *(Quat a, Quat b) =>
            new Quat(b.Xyz * a.W + a.Xyz * b.W + Vec3.Cross(a.Xyz, b.Xyz), a.W * b.W - Vec3.Dot(a.Xyz, b.Xyz));

        public static Vec3 operator *(Quat q, Vec3 v) => v + Vec3.Cross(q.Xyz, Vec3.Cross(q.Xyz, v) + v * q.W) * 2;
    }
}
