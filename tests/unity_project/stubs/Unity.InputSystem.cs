// Signatures only, of the parts of com.unity.inputsystem that the package uses.
namespace UnityEngine.InputSystem
{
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
    public class ButtonControl { public bool wasPressedThisFrame => throw null; }
}
