namespace Footwork.Core
{
    public static class Stick
    {
        /// <summary>The way over the ground that a stick points, where up is away from the camera.</summary>
        public static Vec3 InWorld(double right, double up, Quat camera)
        {
            // From the camera's right, since one that looks straight down has no level forward.
            Vec3 across = (camera * Vec3.Right).AtHeight(0);
            across = across.Length < 1e-6 ? Vec3.Right : across.Unit;
            return across * right + Vec3.Cross(across, Vec3.Up) * up;
        }
    }
}
