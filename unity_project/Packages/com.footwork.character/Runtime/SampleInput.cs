using UnityEngine;
#if FOOTWORK_INPUT_SYSTEM && ENABLE_INPUT_SYSTEM
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.Controls;
#endif

namespace Footwork
{
    /// <summary>The samples' controls, from whichever input system the project has.</summary>
    static class SampleInput
    {
        public const string Help =
            "Move: WASD or left stick    Walk: Shift    Turn camera: Q, E or shoulder buttons\n" +
            "Jump: Space or A    Strike: F or X    Knock down: K or Y";

#if FOOTWORK_INPUT_SYSTEM && ENABLE_INPUT_SYSTEM
        static Keyboard Keys => Keyboard.current;
        static Gamepad Pad => Gamepad.current;

        public static Vector3 Pointer =>
            Mouse.current == null ? Vector3.zero : (Vector3)Mouse.current.position.ReadValue();
        public static bool Clicked => Pressed(Mouse.current?.leftButton);
        public static float Right =>
            Axis(Keys?.aKey, Keys?.dKey) + Axis(Keys?.leftArrowKey, Keys?.rightArrowKey)
            + (Pad?.leftStick.ReadValue().x ?? 0);
        public static float Up =>
            Axis(Keys?.sKey, Keys?.wKey) + Axis(Keys?.downArrowKey, Keys?.upArrowKey)
            + (Pad?.leftStick.ReadValue().y ?? 0);
        public static float Orbit => Axis(Keys?.qKey, Keys?.eKey) + Axis(Pad?.leftShoulder, Pad?.rightShoulder);
        public static bool Walking => Held(Keys?.leftShiftKey) > 0;
        public static bool Jump => Pressed(Keys?.spaceKey) || Pressed(Pad?.buttonSouth);
        public static bool Strike => Pressed(Keys?.fKey) || Pressed(Pad?.buttonWest);
        public static bool KnockDown => Pressed(Keys?.kKey) || Pressed(Pad?.buttonNorth);

        static bool Pressed(ButtonControl button) => button != null && button.wasPressedThisFrame;
        static float Held(ButtonControl button) => button != null && button.isPressed ? 1 : 0;
        static float Axis(ButtonControl less, ButtonControl more) => Held(more) - Held(less);
#else
        public static Vector3 Pointer => Input.mousePosition;
        public static bool Clicked => Input.GetMouseButtonDown(0);
        public static float Right => Input.GetAxisRaw("Horizontal");
        public static float Up => Input.GetAxisRaw("Vertical");
        public static float Orbit =>
            Axis(KeyCode.Q, KeyCode.E) + Axis(KeyCode.JoystickButton4, KeyCode.JoystickButton5);
        public static bool Walking => Input.GetKey(KeyCode.LeftShift);
        public static bool Jump => Input.GetKeyDown(KeyCode.Space) || Input.GetKeyDown(KeyCode.JoystickButton0);
        public static bool Strike => Input.GetKeyDown(KeyCode.F) || Input.GetKeyDown(KeyCode.JoystickButton2);
        public static bool KnockDown => Input.GetKeyDown(KeyCode.K) || Input.GetKeyDown(KeyCode.JoystickButton3);

        static float Axis(KeyCode less, KeyCode more) => (Input.GetKey(more) ? 1 : 0) - (Input.GetKey(less) ? 1 : 0);
#endif
    }
}
