using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>The Rigidbody of a brain's own ball.</summary>
    sealed class ThrownBall : IBall
    {
        public readonly Rigidbody Body;

        public ThrownBall(BallPlan plan, Articulation holder, World world)
        {
            GameObject made = world.Add("Thrown Ball");
            var sphere = made.AddComponent<SphereCollider>();
            sphere.radius = (float)plan.RadiusM;
            Body = made.AddComponent<Rigidbody>();
            (Body.mass, Body.linearDamping, Body.angularDamping) = ((float)plan.MassKg, 0, 0);
            Body.maxAngularVelocity = SolverSettings.MaxSpinRadS;
            Body.collisionDetectionMode = CollisionDetectionMode.ContinuousDynamic;
            foreach (int link in plan.PassesThrough) holder.LetThrough(link, sphere);
            Material look = world.BallLook != null ? world.BallLook : world.Look;
            if (look != null)
                Shapes.Draw(PrimitiveType.Sphere, made.transform, Vector3.zero, Vector3.one * 2 * sphere.radius, look);
        }

        // A game may destroy the ball, as when it hits something.
        public Vec3 Velocity => Body == null ? default : Body.linearVelocity.ToCore();

        public void Place(BodyState state)
        {
            if (Body != null) Place(Body, state);
        }

        public static void Place(Rigidbody body, BodyState state)
        {
            (Vector3 position, Quaternion rotation) = (state.Position.ToUnity(), state.Rotation.ToUnity());
            // The object too, or it is drawn in its old place until the next physics step.
            body.transform.SetPositionAndRotation(position, rotation);
            (body.position, body.rotation) = (position, rotation);
            (body.linearVelocity, body.angularVelocity) = (state.Velocity.ToUnity(), state.SpinRadS.ToUnity());
        }

        public void Dispose()
        {
            if (Body == null) return;
            // Destroy waits for the frame's end, and a successor must not collide with this meanwhile.
            Body.gameObject.SetActive(false);
            Object.Destroy(Body.gameObject);
        }
    }
}
