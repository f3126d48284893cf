using System;
using Footwork.Core;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Footwork
{
    /// <summary>
    /// A physics scene of its own, so that a character meets no other, has its own friction, and
    /// steps at its own rate whatever the project's Fixed Timestep. Only in Play mode.
    /// </summary>
    sealed class PrivateWorld : World, IPrivateWorld
    {
        const float GroundWidthM = 1000, GroundDepthM = 2, MarkerWidthM = 0.2f;

        readonly PhysicsMaterial surface = Surface(1, PhysicsMaterialCombine.Maximum);
        readonly Transform ground;
        Transform marker;

        public PrivateWorld(Vec3 origin, Material look)
            : base(NewScene(), look)
        {
            ground = Add("Ground").transform;
            ground.position = origin.ToUnity();
            var box = ground.gameObject.AddComponent<BoxCollider>();
            (box.size, box.center) =
                (new Vector3(GroundWidthM, GroundDepthM, GroundWidthM), Vector3.down * (GroundDepthM / 2));
            box.sharedMaterial = surface;
        }

        public void Step(double seconds)
        {
            Scene.GetPhysicsScene().Simulate((float)seconds);
            if (FreeBall != null) FreeBall.AfterStep(seconds);
        }

        public void SetGroundFriction(double friction) =>
            surface.staticFriction = surface.dynamicFriction = (float)friction;

        public void ShowGoal(Vec3 position)
        {
            if (Look == null) return;
            if (marker == null)
                marker = Shapes.Draw(PrimitiveType.Sphere, ground, Vector3.zero, Vector3.one * MarkerWidthM, Look);
            marker.position = position.ToUnity();
        }

        public void Dispose()
        {
            UnityEngine.Object.Destroy(surface);
            if (Scene.isLoaded) SceneManager.UnloadSceneAsync(Scene);
        }

        static Scene NewScene() => SceneManager.CreateScene(
            $"Footwork {Guid.NewGuid():N}", new CreateSceneParameters(LocalPhysicsMode.Physics3D));
    }
}
