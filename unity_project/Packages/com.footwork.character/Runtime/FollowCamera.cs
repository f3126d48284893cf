using UnityEngine;

namespace Footwork
{
    /// <summary>Trails a character from one side, so that "up" on the stick holds still as it turns.</summary>
    [AddComponentMenu("Footwork/Follow Camera")]
    [DefaultExecutionOrder(100)] // after the character has moved its object
    public sealed class FollowCamera : MonoBehaviour
    {
        public Transform target;
        [Tooltip("0 looks along +Z. Q and E turn it.")]
        public float headingDegrees;
        public float pitchDegrees = 20;
        public float distanceM = 5.5f;
        [Min(0.001f)] public float lagS = 0.2f;
        public float turnDegreesPerS = 120;

        Vector3 focus;

        void Start()
        {
            if (target != null) focus = target.position;
        }

        void LateUpdate()
        {
            if (target == null) return;
            headingDegrees += SampleInput.Orbit * turnDegreesPerS * Time.deltaTime;
            focus = Vector3.Lerp(target.position, focus, Mathf.Exp(-Time.deltaTime / lagS));
            Quaternion view = Quaternion.Euler(pitchDegrees, headingDegrees, 0);
            transform.SetPositionAndRotation(focus + Vector3.up - view * Vector3.forward * distanceM, view);
        }
    }
}
