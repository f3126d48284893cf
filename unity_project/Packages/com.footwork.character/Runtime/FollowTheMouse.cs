using System.Linq;
using Footwork.Core;
using UnityEngine;
#if FOOTWORK_INPUT_SYSTEM && ENABLE_INPUT_SYSTEM
using UnityEngine.InputSystem;
#endif

namespace Footwork
{
    /// <summary>The sample's gameplay: walk to the mouse, take a shove on a click, respawn after a fall.</summary>
    [AddComponentMenu("Footwork/Follow the Mouse"), RequireComponent(typeof(FootworkCharacter))]
    [DefaultExecutionOrder(100)] // after the character has moved this object
    public sealed class FollowTheMouse : MonoBehaviour
    {
        [Tooltip("Shown at the goal. It must have no collider.")]
        public Transform marker;
        public float shoveNs = 25;
        public float respawnAfterS = 2;

        FootworkCharacter character;
        Camera view;
        Vector3 viewOffset;
        string goal;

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
            goal = character.Goals.FirstOrDefault(each => each.Kind == GoalKind.Position)?.Name;
        }

        void Update()
        {
            var (screen, clicked) = ReadMouse();
            Ray ray = view.ScreenPointToRay(screen);
            Vector3 away = new Vector3(ray.direction.x, 0, ray.direction.z).normalized;
            if (clicked) character.AddHit(away * shoveNs, transform.position + Vector3.up);
            if (goal == null || !new Plane(Vector3.up, transform.position).Raycast(ray, out float distance)) return;
            character.SetGoal(goal, ray.GetPoint(distance));
            if (marker != null) marker.position = ray.GetPoint(distance);
        }

        void LateUpdate() =>
            view.transform.position =
                Vector3.Lerp(view.transform.position, transform.position + viewOffset, Time.deltaTime);

        static (Vector3 Screen, bool Clicked) ReadMouse()
        {
#if FOOTWORK_INPUT_SYSTEM && ENABLE_INPUT_SYSTEM
            Mouse mouse = Mouse.current;
            return mouse == null
                ? (Vector3.zero, false)
                : ((Vector3)mouse.position.ReadValue(), mouse.leftButton.wasPressedThisFrame);
#else
            return (Input.mousePosition, Input.GetMouseButtonDown(0));
#endif
        }
    }
}
