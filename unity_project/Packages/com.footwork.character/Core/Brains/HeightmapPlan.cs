using System.Linq;

namespace Footwork.Core
{
    /// <summary>The grid of rays by which a brain sees the ground, around its root.</summary>
    public sealed class HeightmapPlan
    {
        /// <summary>A ray starts this far above the root, and ends this far below it.</summary>
        public readonly double AboveM, BelowM;
        internal readonly int Offset;
        readonly double[] alongM, leftM;

        internal HeightmapPlan(Json heightmap, int offset)
        {
            double[] Row(string key) => heightmap[key].Items.Select(item => item.Number).ToArray();
            (alongM, leftM, Offset) = (Row("along_m"), Row("left_m"), offset);
            (AboveM, BelowM) = (heightmap["above_m"].Number, heightmap["below_m"].Number);
            if (Count == 0 || AboveM + BelowM <= 0) throw heightmap.Wrong("has no rays. Export the brain again");
        }

        public int Count => alongM.Length * leftM.Length;

        /// <summary>Where a ray starts. `facing` is level and 1 long.</summary>
        public Vec3 Start(int ray, Vec3 root, Vec3 facing) =>
            root + Vec3.Up * AboveM + facing * alongM[ray / leftM.Length]
            + Vec3.Cross(facing, Vec3.Up) * leftM[ray % leftM.Length];
    }
}
