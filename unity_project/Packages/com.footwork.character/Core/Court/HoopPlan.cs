using System;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>A rim and its board. The origin is the rim's centre, and +Z points into the court.</summary>
    public sealed class HoopPlan
    {
        // Unity has no ring collider. So many straight bars keep to the ring within 1 mm.
        const int BarCount = 28;

        public static readonly HoopPlan Regulation = new HoopPlan(
            0.234, 0.009, new Vec3(0, 0.375, -0.395), new Vec3(1.8, 1.05, 0.04), 0.6, 0.7, 0.5);
        /// <summary>Of a regulation rim, over the floor.</summary>
        public const double RimHeightM = 3.05;

        public readonly ShapePlan[] Bars;
        public readonly ShapePlan Board;
        public readonly Meeting OnRim, OnBoard;
        readonly double insideRadiusM;

        HoopPlan(
            double ringRadiusM, double barRadiusM, Vec3 boardCentre, Vec3 boardSize, double rimRestitution,
            double boardRestitution, double friction)
        {
            // The bars' ends are as far outside the ring as their middles are inside it.
            double cornerM = 2 * ringRadiusM / (1 + Math.Cos(Math.PI / BarCount));
            Vec3 Corner(int i) => Quat.FromRotationVector(Vec3.Up * (2 * Math.PI * i / BarCount)) * Vec3.Forward * cornerM;
            Bars = Enumerable.Range(0, BarCount).Select(i => new ShapePlan(Corner(i), Corner(i + 1), barRadiusM)).ToArray();
            (Board, insideRadiusM) = (new ShapePlan(boardCentre, boardSize), ringRadiusM - barRadiusM);
            (OnRim, OnBoard) = (new Meeting(rimRestitution, friction), new Meeting(boardRestitution, friction));
        }

        /// <summary>Whether a ball's centre fell through the ring, on its way from `before` to `after`.</summary>
        public bool WentThrough(Vec3 rimCentre, Vec3 before, Vec3 after)
        {
            (before, after) = (before - rimCentre, after - rimCentre);
            return before.Y > 0 && after.Y <= 0
                && Vec3.Lerp(before, after, before.Y / (before.Y - after.Y)).Length < insideRadiusM;
        }

        /// <param name="hoop">The `hoop` of a setup message.</param>
        internal static HoopPlan Read(Json hoop)
        {
            double ringM = hoop["ring_radius_m"].Number, barM = hoop["bar_radius_m"].Number;
            if (barM <= 0 || ringM <= barM) throw hoop.Wrong("must have a bar above 0, and a ring wider than its bar");
            return new HoopPlan(
                ringM, barM, Axes.ReadVector(hoop["board_centre_m"].Numbers(3)),
                Axes.ReadSizes(hoop["board_size_m"].Numbers(3)), hoop["rim_restitution"].Number,
                hoop["board_restitution"].Number, hoop["friction"].Number);
        }
    }
}
