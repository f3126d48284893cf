using System.Collections.Generic;
using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>The Footwork Ball that one brain plays with: the scene's, or else one made for it.</summary>
    sealed class PlayedBall : IFreeBall
    {
        public readonly FootworkBall Ball;
        readonly bool isOwn;
        readonly List<Material> paints = new List<Material>();

        public PlayedBall(FreeBallPlan plan, World world)
        {
            isOwn = world.SceneBall == null;
            // Its Rigidbody and its collider come with it.
            Ball = isOwn ? world.Add("Ball").AddComponent<FootworkBall>() : world.SceneBall;
            Ball.IsSteppedByOwner = world is IPrivateWorld;
            Ball.Take(plan);
            Material look = world.BallLook != null ? world.BallLook : world.Look;
            if (!isOwn || look == null) return;
            bool isFootball = plan.FeelsAir && plan.OnCharacter.Restitution > 0;
            if (isFootball && world.BallLook == null) look = Painted(look, 0.96f);
            Shapes.Draw(PrimitiveType.Sphere, Ball.transform, Vector3.zero, Vector3.one * 2 * Ball.radiusM, look);
            if (isFootball) DrawPatches(Painted(look, 0.12f));
        }

        public BodyState Read() => Ball != null
            ? Ball.Read()
            : throw new FootworkException(
                "The character's ball was destroyed, and its brain needs one. Enable it again for a new ball.");

        public void Place(BodyState state) => Ball.Place(state);

        public void Dispose()
        {
            foreach (Material paint in paints) Object.Destroy(paint);
            if (!isOwn || Ball == null) return;
            // Destroy waits for the frame's end, and a successor must not collide with this meanwhile.
            Ball.gameObject.SetActive(false);
            Object.Destroy(Ball.gameObject);
        }

        /// <summary>A smaller sphere just breaks the surface at each corner of an icosahedron.</summary>
        void DrawPatches(Material look)
        {
            for (int i = 0; i < 12; i++)
            {
                double a = i % 2 == 0 ? 1 : -1, b = i % 4 < 2 ? 1.618 : -1.618;
                Vec3 corner = i < 4 ? new Vec3(0, a, b) : i < 8 ? new Vec3(a, b, 0) : new Vec3(b, 0, a);
                Vector3 centre = (corner.Unit * (0.33 * Ball.radiusM)).ToUnity();
                Shapes.Draw(PrimitiveType.Sphere, Ball.transform, centre, Vector3.one * 1.4f * Ball.radiusM, look);
            }
        }

        Material Painted(Material look, float grey)
        {
            var paint = new Material(look) { color = new Color(grey, grey, grey) };
            paints.Add(paint);
            return paint;
        }
    }
}
