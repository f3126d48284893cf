using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>The basketball sample's gameplay: a button for each skill, a place to go, and a score.</summary>
    [AddComponentMenu("Footwork/Court Controls"), RequireComponent(typeof(FootworkCharacter))]
    public sealed class CourtControls : MonoBehaviour
    {
        const string HoopGoal = "hoop", CourtGoal = "court";

        [Tooltip("It sets the goals \"hoop\" and \"court\", of a brain that has them.")]
        public FootworkHoop hoop;
        [Tooltip("Every other position goal. Move it in the Scene view. It must have no collider.")]
        public Transform marker;

        FootworkCharacter character;
        int baskets;

        void Start()
        {
            character = GetComponent<FootworkCharacter>();
            if (hoop != null) hoop.onBasket.AddListener(ball => baskets++);
        }

        void Update()
        {
            if (!character.InPhysics) return;
            foreach (Goal goal in character.Goals)
            {
                if (goal.Name == CourtGoal && goal.Kind == GoalKind.Direction && hoop != null)
                    character.SetDirection(goal.Name, hoop.IntoCourt);
                if (goal.Kind != GoalKind.Position) continue;
                if (goal.Name == HoopGoal && hoop != null) character.SetGoal(goal.Name, hoop.RimCentre);
                else if (marker != null) character.SetGoal(goal.Name, marker.position);
            }
        }

        void OnGUI()
        {
            if (!character.InPhysics) return;
            GUILayout.Box($"Baskets: {baskets}");
            foreach (string skill in character.Skills)
                if (GUILayout.Button(skill)) character.SetSkill(skill);
            if (GUILayout.Button("Start again")) character.Respawn(Vector3.zero, 0);
        }
    }
}
