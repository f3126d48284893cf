// Signatures only, of the parts of Unity 6's editor API that the package uses. Nothing here runs.
using System;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    [AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
    public sealed class MenuItem : Attribute
    {
        public int priority;
        public MenuItem(string itemName) { }
        public MenuItem(string itemName, bool isValidateFunction) { }
    }
    public class InitializeOnLoadMethodAttribute : Attribute { }
    public class CustomEditor : Attribute { public CustomEditor(Type inspectedType) { } }
    public class Editor : UnityEngine.ScriptableObject
    {
        public Object target { get; set; }
        public bool DrawDefaultInspector() => throw null;
        public virtual void OnInspectorGUI() { }
        public virtual bool RequiresConstantRepaint() => throw null;
    }
    public enum MessageType { None, Info, Warning, Error }
    public sealed class EditorStyles { public static GUIStyle boldLabel => throw null; }
    public sealed class EditorGUI
    {
        public struct DisabledScope : IDisposable
        {
            public DisabledScope(bool disabled) { }
            public void Dispose() { }
        }
        public static void BeginChangeCheck() { }
        public static bool EndChangeCheck() => throw null;
    }
    public sealed class EditorGUILayout
    {
        public static void HelpBox(string message, MessageType type) { }
        public static void LabelField(string label, GUIStyle style) { }
        public static void LabelField(string label, string label2) { }
        public static int Popup(GUIContent label, int selectedIndex, string[] displayedOptions) => throw null;
        public static Vector3 Vector3Field(GUIContent label, Vector3 value) => throw null;
        public static float Slider(GUIContent label, float value, float leftValue, float rightValue) => throw null;
        public static float FloatField(GUIContent label, float value) => throw null;
    }
    public class Undo { public static void RecordObject(Object objectToUndo, string name) { } }
    public sealed class PrefabUtility
    {
        public static void RecordPrefabInstancePropertyModifications(Object targetObject) { }
    }
    public sealed class Selection
    {
        public static Object activeObject { get; set; }
        public static Object[] objects { get; set; }
        public static UnityEngine.GameObject[] gameObjects => throw null;
    }
    public sealed class EditorApplication
    {
        public delegate void CallbackFunction();
        public static CallbackFunction delayCall;
        public static bool isPlayingOrWillChangePlaymode => throw null;
        public static void EnterPlaymode() { }
        public static void ExitPlaymode() { }
    }
    public class EditorUtility
    {
        public static bool DisplayDialog(string title, string message, string ok) => throw null;
        public static bool DisplayDialog(string title, string message, string ok, string cancel) => throw null;
        public static string OpenFolderPanel(string title, string folder, string defaultName) => throw null;
        public static void SetDirty(Object target) { }
    }
    public sealed class AssetDatabase
    {
        public static string GetAssetPath(Object assetObject) => throw null;
        public static string GenerateUniqueAssetPath(string path) => throw null;
        public static T LoadAssetAtPath<T>(string assetPath) where T : Object => throw null;
        public static Object[] LoadAllAssetsAtPath(string assetPath) => throw null;
        public static void CreateAsset(Object asset, string path) { }
        public static void Refresh() { }
        public static void SaveAssets() { }
    }
    public class SerializedProperty { public int intValue { get; set; } }
    public class SerializedObject
    {
        public SerializedObject(Object obj) { }
        public SerializedProperty FindProperty(string propertyPath) => throw null;
        public bool ApplyModifiedProperties() => throw null;
    }
}

namespace UnityEditor.PackageManager
{
    public static class Client { public static object Add(string identifier) => throw null; }
}

namespace UnityEditor.SceneManagement
{
    public enum NewSceneSetup { EmptyScene, DefaultGameObjects }
    public enum NewSceneMode { Single }
    public sealed class EditorSceneManager
    {
        public static bool SaveCurrentModifiedScenesIfUserWantsTo() => throw null;
        public static Scene NewScene(NewSceneSetup setup, NewSceneMode mode) => throw null;
        public static bool SaveScene(Scene scene, string dstScenePath) => throw null;
    }
}
