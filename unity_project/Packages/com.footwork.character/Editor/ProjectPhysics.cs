using System.Collections.Generic;
using Footwork.Core;
using UnityEditor;
using UnityEngine;

namespace Footwork.Editor
{
    /// <summary>The project-wide settings that a package cannot carry. None changes without a yes.</summary>
    static class ProjectPhysics
    {
        const string PhysicsAsset = "ProjectSettings/DynamicsManager.asset";
        const string TimeAsset = "ProjectSettings/TimeManager.asset";
        const string SolverProperty = "m_SolverType";
        // For a project that has no brain yet.
        const float EarthGravityMS2 = 9.81f;

        [MenuItem("Footwork/Check Physics Settings", priority = 21)]
        static void CheckFromMenu()
        {
            string folder = BrainLibrary.Find();
            RagdollPlan plan = folder == null ? null : BrainLibrary.Card(folder)?.Plan;
            if (Problems(plan).Count > 0) Offer(plan);
            else EditorUtility.DisplayDialog("Footwork", $"The physics settings suit {folder ?? "training"}.", "OK");
        }

        [MenuItem("Footwork/Check Physics Settings", true)]
        static bool IsEditing() => !EditorApplication.isPlayingOrWillChangePlaymode;

        /// <param name="plan">Null leaves out the time step, which a training field does not use.</param>
        public static List<string> Problems(RagdollPlan plan)
        {
            Vec3 gravity = Physics.gravity.ToCore();
            List<string> problems = plan == null
                ? new List<string>()
                : SolverSettings.Problems(plan, Time.fixedDeltaTime, gravity);
            if (plan == null && SolverSettings.GravityProblem(EarthGravityMS2, gravity) is string problem)
                problems.Add(problem);
            int solverType = new SerializedObject(Load(PhysicsAsset)).FindProperty(SolverProperty).intValue;
            if (solverType != SolverSettings.SolverType)
                problems.Add("Solver Type is Projected Gauss Seidel, but characters need Temporal Gauss Seidel.");
            if (!Physics.improvedPatchFriction)
                problems.Add("Improved Patch Friction is off, so a flat foot grips up to twice as hard as it should.");
            if (Physics.bounceThreshold > SolverSettings.BounceThresholdMS * 1.01f)
                problems.Add(
                    $"Bounce Threshold is {Physics.bounceThreshold}, but a ball needs {SolverSettings.BounceThresholdMS}.");
            return problems;
        }

        /// <summary>Lists what differs, and changes it if the user agrees.</summary>
        public static void Offer(RagdollPlan plan)
        {
            List<string> problems = Problems(plan);
            string question =
                $"{string.Join("\n\n", problems)}\n\nChange these? They apply to all physics in this project.";
            if (problems.Count == 0 || !EditorUtility.DisplayDialog("Footwork", question, "Change", "Leave Them"))
                return;

            if (plan != null) Time.fixedDeltaTime = 1f / plan.PhysicsHz;
            Physics.gravity = Vector3.down * (plan == null ? EarthGravityMS2 : (float)plan.GravityMS2);
            Physics.bounceThreshold = Mathf.Min(Physics.bounceThreshold, SolverSettings.BounceThresholdMS);
            Physics.improvedPatchFriction = true;
            // The solver type has no setter.
            var settings = new SerializedObject(Load(PhysicsAsset));
            settings.FindProperty(SolverProperty).intValue = SolverSettings.SolverType;
            settings.ApplyModifiedProperties();
            EditorUtility.SetDirty(Load(PhysicsAsset));
            EditorUtility.SetDirty(Load(TimeAsset));
            AssetDatabase.SaveAssets();
        }

        static Object Load(string path) => AssetDatabase.LoadAllAssetsAtPath(path)[0];
    }
}
