using System.Linq;
using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>The sample's gameplay: walk to the mouse, take a shove on a click, respawn after a fall.</summary>
    [AddComponentMenu("Footwork/Follow the Mouse"), RequireComponent(typeof(FootworkCharacter))]
    [DefaultExecutionOrder(100)] // after the character has moved this object
    public sealed class FollowTheMouse : MonoBehaviour
    {
        const float SlowWithinM = 4;

        [Tooltip("Shown at the goal. It must have no collider.")]
        public Transform marker;
        public float shoveNs = 25;
        public float respawnAfterS = 2;

        FootworkCharacter character;
        Camera view;
        Vector3 viewOffset;
        Goal goal;

        void Start()
        {
            (character, view) = (GetComponent<FootworkCharacter>(), Camera.main);
            if (view == null)
            {
                Debug.LogError("Footwork: Follow the Mouse needs a camera tagged MainCamera.", this);
                enabled = false;
                return;
            }
            gameObject.AddComponent<RespawnAfterFall>().afterS = respawnAfterS;
            viewOffset = view.transform.position - transform.position;
            goal = character.Goals.FirstOrDefault(each => each.Kind is GoalKind.Position or GoalKind.Direction);
        }

        void Update()
        {
            Ray ray = view.ScreenPointToRay(SampleInput.Pointer);
            Vector3 away = new Vector3(ray.direction.x, 0, ray.direction.z).normalized;
            if (SampleInput.Clicked) character.AddHit(away * shoveNs, transform.position + Vector3.up);
            if (goal == null || !new Plane(Vector3.up, transform.position).Raycast(ray, out float distance)) return;
            Vector3 point = ray.GetPoint(distance), way = point - transform.position;
            if (goal.Kind == GoalKind.Position) character.SetGoal(goal.Name, point);
            else character.SetDirection(way * (way.magnitude < character.reachedWithinM ? 0 : 1 / SlowWithinM));
            if (marker != null) marker.position = point;
        }

        void LateUpdate() =>
            view.transform.position =
                Vector3.Lerp(view.transform.position, transform.position + viewOffset, Time.deltaTime);
    }
}
