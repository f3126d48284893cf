using System;
using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>A goal's value as the Inspector sets it.</summary>
    [Serializable]
    sealed class GoalSetting
    {
        public string name;
        public GoalKind kind;
        /// <summary>A position or a direction, in the world.</summary>
        public Vector3 vector;
        /// <summary>A number, or a choice's index.</summary>
        public float number;

        public bool IsFor(Goal goal) => name == goal.Name && kind == goal.Kind;

        public void ApplyTo(GoalValues values, Goal goal)
        {
            if (kind == GoalKind.Position) values.Set(name, vector.ToCore());
            if (kind == GoalKind.Direction) values.SetDirection(name, vector.ToCore());
            if (kind == GoalKind.Number) values.Set(name, number);
            if (kind == GoalKind.Choice && number < goal.Choices.Count) values.Set(name, goal.Choices[(int)number]);
        }
    }
}
