using System.Linq;
using Footwork.Core;
using UnityEditor;
using UnityEngine;
using static Footwork.Editor.SceneParts;

namespace Footwork.Editor
{
    /// <summary>Builds the samples from code, so that they suit any render pipeline.</summary>
    static class SampleScenes
    {
        const string HeroMenu = "Footwork/Build Hero Scene", WalkerMenu = "Footwork/Build Walker Scene";
        const string TerrainMenu = "Footwork/Build Terrain Scene", ThrowMenu = "Footwork/Build Throw Scene";
        const string CourtMenu = "Footwork/Build Basketball Scene", FieldMenu = "Footwork/Build Training Scene";
        // As the hero met them in training.
        const float CrateM = 0.3f, CrateKg = 3;
        static readonly Color Earth = new Color(0.55f, 0.62f, 0.45f), Red = new Color(0.8f, 0.25f, 0.3f);

        [MenuItem(HeroMenu, priority = 0)]
        static void BuildHero()
        {
            string brain = BrainLibrary.FindOrImport("hero", card => Takes(card, GoalKind.Button));
            if (BeginFor(brain, new Vector3(0, 3, -5)) is not RagdollPlan plan) return;
            GameObject ground = AddGround();
            SetGrip(ground, plan);
            AddBlocks(SampleLevels.Hills(), plan, Earth);
            // A stack of three, two and one, and a row of others to run through.
            for (int row = 0; row < 3; row++)
                for (int i = 0; i < 3 - row; i++)
                    AddCrate(new Vector3(2.5f + (i + row / 2f) * CrateM * 1.1f, (row + 0.5f) * CrateM, 2.5f));
            for (int i = 0; i < 4; i++)
            {
                AddCrate(new Vector3(5 + 1.5f * i, CrateM / 2, i % 2 - 1));
                AddBall(new Vector3(-1.5f - 0.8f * i, 0.5f, 1.5f + i % 2));
            }
            GameObject hero = AddCharacter("Hero", brain, CharacterLook(ground));
            hero.AddComponent<PlayerControls>();
            Follow(hero);
            Save("Hero");
        }

        [MenuItem(WalkerMenu, priority = 1)]
        static void BuildWalker()
        {
            string brain = BrainLibrary.FindOrImport();
            if (BeginFor(brain, new Vector3(0, 3.5f, -5)) is not RagdollPlan plan) return;
            GameObject ground = AddGround();
            SetGrip(ground, plan);
            GameObject walker = AddCharacter("Walker", brain, CharacterLook(ground));
            walker.AddComponent<FollowTheMouse>().marker = AddMarker(0.15f);
            if (Companion("backflip", brain) is string flip)
            {
                GameObject acrobat = AddCharacter("Acrobat", flip, Tinted(ground, "Acrobat", Red));
                // Side on to the camera.
                acrobat.transform.SetPositionAndRotation(new Vector3(-2.5f, 0, 1), Quaternion.Euler(0, 90, 0));
                acrobat.AddComponent<RespawnAfterFall>();
            }
            AddBall(new Vector3(1.5f, 1.5f, 2));
            Save("Walker");
        }

        [MenuItem(TerrainMenu, priority = 2)]
        static void BuildTerrain()
        {
            string brain = BrainLibrary.FindOrImport(
                "terrain_mixed", card => card.Heightmap != null && Takes(card, GoalKind.Direction));
            if (BeginFor(brain, new Vector3(6, 3, 0)) is not RagdollPlan plan) return;
            GameObject ground = AddBlocks(SampleLevels.Course(), plan, Earth);
            GameObject runner = AddCharacter("Runner", brain, CharacterLook(ground));
            runner.AddComponent<RunTheCourse>().lengthM = (float)SampleLevels.CourseLengthM;
            Follow(runner).headingDegrees = -70;
            Save("Terrain");
        }

