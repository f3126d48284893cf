using System.Collections.Generic;
using System.Linq;
using Footwork.Core;
using UnityEditor;
using UnityEngine;

namespace Footwork.Editor
{
    /// <summary>Shows a brain's goals, and anything that would keep it from walking.</summary>
    [CustomEditor(typeof(FootworkCharacter))]
    sealed class CharacterInspector : UnityEditor.Editor
    {
        TextAsset parsed;
        BrainCard card;
        string refusal;

        public override void OnInspectorGUI()
        {
            DrawDefaultInspector();
            TextAsset description = ((FootworkCharacter)target).description;
            if (description == null) return;
            if (description != parsed)
            {
                (parsed, card) = (description, null);
                try { card = new BrainCard(description.text); }
                catch (FootworkException error) { refusal = error.Message; }
            }
            if (card == null)
            {
                EditorGUILayout.HelpBox(refusal, MessageType.Error);
                return;
            }
            IEnumerable<string> goals = card.Goals.Select(goal => $"\"{goal.Name}\" ({goal.Kind}): {goal.Description}");
            EditorGUILayout.HelpBox(
                string.Join("\n", goals.DefaultIfEmpty("This brain takes no goals.")), MessageType.None);
            List<string> problems = ProjectPhysics.Problems(card.Plan);
            if (problems.Count == 0) return;
            EditorGUILayout.HelpBox(string.Join("\n", problems), MessageType.Warning);
            if (!EditorApplication.isPlayingOrWillChangePlaymode && GUILayout.Button("Change Physics Settings..."))
                EditorApplication.delayCall += () => ProjectPhysics.Offer(card.Plan);
        }
    }
}
