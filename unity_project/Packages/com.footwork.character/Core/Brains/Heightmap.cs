using System;

namespace Footwork.Core
{
    /// <summary>The ground as one character last saw it.</summary>
    public sealed class Heightmap : IDisposable
    {
        /// <summary>Where each ray started.</summary>
        public readonly Vec3[] Starts;
        readonly HeightmapPlan plan;
        readonly IGroundRays rays;
        readonly double[] heights;

        internal Heightmap(HeightmapPlan plan, IGameWorld world) =>
            (this.plan, rays, Starts, heights) =
            (plan, world.BuildRays(plan.Count), new Vec3[plan.Count], new double[plan.Count]);

        public bool Hit(int ray) => !double.IsNegativeInfinity(heights[ray]);

        /// <summary>Where a ray met the ground, or else ran out.</summary>
        public Vec3 End(int ray) =>
            Starts[ray].AtHeight(Math.Max(heights[ray], Starts[ray].Y - plan.AboveM - plan.BelowM));

        public void Dispose() => rays.Dispose();

        /// <param name="facing">The brain's own. While that is still zero, the root's serves.</param>
        internal void Look(BodyState root, Vec3 facing)
        {
            if (facing.Length <= 0.5)
            {
                Vec3 own = (root.Rotation * Vec3.Forward).AtHeight(0);
                facing = own / Math.Max(own.Length, 1e-9);
            }
            for (int ray = 0; ray < Starts.Length; ray++) Starts[ray] = plan.Start(ray, root.Position, facing);
            rays.Cast(Starts, plan.AboveM + plan.BelowM, heights);
        }

        internal void Write(Vec3 origin, float[] input)
        {
            for (int ray = 0; ray < Starts.Length; ray++) input[plan.Offset + ray] = (float)(End(ray).Y - origin.Y);
        }
    }
}
