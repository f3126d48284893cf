using System;

namespace Footwork.Core
{
    /// <summary>A vector in Unity's axes: X right, Y up, Z forward.</summary>
    public readonly struct Vec3
    {
        public static readonly Vec3 Right = new Vec3(1, 0, 0), Up = new Vec3(0, 1, 0), Forward = new Vec3(0, 0, 1);
        public readonly double X, Y, Z;

        public Vec3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        public double Length => Math.Sqrt(Dot(this, this));
        public Vec3 Unit => this / Length;
        public Vec3 AtHeight(double y) => new Vec3(X, y, Z);

        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3 operator *(Vec3 a, double k) => new Vec3(a.X * k, a.Y * k, a.Z * k);
        public static Vec3 operator /(Vec3 a, double k) => a * (1 / k);
        public static double Dot(Vec3 a, Vec3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;
        public static Vec3 Lerp(Vec3 a, Vec3 b, double share) => a + (b - a) * share;

        public static Vec3 Cross(Vec3 a, Vec3 b) =>
            new Vec3(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

        public override string ToString() =>
            FormattableString.Invariant($"({X + 0.0:0.###}, {Y + 0.0:0.###}, {Z + 0.0:0.###})");
    }
}
