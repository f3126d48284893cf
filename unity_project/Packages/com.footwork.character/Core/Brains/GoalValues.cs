using System;
using System.Collections.Generic;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>What the game has asked of one character.</summary>
    public sealed class GoalValues
    {
        internal readonly Dictionary<Goal, Vec3> Positions = new Dictionary<Goal, Vec3>();
        readonly Dictionary<Goal, Vec3> directions = new Dictionary<Goal, Vec3>();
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

        /// <summary>Over the ground, as a stick: 1 long or more is right over, and zero is let go.</summary>
        public void SetDirection(string name, Vec3 worldDirection)
        {
            Goal goal = Find(name, GoalKind.Direction);
            RequireFinite(goal.Name, worldDirection.Length);
            Vec3 level = worldDirection.AtHeight(0);
            directions[goal] = level / Math.Max(level.Length, 1);
        }

        /// <summary>Kept until the brain next decides, so a press between two decisions is not lost.</summary>
        public void Press(string name) => numbers[Find(name, GoalKind.Button)] = 1;

        /// <summary>A position or a direction. Null until it is set.</summary>
        public Vec3? VectorOf(Goal goal) =>
            Positions.TryGetValue(goal, out Vec3 set) || directions.TryGetValue(goal, out set) ? set : (Vec3?)null;

        /// <summary>A number, or a choice's index.</summary>
        public double NumberOf(Goal goal) => numbers.TryGetValue(goal, out double number) ? number : goal.Default;

        internal void ReleaseButtons()
        {
            foreach (Goal goal in declared)
                if (goal.Kind == GoalKind.Button) numbers[goal] = 0;
        }

        /// <summary>A position that was never set is `origin` itself, so the character stays put.</summary>
        internal void Write(Vec3 origin, float[] input)
        {
            foreach (Goal goal in declared)
            {
                if (goal.Kind == GoalKind.Position)
                    Axes.WriteVector((VectorOf(goal) ?? origin) - origin, input.AsSpan(goal.Offset));
                else if (goal.Kind == GoalKind.Direction)
                    Axes.WriteVector(VectorOf(goal) ?? default, input.AsSpan(goal.Offset));
                else
                    input[goal.Offset] = (float)NumberOf(goal);
            }
        }

        /// <param name="name">Null takes the first of that kind.</param>
        Goal Find(string name, GoalKind kind)
        {
            foreach (Goal goal in declared)
                if ((name == null || goal.Name == name) && goal.Kind == kind) return goal;
            string known = declared.Length == 0
                ? "none"
                : string.Join(", ", declared.Select(goal => $"{goal.Name} ({goal.Kind})"));
            string named = name == null ? "" : $" named '{name}'";
            throw new FootworkException($"This brain has no {kind} goal{named}. Its goals: {known}.");
        }

        static void RequireFinite(string name, double value)
        {
            if (!double.IsFinite(value)) throw new FootworkException($"The goal '{name}' was given NaN or infinity.");
        }
    }
}
