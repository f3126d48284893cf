// Signatures only, of the parts of Unity 6's scripting API that the package uses. Nothing here runs.
using System;

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) => throw null;
        public static implicit operator Vector3(Vector2 v) => throw null;
    }
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => throw null;
        public static Vector3 zero => throw null;
        public static Vector3 one => throw null;
        public static Vector3 up => throw null;
        public static Vector3 down => throw null;
        public Vector3 normalized => throw null;
        public static Vector3 forward => throw null;
        public static float Dot(Vector3 lhs, Vector3 rhs) => throw null;
        public float magnitude => throw null;
        public float sqrMagnitude => throw null;
        public static Vector3 Lerp(Vector3 a, Vector3 b, float t) => throw null;
        public static Vector3 operator +(Vector3 a, Vector3 b) => throw null;
        public static Vector3 operator -(Vector3 a, Vector3 b) => throw null;
        public static Vector3 operator *(Vector3 a, float d) => throw null;
    }
    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) => throw null;
        public static Quaternion Euler(float x, float y, float z) => throw null;
        public static Vector3 operator *(Quaternion rotation, Vector3 point) => throw null;
    }
    public struct Matrix4x4
    {
        public float m01, m11, m21, m02, m12, m22, m03, m13, m23;
        public Matrix4x4 inverse => throw null;
        public static Matrix4x4 operator *(Matrix4x4 lhs, Matrix4x4 rhs) => throw null;
    }
    public struct Color
    {
        public float r, g, b, a;
        public Color(float r, float g, float b) => throw null;
        public Color(float r, float g, float b, float a) => throw null;
        public static Color green => throw null;
        public static Color red => throw null;
    }
    public sealed class Gizmos
    {
        public static Color color { get; set; }
        public static void DrawLine(Vector3 from, Vector3 to) { }
        public static void DrawSphere(Vector3 center, float radius) { }
    }
    public static class Random { public static float Range(float minInclusive, float maxInclusive) => throw null; }
    public struct Ray
    {
        public Vector3 direction { get; set; }
        public Vector3 GetPoint(float distance) => throw null;
    }
    public struct Plane
    {
        public Plane(Vector3 inNormal, Vector3 inPoint) { }
        public bool Raycast(Ray ray, out float enter) => throw null;
    }
    public struct LayerMask
    {
        public static implicit operator int(LayerMask mask) => throw null;
        public static implicit operator LayerMask(int intVal) => throw null;
    }
    public struct Mathf
    {
        public const float Deg2Rad = 0.017453292f;
        public static float Clamp01(float value) => throw null;
        public static float Exp(float power) => throw null;
        public static float Max(float a, float b) => throw null;
        public static float Min(float a, float b) => throw null;
    }

    public class Object
    {
        public string name { get; set; }
        public int GetInstanceID() => throw null;
        public static T Instantiate<T>(T original) where T : Object => throw null;
        public static void Destroy(Object obj) { }
        public static void DestroyImmediate(Object obj) { }
        public static void DontDestroyOnLoad(Object target) { }
    }
    public class ScriptableObject : Object { }
    public class TextAsset : Object { public string text => throw null; }
    public class Material : Object
    {
        public Material(Material source) { }
        public Color color { get; set; }
    }
    public enum PrimitiveType { Sphere, Capsule, Cylinder, Cube }
    public sealed class GameObject : Object
    {
        public GameObject(string name) { }
        public int layer { get; set; }
        public Transform transform => throw null;
        public SceneManagement.Scene scene => throw null;
        public T AddComponent<T>() where T : Component => throw null;
        public T GetComponent<T>() => throw null;
        public void SetActive(bool value) { }
        public static GameObject CreatePrimitive(PrimitiveType type) => throw null;
    }
    public class Component : Object
    {
        public GameObject gameObject => throw null;
        public Transform transform => throw null;
        public T GetComponent<T>() => throw null;
        public T GetComponentInChildren<T>() => throw null;
        public T[] GetComponentsInChildren<T>() => throw null;
        public T[] GetComponentsInChildren<T>(bool includeInactive) => throw null;
    }
    public class Behaviour : Component
    {
        public bool enabled { get; set; }
        public bool isActiveAndEnabled => throw null;
    }
    public class MonoBehaviour : Behaviour { }
    public class Transform : Component
    {
        public Vector3 position { get; set; }
        public Vector3 localPosition { get; set; }
        public Vector3 localScale { get; set; }
        public Vector3 forward { get; set; }
        public Vector3 lossyScale => throw null;
        public Vector3 eulerAngles { get; set; }
        public Quaternion rotation { get; set; }
        public Transform parent { get; set; }
        public Matrix4x4 localToWorldMatrix => throw null;
        public void SetParent(Transform parent, bool worldPositionStays) { }
        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) { }
        public void SetLocalPositionAndRotation(Vector3 localPosition, Quaternion localRotation) { }
        public void GetPositionAndRotation(out Vector3 position, out Quaternion rotation) => throw null;
        public void LookAt(Vector3 worldPosition) { }
    }
    public class Renderer : Component { public Material sharedMaterial { get; set; } }
    public sealed class Mesh : Object { public Matrix4x4[] bindposes { get; set; } }
    public class SkinnedMeshRenderer : Renderer
    {
        public bool updateWhenOffscreen { get; set; }
        public Transform[] bones { get; set; }
        public Mesh sharedMesh { get; set; }
    }
    public sealed class Camera : Behaviour
    {
        public static Camera main => throw null;
        public Ray ScreenPointToRay(Vector3 pos) => throw null;
    }
    public sealed class AnimationClip : Object
    {
        public float length => throw null;
        public void SampleAnimation(GameObject go, float time) { }
    }
    public enum HumanBodyBones { Hips, LastBone }
    public enum AnimatorCullingMode { AlwaysAnimate }
    public class Animator : Behaviour
    {
        public bool isHuman => throw null;
        public bool hasTransformHierarchy => throw null;
        public bool applyRootMotion { get; set; }
        public AnimatorCullingMode cullingMode { get; set; }
        public Transform GetBoneTransform(HumanBodyBones humanBoneId) => throw null;
    }

    public class Application
    {
        public static bool runInBackground { get; set; }
        public static bool isEditor => throw null;
        public static bool isPlaying => throw null;
        public static string persistentDataPath => throw null;
    }
    public class Time
    {
        public static int frameCount => throw null;
        public static int captureFramerate { get; set; }
        public static float deltaTime => throw null;
        public static float fixedDeltaTime { get; set; }
        public static double timeAsDouble => throw null;
        public static double fixedTimeAsDouble => throw null;
        public static double realtimeSinceStartupAsDouble => throw null;
    }
    public class Debug
    {
        public static void Log(object message) { }
        public static void LogWarning(object message, Object context) { }
        public static void LogError(object message) { }
        public static void LogError(object message, Object context) { }
        public static void LogException(Exception exception) { }
        public static void LogException(Exception exception, Object context) { }
    }
    public enum KeyCode
    {
        Space, E, F, K, Q, LeftShift,
        JoystickButton0, JoystickButton2, JoystickButton3, JoystickButton4, JoystickButton5,
    }
    public class Input
    {
        public static float GetAxisRaw(string axisName) => throw null;
        public static bool GetKey(KeyCode key) => throw null;
        public static bool GetKeyDown(KeyCode key) => throw null;
        public static Vector3 mousePosition => throw null;
        public static bool GetMouseButtonDown(int button) => throw null;
    }
    public sealed class GUILayoutOption { }
    public sealed class GUIStyle { }
    public class GUIContent { public GUIContent(string text, string tooltip) { } }
    public class GUILayout
    {
        public static void Box(string text, params GUILayoutOption[] options) { }
        public static bool Button(string text, params GUILayoutOption[] options) => throw null;
        public static bool Button(GUIContent content, params GUILayoutOption[] options) => throw null;
    }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class DisallowMultipleComponent : Attribute { }
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class RequireComponent : Attribute
    {
        public RequireComponent(Type requiredComponent) { }
        public RequireComponent(Type requiredComponent, Type requiredComponent2) { }
    }
    public sealed class SerializeField : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public sealed class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();
    public class UnityEvent
    {
        public void AddListener(UnityAction call) { }
        public void Invoke() { }
    }
    public delegate void UnityAction<T0>(T0 arg0);
    public class UnityEvent<T0>
    {
        public void AddListener(UnityAction<T0> call) { }
        public void Invoke(T0 arg0) { }
    }
    public class UnityEvent<T0, T1> { public void Invoke(T0 arg0, T1 arg1) { } }
}

