// Signatures only, of the parts of com.unity.inputsystem that the package uses.
namespace UnityEngine.InputSystem
{
    public class Keyboard
    {
        public static Keyboard current => throw null;
        public Controls.KeyControl aKey => throw null;
        public Controls.KeyControl dKey => throw null;
        public Controls.KeyControl eKey => throw null;
        public Controls.KeyControl fKey => throw null;
        public Controls.KeyControl kKey => throw null;
        public Controls.KeyControl qKey => throw null;
        public Controls.KeyControl sKey => throw null;
        public Controls.KeyControl wKey => throw null;
        public Controls.KeyControl spaceKey => throw null;
        public Controls.KeyControl leftShiftKey => throw null;
        public Controls.KeyControl leftArrowKey => throw null;
        public Controls.KeyControl rightArrowKey => throw null;
        public Controls.KeyControl upArrowKey => throw null;
        public Controls.KeyControl downArrowKey => throw null;
    }
    public class Gamepad
    {
        public static Gamepad current => throw null;
        public Controls.StickControl leftStick => throw null;
        public Controls.ButtonControl buttonSouth => throw null;
        public Controls.ButtonControl buttonWest => throw null;
        public Controls.ButtonControl buttonNorth => throw null;
        public Controls.ButtonControl leftShoulder => throw null;
        public Controls.ButtonControl rightShoulder => throw null;
    }
    public class Mouse
    {
        public static Mouse current => throw null;
        public Controls.Vector2Control position => throw null;
        public Controls.ButtonControl leftButton => throw null;
    }
}

namespace UnityEngine.InputSystem.Controls
{
    public class Vector2Control { public Vector2 ReadValue() => throw null; }
    public class StickControl : Vector2Control { }
    public class ButtonControl
    {
        public bool isPressed => throw null;
        public bool wasPressedThisFrame => throw null;
    }
    public class KeyControl : ButtonControl { }
}
