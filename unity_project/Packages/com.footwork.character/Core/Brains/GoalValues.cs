using System;
using System.Collections.Generic;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>What the game has asked of one character.</summary>
    public sealed class GoalValues
    {
        internal readonly Dictionary<Goal, Vec3> Positions = new Dictionary<Goal, Vec3>();
        readonly Dictionary<Goal, double> numbers = new Dictionary<Goal, double>();
        readonly Goal[] declared;

        public GoalValues(BrainCard card) => declared = card.Goals.ToArray();

        public void Set(string name, Vec3 worldPosition)
        {
            RequireFinite(name, worldPosition.Length);
            Positions[Find(name, GoalKind.Position)] = worldPosition;
        }

        /// <summary>Brought into the goal's range.</summary>
        public void Set(string name, double number)
        {
            RequireFinite(name, number);
            Goal goal = Find(name, GoalKind.Number);
            numbers[goal] = Math.Clamp(number, goal.Low, goal.High);
        }

        public void Set(string name, string choice)
        {
            Goal goal = Find(name, GoalKind.Choice);
            int index = goal.Choices.ToList().IndexOf(choice);
            if (index < 0)
                throw new FootworkException(
                    $"The goal '{name}' has no choice '{choice}'. It has: {string.Join(", ", goal.Choices)}.");
            numbers[goal] = index;
        }

        /// <summary>A position that was never set is `origin` itself, so the character stays put.</summary>
        internal void Write(Vec3 origin, float[] input)
        {
            foreach (Goal goal in declared)
            {
                if (goal.Kind == GoalKind.Position)
                    Axes.WriteVector(
                        Positions.TryGetValue(goal, out Vec3 at) ? at - origin : default, input.AsSpan(goal.Offset));
                else
                    input[goal.Offset] = (float)(numbers.TryGetValue(goal, out double number) ? number : goal.Default);
            }
        }

        Goal Find(string name, GoalKind kind)
        {
            foreach (Goal goal in declared)
                if (goal.Name == name && goal.Kind == kind) return goal;
            string known = declared.Length == 0
                ? "none"
                : string.Join(", ", declared.Select(goal => $"{goal.Name} ({goal.Kind})"));
            throw new FootworkException($"This brain has no {kind} goal named '{name}'. Its goals: {known}.");
        }

        static void RequireFinite(string name, double value)
        {
            if (!double.IsFinite(value)) throw new FootworkException($"The goal '{name}' was given NaN or infinity.");
        }
    }
}
