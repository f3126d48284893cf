using System;

namespace Footwork.Core
{
    /// <summary>A body's frame, in Unity's world. The velocity is that of the frame's origin.</summary>
    public struct BodyState
    {
        /// <summary>The trainer's layout of one body, as `Read` and `Write` keep it.</summary>
        public static readonly (string Name, int Offset, int Size)[] Fields =
        {
            ("position", 0, 3), ("rotation", 3, 4), ("linear_velocity", 7, 3), ("angular_velocity", 10, 3),
        };
        public const int Size = 13;

        public Vec3 Position, Velocity, SpinRadS;
        public Quat Rotation;
        public bool OnGround;

        public bool IsFinite => double.IsFinite(Position.Length + Velocity.Length + SpinRadS.Length + Rotation.W);

        /// <summary>This state, which is within `frame`, as seen from outside it.</summary>
        internal BodyState MovedBy(Frame frame) => new BodyState
        {
            Position = frame.Position + frame.Rotation * Position,
            Rotation = frame.Rotation * Rotation,
            Velocity = frame.Rotation * Velocity,
            SpinRadS = frame.Rotation * SpinRadS,
        };

        /// <summary>From the trainer's 13 numbers, whose positions count from `origin`.</summary>
        public static BodyState Read(ReadOnlySpan<double> from, Vec3 origin) => new BodyState
        {
            Position = origin + Axes.ReadVector(from),
            Rotation = Axes.ReadRotation(from.Slice(3)),
            Velocity = Axes.ReadVector(from.Slice(7)),
            SpinRadS = Axes.ReadSpin(from.Slice(10)),
        };

        /// <summary>Packs 13 numbers for each body.</summary>
        public static void Write(BodyState[] bodies, Vec3 origin, Span<float> to)
        {
            for (int i = 0; i < bodies.Length; i++)
            {
                Span<float> row = to.Slice(i * Size, Size);
                Axes.WriteVector(bodies[i].Position - origin, row);
                Axes.WriteRotation(bodies[i].Rotation, row.Slice(3));
                Axes.WriteVector(bodies[i].Velocity, row.Slice(7));
                Axes.WriteSpin(bodies[i].SpinRadS, row.Slice(10));
            }
        }
    }
}
