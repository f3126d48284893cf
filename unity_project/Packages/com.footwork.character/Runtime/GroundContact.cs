using UnityEngine;

namespace Footwork
{
    /// <summary>Notes whether one body of a ragdoll rests on the ground (not a wall), and its ball's push.</summary>
    [AddComponentMenu("")]
    sealed class GroundContact : MonoBehaviour
    {
        // Unity also reports contacts that are a centimetre or two from happening.
        const float TouchingM = 0.002f;
        const float LeastUpwardNormal = 0.5f;

        internal World World;
        internal bool Touching;
        internal Vector3 BallImpulseNs;

        void OnCollisionEnter(Collision collision) => OnCollisionStay(collision);

        void OnCollisionStay(Collision collision)
        {
            if (World.FreeBall != null && collision.collider.attachedRigidbody == World.FreeBall.Body)
            {
                // An impulse's own sign depends on which of the two Unity lists first. The normal's does not.
                for (int i = 0; i < collision.contactCount; i++)
                    BallImpulseNs += collision.GetContact(i).normal * collision.GetContact(i).impulse.magnitude;
                return;
            }
            if (!World.IsGround(collision.collider)) return;
            for (int i = 0; i < collision.contactCount; i++)
            {
                ContactPoint contact = collision.GetContact(i);
                Touching |= contact.normal.y > LeastUpwardNormal
                    && (contact.separation < TouchingM || contact.impulse.sqrMagnitude > 0);
            }
        }
    }
}
