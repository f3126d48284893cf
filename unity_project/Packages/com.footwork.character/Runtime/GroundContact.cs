using UnityEngine;

namespace Footwork
{
    /// <summary>Notes whether one body of a ragdoll rests on the ground. A wall does not count.</summary>
    [AddComponentMenu("")]
    sealed class GroundContact : MonoBehaviour
    {
        // Unity also reports contacts that are a centimetre or two from happening.
        const float TouchingM = 0.002f;
        const float LeastUpwardNormal = 0.5f;

        internal World World;
        internal bool Touching;

        void OnCollisionEnter(Collision collision) => OnCollisionStay(collision);

        void OnCollisionStay(Collision collision)
        {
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
