using System.Collections.Generic;
using System.IO;
using Footwork.Core;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Footwork.Editor
{
    /// <summary>What the sample scenes are made of. Materials are tints of the render pipeline's own.</summary>
    static class SceneParts
    {
        const string Folder = "Assets/Footwork/Samples";
        const float GroundWidthM = 400;

        public static bool Begin(Vector3 cameraPosition)
        {
            if (!EditorSceneManager.SaveCurrentModifiedScenesIfUserWantsTo()) return false;
            EditorSceneManager.NewScene(NewSceneSetup.DefaultGameObjects, NewSceneMode.Single);
            Directory.CreateDirectory(Folder);
            AssetDatabase.Refresh();
            Camera.main.transform.position = cameraPosition;
            Camera.main.transform.LookAt(Vector3.up);
            return true;
        }

        // Never over an earlier sample, which the user may have built on.
        public static void Save(string name) =>
            EditorSceneManager.SaveScene(
                SceneManager.GetActiveScene(), AssetDatabase.GenerateUniqueAssetPath($"{Folder}/{name}.unity"));

        public static GameObject AddCharacter(string name, string brainFolder, Material look)
        {
            var character = new GameObject(name).AddComponent<FootworkCharacter>();
            (character.brain, character.description) =
                (BrainLibrary.Brain(brainFolder), BrainLibrary.Description(brainFolder));
            character.shapeMaterial = look;
            return character.gameObject;
        }

        public static GameObject AddGround() =>
            AddPrimitive(PrimitiveType.Cube, "Ground", Vector3.down * 0.5f, new Vector3(GroundWidthM, 1, GroundWidthM),
                new Color(0.5f, 0.5f, 0.5f));

        /// <summary>Gives the first.</summary>
        public static GameObject AddBlocks(IEnumerable<Block> blocks, RagdollPlan plan, Color colour)
        {
            GameObject first = null;
            foreach (Block block in blocks)
            {
                GameObject made =
                    AddPrimitive(PrimitiveType.Cube, block.Name, block.Centre.ToUnity(), block.Size.ToUnity(), colour);
                made.transform.rotation = block.Rotation.ToUnity();
                SetGrip(made, plan);
                first ??= made;
            }
            return first;
        }

        public static void SetGrip(GameObject ground, RagdollPlan plan) =>
            ground.GetComponent<Collider>().sharedMaterial = Keep(
                World.Surface((float)plan.GroundFriction, PhysicsMaterialCombine.Average), "Ground Friction.asset");

        public static void AddBall(Vector3 position) =>
            AddPrimitive(PrimitiveType.Sphere, "Ball", position, Vector3.one * 0.24f, new Color(0.9f, 0.4f, 0.1f))
                .AddComponent<FootworkBall>();

        public static Transform AddMarker(float widthM)
        {
            GameObject marker = AddPrimitive(
                PrimitiveType.Sphere, "Goal", Vector3.zero, Vector3.one * widthM, new Color(0.2f, 0.7f, 0.3f));
            Object.DestroyImmediate(marker.GetComponent<Collider>());
            return marker.transform;
        }

        public static FollowCamera Follow(GameObject character)
        {
            var follower = Camera.main.gameObject.AddComponent<FollowCamera>();
            follower.target = character.transform;
            return follower;
        }

        public static GameObject AddPrimitive(
            PrimitiveType type, string name, Vector3 position, Vector3 scale, Color colour)
        {
            GameObject made = GameObject.CreatePrimitive(type);
            (made.name, made.transform.position, made.transform.localScale) = (name, position, scale);
            made.GetComponent<Renderer>().sharedMaterial = Tinted(made, name, colour);
            return made;
        }

        public static Material CharacterLook(GameObject like) =>
            Tinted(like, "Character", new Color(0.2f, 0.45f, 0.85f));

        public static Material Tinted(GameObject like, string name, Color colour) =>
            Keep(new Material(like.GetComponent<Renderer>().sharedMaterial) { color = colour }, $"{name}.mat");

        /// <summary>Saves an asset, unless an earlier sample did.</summary>
        static T Keep<T>(T asset, string fileName) where T : Object
        {
            string path = $"{Folder}/{fileName}";
            if (!File.Exists(path)) AssetDatabase.CreateAsset(asset, path);
            return AssetDatabase.LoadAssetAtPath<T>(path);
        }
    }
}
