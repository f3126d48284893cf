using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>A hollow ball that bounces and spins freely. The defaults are a basketball's.</summary>
    [AddComponentMenu("Footwork/Footwork Ball"), RequireComponent(typeof(Rigidbody), typeof(SphereCollider))]
    public sealed class FootworkBall : MonoBehaviour
    {
        [Min(0.001f)] public float massKg = 0.62f;
        [Tooltip("In the world, whatever this object's scale.")]
        [Min(0.001f)] public float radiusM = 0.12f;
        [Tooltip("The share of its speed that a bounce keeps.")]
        [Range(0, 1)] public float restitution = 0.8f;
        [Min(0)] public float friction = 0.8f;

        PhysicsMaterial surface;

        /// <summary>Puts the ball somewhere, moving. The spin is in radians a second.</summary>
        public void Launch(Vector3 position, Vector3 velocity, Vector3 spin)
        {
            var body = GetComponent<Rigidbody>();
            body.maxAngularVelocity = SolverSettings.MaxSpinRadS;
            (body.position, body.linearVelocity, body.angularVelocity) = (position, velocity, spin);
        }

        void Start()
        {
            surface = World.Surface(friction, PhysicsMaterialCombine.Maximum);
            (surface.bounciness, surface.bounceCombine) = (restitution, PhysicsMaterialCombine.Maximum);
            var sphere = GetComponent<SphereCollider>();
            (sphere.radius, sphere.sharedMaterial) = (radiusM / transform.lossyScale.x, surface);

            var body = GetComponent<Rigidbody>();
            (body.mass, body.automaticInertiaTensor) = (massKg, false);
            body.inertiaTensor = Vector3.one * (2f / 3 * massKg * radiusM * radiusM);
            (body.linearDamping, body.angularDamping, body.maxAngularVelocity) = (0, 0, SolverSettings.MaxSpinRadS);
            (body.collisionDetectionMode, body.interpolation) =
                (CollisionDetectionMode.ContinuousDynamic, RigidbodyInterpolation.Interpolate);
            if (Physics.bounceThreshold > SolverSettings.BounceThresholdMS * 1.01f)
                Debug.LogWarning(
                    $"Footwork: nothing bounces under {Physics.bounceThreshold} m/s in this project. " +
                    "Run Footwork > Check Physics Settings.", this);
        }

        void OnDestroy() => Destroy(surface);
    }
}
