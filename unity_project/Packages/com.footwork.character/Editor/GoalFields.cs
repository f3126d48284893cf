using System.Linq;
using Footwork.Core;
using UnityEditor;
using UnityEngine;

namespace Footwork.Editor
{
    /// <summary>A field for each of a brain's goals: its starting value, or in Play its present one.</summary>
    static class GoalFields
    {
        public static void Draw(FootworkCharacter character, BrainCard card)
        {
            bool live = character.InPhysics;
            EditorGUILayout.LabelField(live ? "Goals" : "Starting Goals", EditorStyles.boldLabel);
            if (card.Goals.Count == 0) EditorGUILayout.HelpBox("This brain takes no goals.", MessageType.None);
            foreach (Goal goal in live ? character.Goals : card.Goals)
            {
                var label = new GUIContent($"\"{goal.Name}\" ({goal.Kind})", goal.Description);
                if (goal.Kind == GoalKind.Button)
                {
                    using (new EditorGUI.DisabledScope(!live))
                        if (GUILayout.Button(label)) character.Press(goal.Name);
                    continue;
                }
                GoalSetting shown = Shown(character, goal, live);
                EditorGUI.BeginChangeCheck();
                Edit(shown, goal, label);
                if (!EditorGUI.EndChangeCheck() || !float.IsFinite(shown.number + shown.vector.magnitude)) continue;
                if (live) shown.ApplyTo(character.Simulated.Goals, goal);
                else Store(character, goal, shown);
            }
            if (live || character.startingGoals.Count == 0 || !GUILayout.Button("Reset Goals")) return;
            Store(character, null, null);
        }

        /// <summary>A copy, so that Undo sees the stored one as it was.</summary>
        static GoalSetting Shown(FootworkCharacter character, Goal goal, bool live)
        {
            Vector3 unset = goal.Kind == GoalKind.Position ? character.transform.position : Vector3.zero;
            GoalSetting stored = character.startingGoals.Find(setting => setting.IsFor(goal));
            GoalValues values = live ? character.Simulated.Goals : null;
            return new GoalSetting
            {
                name = goal.Name,
                kind = goal.Kind,
                vector = (live ? values.VectorOf(goal)?.ToUnity() : stored?.vector) ?? unset,
                number = (float)(live ? values.NumberOf(goal) : stored?.number ?? goal.Default),
            };
        }

        static void Edit(GoalSetting shown, Goal goal, GUIContent label)
        {
            if (goal.Kind == GoalKind.Choice)
                shown.number = EditorGUILayout.Popup(label, (int)shown.number, goal.Choices.ToArray());
            else if (goal.Kind != GoalKind.Number)
                shown.vector = EditorGUILayout.Vector3Field(label, shown.vector);
            else if (double.IsFinite(goal.High - goal.Low))
                shown.number = EditorGUILayout.Slider(label, shown.number, (float)goal.Low, (float)goal.High);
            else
                shown.number = EditorGUILayout.FloatField(label, shown.number);
        }

        /// <summary>With no goal, it forgets them all.</summary>
        static void Store(FootworkCharacter character, Goal goal, GoalSetting setting)
        {
            Undo.RecordObject(character, "Change Goals");
            character.startingGoals.RemoveAll(stored => goal == null || stored.IsFor(goal));
            if (goal != null) character.startingGoals.Add(setting);
            PrefabUtility.RecordPrefabInstancePropertyModifications(character);
        }
    }
}
