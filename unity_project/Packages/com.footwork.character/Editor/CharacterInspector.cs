using System.Collections.Generic;
using Footwork.Core;
using UnityEditor;
using UnityEngine;

namespace Footwork.Editor
{
    /// <summary>Shows a brain's goals, what it is doing, and anything that would keep it from walking.</summary>
    [CustomEditor(typeof(FootworkCharacter))]
    sealed class CharacterInspector : UnityEditor.Editor
    {
        TextAsset parsed;
        BrainCard card;
        string refusal;

        public override bool RequiresConstantRepaint() => target != null && ((FootworkCharacter)target).InPhysics;

        public override void OnInspectorGUI()
        {
            DrawDefaultInspector();
            var character = (FootworkCharacter)target;
            TextAsset description = character.description;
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
            GoalFields.Draw(character, card);
            if (character.InPhysics && card.Moves.Count > 0)
                EditorGUILayout.LabelField("Move", character.Move ?? (character.IsDown ? "(down)" : "(none)"));
            if (card.Heightmap != null)
                EditorGUILayout.HelpBox(
                    $"It sees Ground Layers by {card.Heightmap.Count} rays, which the Scene view draws in Play.",
                    MessageType.None);
            List<string> problems = ProjectPhysics.Problems(card.Plan);
            if (problems.Count == 0) return;
            EditorGUILayout.HelpBox(string.Join("\n", problems), MessageType.Warning);
            if (!EditorApplication.isPlayingOrWillChangePlaymode && GUILayout.Button("Change Physics Settings..."))
                EditorApplication.delayCall += () => ProjectPhysics.Offer(card.Plan);
        }
    }
}
