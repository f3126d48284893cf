using System;
using System.Collections.Generic;

namespace Footwork.Core
{
    /// <summary>A box of a level.</summary>
    public struct Block
    {
        public string Name;
        public Vec3 Centre, Size;
        public Quat Rotation;
    }

    /// <summary>The samples' ground, apart from the editor so that brains can be tried on it.</summary>
    public static class SampleLevels
    {
        /// <summary>Along +Z from the origin. The course goes on a little further.</summary>
        public const double CourseLengthM = 24;
        const double RampRad = 10 / Ragdoll.DegPerRad, DepthM = 3, CourseWidthM = 8;

        /// <summary>Two hills to stand on level ground at height 0: a ramp up, a flat top and a ramp down.</summary>
        public static List<Block> Hills()
        {
            var blocks = new List<Block>();
            AddHill(blocks, new Vec3(0, 0, 13), headingRad: 0, rampM: 6, topM: 4, widthM: 10);
            AddHill(blocks, new Vec3(-11, 0, -1), headingRad: Math.PI / 2, rampM: 3, topM: 3, widthM: 6);
            return blocks;
        }

        /// <summary>A gap, a wall and steps along +Z, within the terrain's default difficulty.</summary>
        public static List<Block> Course()
        {
            (string Name, double FromM, double ToM, double TopM)[] flats =
            {
                ("Start", -3, 4.5, 0), ("After the Gap", 4.9, 10, 0), ("Wall", 10, 10.2, 0.16),
                ("After the Wall", 10.2, 15.5, 0), ("Step Up", 15.5, 21, 0.14), ("Step Down", 21, CourseLengthM + 6, 0),
            };
            return new List<Block>(Array.ConvertAll(flats, flat => new Block
            {
                Name = flat.Name,
                Centre = new Vec3(0, (flat.TopM - DepthM) / 2, (flat.FromM + flat.ToM) / 2),
                Size = new Vec3(CourseWidthM, flat.TopM + DepthM, flat.ToM - flat.FromM),
                Rotation = Quat.Identity,
            }));
        }

        /// <param name="rampM">Each ramp's length over the ground.</param>
        static void AddHill(
            List<Block> blocks, Vec3 middle, double headingRad, double rampM, double topM, double widthM)
        {
            Quat heading = Quat.FromRotationVector(Vec3.Up * headingRad);
            double riseM = rampM * Math.Tan(RampRad);
            void Add(string name, Vec3 topMiddle, double lengthM, double pitchRad)
            {
                Quat rotation = heading * Quat.FromRotationVector(Vec3.Right * pitchRad);
                Vec3 centre = middle + heading * topMiddle - rotation * Vec3.Up * (DepthM / 2);
                blocks.Add(new Block
                {
                    Name = name, Centre = centre, Size = new Vec3(widthM, DepthM, lengthM), Rotation = rotation,
                });
            }
            Add("Hilltop", Vec3.Up * riseM, topM, 0);
            foreach (int side in new[] { -1, 1 })
                Add("Ramp", new Vec3(0, riseM / 2, side * (topM + rampM) / 2),
                    rampM / Math.Cos(RampRad), side * RampRad);
        }
    }
}
