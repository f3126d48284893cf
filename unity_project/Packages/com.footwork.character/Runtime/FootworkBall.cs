using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>
    /// A ball that bounces, spins and rolls as in training. The defaults are a basketball's, and a
    /// character that plays with it overwrites them with its brain's.
    /// </summary>
    [AddComponentMenu("Footwork/Footwork Ball"), RequireComponent(typeof(Rigidbody), typeof(SphereCollider))]
    [DefaultExecutionOrder(-100)] // the last step is corrected before any brain looks
    public sealed class FootworkBall : MonoBehaviour
    {
        const float LeastUpwardNormal = 0.5f;

        [Min(0.001f)] public float massKg = 0.62f;
        [Tooltip("In the world, whatever this object's scale.")]
        [Min(0.001f)] public float radiusM = 0.12f;
        [Tooltip("Its inertia over mass times radius squared. 0.667 is a shell, and 0.4 a solid ball.")]
        [Range(0.2f, 0.67f)] public float inertiaShare = 2f / 3;
        [Tooltip("The share of its speed that a bounce keeps, except off a character.")]
        [Range(0, 1)] public float restitution = 0.77f;
        [Tooltip("On the floor, whatever the floor's own material.")]
        [Min(0)] public float friction = 0.8f;
        [Tooltip("Its friction on a character.")]
        [Min(0)] public float grip = 1.2f;
        [Tooltip("How fast it slows as it rolls, in metres a second squared.")]
        [Min(0)] public float rollingMS2 = 0.15f;
        [Tooltip("The share of its speed that a bounce off a character keeps. At 0, a hand has to push it.")]
        [Range(0, 1)] public float bodyRestitution;
        [Tooltip("1 is a football's drag in real air.")]
        [Min(0)] public float drag;
        [Tooltip("1 is the swerve that spin gives a real football. More curls it more.")]
        [Min(0)] public float lift;

        FreeBallPlan plan;
        Rigidbody body;
        SphereCollider sphere;
        BodyState beforeStep;
        bool onGround;

        internal Rigidbody Body => body != null ? body : body = GetComponent<Rigidbody>();
        /// <summary>In a training field, whose worlds step themselves.</summary>
        internal bool IsSteppedByOwner { get; set; }

        /// <summary>Puts the ball somewhere, moving. The spin is in radians a second.</summary>
        public void Launch(Vector3 position, Vector3 velocity, Vector3 spin) => Place(new BodyState
        {
            Position = position.ToCore(),
            Rotation = Body.rotation.ToCore(),
            Velocity = velocity.ToCore(),
            SpinRadS = spin.ToCore(),
        });

        internal void Place(BodyState state)
        {
            Body.maxAngularVelocity = SolverSettings.MaxSpinRadS;
            ThrownBall.Place(Body, state);
            (beforeStep, onGround) = (state, false);
        }

        internal BodyState Read() => new BodyState
        {
            Position = Body.position.ToCore(),
            Rotation = Body.rotation.ToCore(),
            Velocity = Body.linearVelocity.ToCore(),
            SpinRadS = Body.angularVelocity.ToCore(),
            OnGround = onGround,
        };

        internal void Take(FreeBallPlan values)
        {
            (plan, sphere) = (values, GetComponent<SphereCollider>());
            (massKg, radiusM, inertiaShare) = ((float)plan.MassKg, (float)plan.RadiusM, (float)plan.InertiaShare);
            (restitution, friction) = ((float)plan.OnFloor.Restitution, (float)plan.OnFloor.Friction);
            (grip, rollingMS2) = ((float)plan.OnCharacter.Friction, (float)plan.RollingMS2);
            (drag, lift, bodyRestitution) = ((float)plan.Drag, (float)plan.Lift, (float)plan.OnCharacter.Restitution);
            sphere.radius = radiusM / transform.lossyScale.x;
            BallContacts.AddBall(sphere, plan);

            (Body.mass, Body.automaticInertiaTensor) = (massKg, false);
            Body.inertiaTensor = Vector3.one * (float)plan.InertiaKgM2;
            (Body.linearDamping, Body.angularDamping, Body.maxAngularVelocity) = (0, 0, SolverSettings.MaxSpinRadS);
            Body.collisionDetectionMode = CollisionDetectionMode.ContinuousDynamic;
            if (!IsSteppedByOwner) Body.interpolation = RigidbodyInterpolation.Interpolate;
            beforeStep = Read();
        }

        /// <summary>Call between each two physics steps.</summary>
        internal void AfterStep(double stepS)
        {
            BodyState now = Read();
            if (!Body.isKinematic && BallMotion.Correct(plan, beforeStep, ref now, Physics.gravity.ToCore(), stepS))
            {
                if (now.OnGround || plan.FeelsAir)
                    (Body.linearVelocity, Body.angularVelocity) = (now.Velocity.ToUnity(), now.SpinRadS.ToUnity());
                if (!now.OnGround) Body.position = now.Position.ToUnity();
            }
            Vec3 from = beforeStep.Position;
            (beforeStep, onGround) = (now, false);
            if (!IsSteppedByOwner) FootworkHoop.Watch(this, from, now.Position);
        }

        void Start()
        {
            if (plan == null)
                Take(new FreeBallPlan(
                    radiusM, massKg, inertiaShare, restitution, friction, grip, rollingMS2, drag, lift,
                    bodyRestitution));
            if (!IsSteppedByOwner && Physics.bounceThreshold > SolverSettings.BounceThresholdMS * 1.01f)
                Debug.LogWarning(
                    $"Footwork: nothing bounces under {Physics.bounceThreshold} m/s in this project. " +
                    "Run Footwork > Check Physics Settings.", this);
        }

        void FixedUpdate()
        {
            if (plan != null && !IsSteppedByOwner) AfterStep(Time.fixedDeltaTime);
        }

        void OnCollisionEnter(Collision collision) => OnCollisionStay(collision);

        void OnCollisionStay(Collision collision)
        {
            if (collision.collider.attachedArticulationBody != null) return;
            for (int i = 0; i < collision.contactCount; i++)
            {
                ContactPoint contact = collision.GetContact(i);
                onGround |= contact.normal.y > LeastUpwardNormal && contact.impulse.sqrMagnitude > 0;
            }
        }

        void OnDestroy()
        {
            if (plan != null) BallContacts.Remove(sphere);
        }
    }
}
