using UnityEngine;

namespace Footwork
{
    /// <summary>The terrain sample's gameplay: run straight on, and start again at the end or after a fall.</summary>
    [AddComponentMenu("Footwork/Run the Course"), RequireComponent(typeof(FootworkCharacter))]
    public sealed class RunTheCourse : MonoBehaviour
    {
        const float LiesForS = 1.5f, LostBelowM = 10;

        [Tooltip("From where this object starts, along its +Z.")]
        public float lengthM = 15;

        FootworkCharacter character;
        Vector3 start, way;
        float headingDegrees, fallenS;

        void Start()
        {
            character = GetComponent<FootworkCharacter>();
            (start, way, headingDegrees) = (transform.position, transform.forward, transform.eulerAngles.y);
            character.SetDirection(way);
        }

        void Update()
        {
            fallenS = character.HasFallen ? fallenS + Time.deltaTime : 0;
            Vector3 gone = transform.position - start;
            if (fallenS > LiesForS || gone.y < -LostBelowM || Vector3.Dot(gone, way) > lengthM)
                character.Respawn(start, headingDegrees);
        }
    }
}
