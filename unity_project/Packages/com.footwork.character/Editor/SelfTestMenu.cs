using System.Collections.Generic;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;

namespace Footwork.Editor
{
    /// <summary>Plays an empty scene that holds the self-test, and shows its report.</summary>
    static class SelfTestMenu
    {
        const string Menu = "Footwork/Self-Test";
        const string Recorded = "Packages/com.footwork.character/Editor/self-test.json";

        [MenuItem(Menu, priority = 20)]
        static void Run()
        {
            string folder = BrainLibrary.FindOrImport();
            if (folder == null || !EditorSceneManager.SaveCurrentModifiedScenesIfUserWantsTo()) return;
            ProjectPhysics.Offer(BrainLibrary.Card(folder).Plan);
            EditorSceneManager.NewScene(NewSceneSetup.EmptyScene, NewSceneMode.Single);
            var runner = new GameObject("Footwork Self-Test").AddComponent<SelfTestRunner>();
            (runner.brain, runner.description) = (BrainLibrary.Brain(folder), BrainLibrary.Description(folder));
            runner.recorded = AssetDatabase.LoadAssetAtPath<TextAsset>(Recorded);
            EditorApplication.EnterPlaymode();
        }

        [MenuItem(Menu, true)]
        static bool IsEditing() => !EditorApplication.isPlayingOrWillChangePlaymode;

        // Entering Play mode reloads all scripts, so the menu item itself cannot wait for the result.
        [InitializeOnLoadMethod]
        static void Listen() => SelfTestRunner.Finished += (passed, report) => EditorApplication.delayCall += () =>
        {
            List<string> settings = ProjectPhysics.Problems(null);
            if (!passed && settings.Count > 0) report += $"\n\n{string.Join("\n", settings)}";
            EditorApplication.ExitPlaymode();
            EditorUtility.DisplayDialog(
                passed ? "Footwork's self-test passed" : "Footwork's self-test failed", report, "OK");
        };
    }
}
