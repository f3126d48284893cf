using System.IO;
using Footwork.Core;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Footwork.Editor
{
    /// <summary>Builds the samples from code, so that they suit any render pipeline.</summary>
    static class SampleScenes
    {
        const string Folder = "Assets/Footwork/Samples";
        const string WalkerMenu = "Footwork/Build Walker Scene", FieldMenu = "Footwork/Build Training Scene";
        const float GroundWidthM = 400;

        [MenuItem(WalkerMenu, priority = 0)]
        static void BuildWalker()
        {
            string brainFolder = BrainLibrary.FindOrImport();
            if (brainFolder == null || !Begin(new Vector3(0, 3.5f, -5))) return;
            RagdollPlan plan = BrainLibrary.Card(brainFolder).Plan;
            ProjectPhysics.Offer(plan);
            GameObject ground = AddGround();
            float friction = (float)plan.GroundFriction;
            ground.GetComponent<Collider>().sharedMaterial =
                Keep(World.Surface(friction, PhysicsMaterialCombine.Average), "Ground Friction.asset");

            GameObject walker = AddCharacter("Walker", brainFolder, CharacterLook(ground));
            // A project has one physics step, and that is the walker's.
            string flip = BrainLibrary.FindFlip();
            if (flip != null && flip != brainFolder && BrainLibrary.Card(flip).Plan.PhysicsHz == plan.PhysicsHz)
            {
                GameObject acrobat =
                    AddCharacter("Acrobat", flip, Tinted(ground, "Acrobat", new Color(0.8f, 0.25f, 0.3f)));
                // Side on to the camera.
                acrobat.transform.SetPositionAndRotation(
                    new Vector3(-2.5f, 0, 1), Quat.FromRotationVector(Vec3.Up * (Mathf.Deg2Rad * 90)).ToUnity());
                acrobat.AddComponent<RespawnAfterFall>();
            }
            GameObject marker = AddPrimitive(
                PrimitiveType.Sphere, "Goal", Vector3.zero, Vector3.one * 0.15f, new Color(0.2f, 0.7f, 0.3f));
            Object.DestroyImmediate(marker.GetComponent<Collider>());
            walker.AddComponent<FollowTheMouse>().marker = marker.transform;
            var orange = new Color(0.9f, 0.4f, 0.1f);
            AddPrimitive(PrimitiveType.Sphere, "Ball", new Vector3(1.5f, 1.5f, 2), Vector3.one * 0.24f, orange)
                .AddComponent<FootworkBall>();
            Save("Walker");
        }

        [MenuItem(FieldMenu, priority = 1)]
        static void BuildTrainingField()
        {
#if FOOTWORK_ML_AGENTS
            if (!Begin(new Vector3(0, 10, -20))) return;
            ProjectPhysics.Offer(null);
            new GameObject("Training Field").AddComponent<TrainingField>().shapeMaterial = CharacterLook(AddGround());
            Save("Training");
#else
            const string question =
                "Training in Unity needs the package ML-Agents, version 4 or later. Add it? Then choose this item again.";
            if (EditorUtility.DisplayDialog("Footwork", question, "Add", "Cancel"))
                UnityEditor.PackageManager.Client.Add("com.unity.ml-agents@4.0.0");
#endif
        }

        [MenuItem(WalkerMenu, true), MenuItem(FieldMenu, true)]
        static bool IsEditing() => !EditorApplication.isPlayingOrWillChangePlaymode;

        static bool Begin(Vector3 cameraPosition)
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
        static void Save(string name) =>
            EditorSceneManager.SaveScene(
                SceneManager.GetActiveScene(), AssetDatabase.GenerateUniqueAssetPath($"{Folder}/{name}.unity"));

        static GameObject AddCharacter(string name, string brainFolder, Material look)
        {
            var character = new GameObject(name).AddComponent<FootworkCharacter>();
            (character.brain, character.description) =
                (BrainLibrary.Brain(brainFolder), BrainLibrary.Description(brainFolder));
            character.shapeMaterial = look;
            return character.gameObject;
        }

        static GameObject AddGround() =>
            AddPrimitive(PrimitiveType.Cube, "Ground", Vector3.down * 0.5f, new Vector3(GroundWidthM, 1, GroundWidthM),
                new Color(0.5f, 0.5f, 0.5f));

        static GameObject AddPrimitive(PrimitiveType type, string name, Vector3 position, Vector3 scale, Color colour)
        {
            GameObject made = GameObject.CreatePrimitive(type);
            (made.name, made.transform.position, made.transform.localScale) = (name, position, scale);
            made.GetComponent<Renderer>().sharedMaterial = Tinted(made, name, colour);
            return made;
        }

        static Material CharacterLook(GameObject like) => Tinted(like, "Character", new Color(0.2f, 0.45f, 0.85f));

        static Material Tinted(GameObject like, string name, Color colour) =>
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