        [MenuItem(ThrowMenu, priority = 3)]
        static void BuildThrow()
        {
            string brain = BrainLibrary.FindOrImport("throw", card => card.Ball != null);
            if (BeginFor(brain, new Vector3(2, 2.5f, -5)) is not RagdollPlan plan) return;
            GameObject ground = AddGround();
            SetGrip(ground, plan);
            AddAimer("Thrower", brain, CharacterLook(ground)).GetComponent<FootworkCharacter>().ballMaterial =
                Tinted(ground, "Thrown Ball", new Color(0.93f, 0.89f, 0.36f));
            if (Companion("strike", brain) is string strike)
            {
                TargetPractice striker = AddAimer("Striker", strike, Tinted(ground, "Striker", Red));
                striker.transform.position = new Vector3(2.5f, 0, 0.5f);
                (striker.bearingDegrees, striker.distanceM, striker.heightM) =
                    (new Vector2(-57, 57), new Vector2(0.6f, 0.8f), new Vector2(0.8f, 1.25f));
            }
            Save("Throw");
        }

        [MenuItem(CourtMenu, priority = 4)]
        static void BuildBasketball()
        {
            string brain = BrainLibrary.FindOrImport("dribble", card => card.FreeBall != null);
            if (BeginFor(brain, new Vector3(0, 3, -5)) is not RagdollPlan plan) return;
            GameObject ground = AddGround();
            SetGrip(ground, plan);
            var hoop = new GameObject("Hoop").AddComponent<FootworkHoop>();
            hoop.transform.SetPositionAndRotation(new Vector3(0, 0, 6), Quaternion.Euler(0, 180, 0));
            (hoop.rimMaterial, hoop.boardMaterial) =
                (Tinted(ground, "Rim", Red), Tinted(ground, "Board", new Color(0.94f, 0.96f, 0.98f)));
            GameObject player = AddCharacter("Player", brain, CharacterLook(ground));
            player.GetComponent<FootworkCharacter>().ballMaterial = Tinted(ground, "Ball", new Color(0.9f, 0.4f, 0.1f));
            player.AddComponent<RespawnAfterFall>();
            var controls = player.AddComponent<CourtControls>();
            (controls.hoop, controls.marker) = (hoop, AddMarker(0.15f));
            controls.marker.position = new Vector3(-3, 0, 3);
            Follow(player);
            Save("Basketball");
        }

        [MenuItem(FieldMenu, priority = 5)]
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

        [MenuItem(HeroMenu, true), MenuItem(WalkerMenu, true), MenuItem(TerrainMenu, true)]
        [MenuItem(ThrowMenu, true), MenuItem(CourtMenu, true), MenuItem(FieldMenu, true)]
        static bool IsEditing() => !EditorApplication.isPlayingOrWillChangePlaymode;

        static bool Takes(BrainCard card, GoalKind kind) => card.Goals.Any(goal => goal.Kind == kind);

        /// <summary>Opens a new scene for a brain. Null if there is no brain, or the user declines.</summary>
        static RagdollPlan BeginFor(string brain, Vector3 cameraPosition)
        {
            if (brain == null || !Begin(cameraPosition)) return null;
            RagdollPlan plan = BrainLibrary.Card(brain).Plan;
            ProjectPhysics.Offer(plan);
            return plan;
        }

        /// <summary>A second brain, if the project has it. A project has one physics step, the first brain's.</summary>
        static string Companion(string name, string first) =>
            BrainLibrary.FindNamed(name) is string second && second != first
            && BrainLibrary.Card(second).Plan.PhysicsHz == BrainLibrary.Card(first).Plan.PhysicsHz
                ? second
                : null;

        static void AddCrate(Vector3 position) =>
            AddPrimitive(PrimitiveType.Cube, "Crate", position, Vector3.one * CrateM, new Color(0.75f, 0.59f, 0.39f))
                .AddComponent<Rigidbody>().mass = CrateKg;

        static TargetPractice AddAimer(string name, string brain, Material look)
        {
            GameObject aimer = AddCharacter(name, brain, look);
            aimer.AddComponent<RespawnAfterFall>();
            var practice = aimer.AddComponent<TargetPractice>();
            practice.target = AddMarker(0.25f);
            return practice;
        }
    }
}
