using UnityEngine;

namespace Footwork
{
    /// <summary>The throw sample's gameplay: a target to hit, which moves now and then.</summary>
    [AddComponentMenu("Footwork/Target Practice"), RequireComponent(typeof(FootworkCharacter))]
    public sealed class TargetPractice : MonoBehaviour
    {
        const string GoalName = "goal";

        [Tooltip("It must have no collider.")]
        public Transform target;
        [Tooltip("The least and the most, to the character's left. The defaults suit the shipped throw.")]
        public Vector2 bearingDegrees = new Vector2(40, 52);
        public Vector2 distanceM = new Vector2(2.5f, 3.5f), heightM = new Vector2(1, 1.25f);
        [Tooltip("How long each target stays, in seconds.")]
        public float staysS = 8;

        FootworkCharacter character;
        float headingDegrees, dueS;

        void Start() => (character, headingDegrees) = (GetComponent<FootworkCharacter>(), transform.eulerAngles.y);

        void Update()
        {
            if (target == null) return;
            // Respawn After Fall stands it up facing the way that it lies.
            if (character.HasFallen) (headingDegrees, dueS) = (transform.eulerAngles.y, 0);
            else if ((dueS -= Time.deltaTime) <= 0)
            {
                dueS = staysS;
                // From the heading that it started with: the hips swing round in every throw.
                Quaternion turn = Quaternion.Euler(0, headingDegrees - Within(bearingDegrees), 0);
                target.position = transform.position + turn * new Vector3(0, Within(heightM), Within(distanceM));
            }
            character.SetGoal(GoalName, target.position);
        }

        static float Within(Vector2 range) => Random.Range(range.x, range.y);
    }
}
