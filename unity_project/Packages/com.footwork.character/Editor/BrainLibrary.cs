using System.IO;
using System.Linq;
using Footwork.Core;
using Unity.InferenceEngine;
using UnityEditor;
using UnityEngine;

namespace Footwork.Editor
{
    /// <summary>The brains in a project, where `footwork export --unity` puts them.</summary>
    static class BrainLibrary
    {
        const string Folder = "Assets/Footwork/Brains", BrainFile = "brain.onnx", CardFile = "character.json";
        const string Flip = Folder + "/backflip";
        // Beside the project that comes with Footwork's source.
        const string ShippedWalk = "../exports/walk", ShippedFlip = "../exports/backflip";

        [MenuItem("Footwork/Import Brain...", priority = 40)]
        static void ImportFromMenu() => AskForFolder();

        /// <summary>The selected brain, else the walk, else any. Null if the project has none.</summary>
        public static string Find()
        {
            string selected = Selection.activeObject == null ? "" : AssetDatabase.GetAssetPath(Selection.activeObject);
            string[] all = Directory.Exists(Folder)
                ? Directory.GetDirectories(Folder).OrderBy(name => name).ToArray()
                : new string[0];
            return new[] { selected, selected == "" ? "" : Path.GetDirectoryName(selected), $"{Folder}/walk" }
                .Concat(all).FirstOrDefault(HoldsBrain)?.Replace('\\', '/');
        }

        /// <summary>The sample's second brain. Null if the project lacks it, or cannot run it.</summary>
        public static string FindFlip() => HoldsBrain(Flip) && Brain(Flip) != null && Card(Flip) != null ? Flip : null;

        /// <summary>Offers to import a brain if there is none. Null if the user declines or it is unusable.</summary>
        public static string FindOrImport()
        {
            string folder = Find() ?? OfferImport();
            if (folder == null) return null;
            AssetDatabase.Refresh();
            if (Card(folder) == null) return null;
            if (Brain(folder) != null) return folder;
            Tell($"Unity could not import {folder}/{BrainFile}. The Console says why.");
            return null;
        }

        public static ModelAsset Brain(string folder) =>
            AssetDatabase.LoadAssetAtPath<ModelAsset>($"{folder}/{BrainFile}");

        public static TextAsset Description(string folder) =>
            AssetDatabase.LoadAssetAtPath<TextAsset>($"{folder}/{CardFile}");

        /// <summary>Null, after saying why, if the package cannot run that brain.</summary>
        public static BrainCard Card(string folder)
        {
            try
            {
                return new BrainCard(File.ReadAllText($"{folder}/{CardFile}"));
            }
            catch (FootworkException error)
            {
                Tell($"{folder}: {error.Message}");
                return null;
            }
        }

        static string OfferImport()
        {
            if (HoldsBrain(ShippedWalk))
            {
                string[] shipped = new[] { ShippedWalk, ShippedFlip }.Where(HoldsBrain).ToArray();
                string question = $"This project has no brain. Copy {string.Join(" and ", shipped)} into {Folder}?";
                if (!EditorUtility.DisplayDialog("Footwork", question, "Copy", "Cancel")) return null;
                foreach (string source in shipped) Import(source);
                return Find();
            }
            string advice =
                $"This project has no brain. Choose a folder with {BrainFile} and {CardFile}, such as " +
                "exports/walk in Footwork's source. Or install Footwork and run:\n\n" +
                $"footwork export --unity \"{Path.GetFullPath(".")}\"";
            return EditorUtility.DisplayDialog("Footwork", advice, "Choose a Folder", "Cancel") ? AskForFolder() : null;
        }

        static string AskForFolder()
        {
            string source = EditorUtility.OpenFolderPanel($"A folder with {BrainFile} and {CardFile}", "", "");
            if (HoldsBrain(source)) return Import(source);
            if (!string.IsNullOrEmpty(source)) Tell($"{source} must hold both {BrainFile} and {CardFile}.");
            return null;
        }

        static string Import(string source)
        {
            string folder = $"{Folder}/{new DirectoryInfo(source).Name}";
            if (Path.GetFullPath(source) == Path.GetFullPath(folder)) return folder;
            if (HoldsBrain(folder)
                && !EditorUtility.DisplayDialog("Footwork", $"Replace the brain in {folder}?", "Replace", "Cancel"))
                return null;
            Directory.CreateDirectory(folder);
            foreach (string file in new[] { BrainFile, CardFile })
                File.Copy($"{source}/{file}", $"{folder}/{file}", true);
            AssetDatabase.Refresh();
            return folder;
        }

        static bool HoldsBrain(string folder) =>
            !string.IsNullOrEmpty(folder) && File.Exists($"{folder}/{BrainFile}")
                && File.Exists($"{folder}/{CardFile}");

        static void Tell(string message) => EditorUtility.DisplayDialog("Footwork", message, "OK");
    }
}