namespace Unity.Collections
{
    public enum Allocator { Persistent }
    public struct NativeArray<T> : IDisposable where T : struct
    {
        public NativeArray(int length, Allocator allocator) { }
        public int Length => throw null;
        public T this[int index] { get => throw null; set { } }
        public void Dispose() { }
    }
}

namespace Unity.Jobs
{
    public struct JobHandle { public void Complete() { } }
}

namespace UnityEngine.LowLevel
{
    public struct PlayerLoopSystem
    {
        public delegate void UpdateFunction();
        public Type type;
        public PlayerLoopSystem[] subSystemList;
        public UpdateFunction updateDelegate;
    }
    public class PlayerLoop
    {
        public static PlayerLoopSystem GetCurrentPlayerLoop() => throw null;
        public static void SetPlayerLoop(PlayerLoopSystem loop) { }
    }
}

namespace UnityEngine.PlayerLoop
{
    public struct PreLateUpdate { }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        public string name { get; set; }
        public bool isLoaded => throw null;
        public static bool operator ==(Scene lhs, Scene rhs) => throw null;
        public static bool operator !=(Scene lhs, Scene rhs) => throw null;
        public override bool Equals(object other) => throw null;
        public override int GetHashCode() => throw null;
    }
    public enum LocalPhysicsMode { None, Physics2D, Physics3D }
    public struct CreateSceneParameters { public CreateSceneParameters(LocalPhysicsMode physicsMode) { } }
    public class SceneManager
    {
        public static Scene GetActiveScene() => throw null;
        public static Scene CreateScene(string sceneName, CreateSceneParameters parameters) => throw null;
        public static void MoveGameObjectToScene(GameObject go, Scene scene) { }
        public static object UnloadSceneAsync(Scene scene) => throw null;
    }
}
