using System;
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
        // Beside the project that comes with Footwork's source.
        const string Shipped = "../exports";
        static readonly string[] SampleBrains = { "hero", "walk", "backflip", "terrain_mixed", "throw" };

        [MenuItem("Footwork/Import Brain...", priority = 40)]
        static void ImportFromMenu() => AskForFolder();

        /// <summary>The selected brain, else the walk, else any. Null if the project has none.</summary>
        public static string Find()
        {
            string[] all = Directory.Exists(Folder)
                ? Directory.GetDirectories(Folder).OrderBy(name => name).ToArray()
                : new string[0];
            return new[] { Selected(), $"{Folder}/walk" }.Concat(all).FirstOrDefault(HoldsBrain)?.Replace('\\', '/');
        }

        /// <summary>Null if the project lacks that brain, or cannot run it.</summary>
        public static string FindNamed(string name) =>
            $"{Folder}/{name}" is var folder && HoldsBrain(folder) && Brain(folder) != null && Card(folder) != null
                ? folder
                : null;

        /// <summary>For a sample: the selected brain if it `suits`, else the named one, else null and why.</summary>
        public static string FindOrImport(string name, Func<BrainCard, bool> suits)
        {
            string folder = Selected();
            if (folder != null && Card(folder) is BrainCard card && suits(card)) return Usable(folder);
            folder = Usable(HoldsBrain($"{Folder}/{name}") ? $"{Folder}/{name}" : OfferImport(name));
            if (folder == null || suits(Card(folder))) return folder;
            Tell($"{folder} does not suit this sample, which is made for exports/{name}.");
            return null;
        }

        /// <summary>Offers to import a brain if there is none. Null if the user declines or it is unusable.</summary>
        public static string FindOrImport() => Usable(Find() ?? OfferImport("walk"));

        static string Selected()
        {
            string path = Selection.activeObject == null ? "" : AssetDatabase.GetAssetPath(Selection.activeObject);
            if (path == "") return null;
            return new[] { path, Path.GetDirectoryName(path) }.FirstOrDefault(HoldsBrain)?.Replace('\\', '/');
        }

        static string Usable(string folder)
        {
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

        static string OfferImport(string wanted)
        {
            string lack = $"This project does not have the brain '{wanted}'.";
            if (HoldsBrain($"{Shipped}/{wanted}"))
            {
                string[] names = SampleBrains.Union(new[] { wanted })
                    .Where(name => HoldsBrain($"{Shipped}/{name}") && !HoldsBrain($"{Folder}/{name}")).ToArray();
                string question = $"{lack} Copy {string.Join(", ", names)} from {Shipped} into {Folder}?";
                if (!EditorUtility.DisplayDialog("Footwork", question, "Copy", "Cancel")) return null;
                foreach (string name in names) Import($"{Shipped}/{name}");
                return $"{Folder}/{wanted}";
            }
            string advice =
                $"{lack} Choose a folder with {BrainFile} and {CardFile}, such as " +
                $"exports/{wanted} in Footwork's source. Or install Footwork and run:\n\n" +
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
