using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>Only the types change here: the core already works in Unity's axes.</summary>
    static class Conversions
    {
        public static Vector3 ToUnity(this Vec3 v) => new Vector3((float)v.X, (float)v.Y, (float)v.Z);
        public static Vec3 ToCore(this Vector3 v) => new Vec3(v.x, v.y, v.z);
        public static Quaternion ToUnity(this Quat q) =>
            new Quaternion((float)q.Xyz.X, (float)q.Xyz.Y, (float)q.Xyz.Z, (float)q.W);
        public static Quat ToCore(this Quaternion q) => new Quat(new Vec3(q.x, q.y, q.z), q.w);
    }
}
