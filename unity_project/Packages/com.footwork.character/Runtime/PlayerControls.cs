using System.Linq;
using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>The hero sample's gameplay: a stick that goes by the camera, two buttons, and a blow.</summary>
    [AddComponentMenu("Footwork/Player Controls"), RequireComponent(typeof(FootworkCharacter))]
    public sealed class PlayerControls : MonoBehaviour
    {
        const float ChestHeightM = 1.3f;

        [Tooltip("How far Shift pushes the stick.")]
        [Range(0, 1)] public float walkShare = 0.4f;
        [Tooltip("The blow that K gives, away from the camera, in newton-seconds.")]
        public float knockDownNs = 150;
        public bool showsHelp = true;

        FootworkCharacter character;
        bool jumps, strikes;

        void Start()
        {
            character = GetComponent<FootworkCharacter>();
            bool Has(string button) => character.Goals.Any(goal => goal.Name == button && goal.Kind == GoalKind.Button);
            (jumps, strikes) = (Has("jump"), Has("strike"));
            if (character.Goals.Any(goal => goal.Kind == GoalKind.Direction)) return;
            Debug.LogError("Footwork: Player Controls needs a brain that takes a direction, such as the hero.", this);
            enabled = false;
        }

        void Update()
        {
            Quat camera = Camera.main == null ? Quat.Identity : Camera.main.transform.rotation.ToCore();
            Vector3 way = Stick.InWorld(SampleInput.Right, SampleInput.Up, camera).ToUnity();
            character.SetDirection(SampleInput.Walking ? way.normalized * walkShare : way);
            if (jumps && SampleInput.Jump) character.Press("jump");
            if (strikes && SampleInput.Strike) character.Press("strike");
            if (SampleInput.KnockDown && !character.IsDown)
                character.AddHit(
                    Stick.InWorld(0, knockDownNs, camera).ToUnity(), transform.position + Vector3.up * ChestHeightM);
        }

        void OnGUI()
        {
            if (showsHelp) GUILayout.Box(SampleInput.Help);
        }
    }
}
