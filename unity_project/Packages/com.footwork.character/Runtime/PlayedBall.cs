using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>The Footwork Ball that one brain plays with: the scene's, or else one made for it.</summary>
    sealed class PlayedBall : IFreeBall
    {
        public readonly FootworkBall Ball;
        readonly bool isOwn;

        public PlayedBall(FreeBallPlan plan, World world)
        {
            isOwn = world.SceneBall == null;
            // Its Rigidbody and its collider come with it.
            Ball = isOwn ? world.Add("Ball").AddComponent<FootworkBall>() : world.SceneBall;
            Ball.IsSteppedByOwner = world is IPrivateWorld;
            Ball.Take(plan);
            Material look = world.BallLook != null ? world.BallLook : world.Look;
            if (isOwn && look != null)
                Shapes.Draw(PrimitiveType.Sphere, Ball.transform, Vector3.zero, Vector3.one * 2 * Ball.radiusM, look);
        }

        public BodyState Read() => Ball != null
            ? Ball.Read()
            : throw new FootworkException(
                "The character's ball was destroyed, and its brain needs one. Enable it again for a new ball.");

        public void Place(BodyState state) => Ball.Place(state);

        public void Dispose()
        {
            if (!isOwn || Ball == null) return;
            // Destroy waits for the frame's end, and a successor must not collide with this meanwhile.
            Ball.gameObject.SetActive(false);
            Object.Destroy(Ball.gameObject);
        }
    }
}
