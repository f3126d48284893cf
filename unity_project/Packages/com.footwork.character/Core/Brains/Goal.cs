using System.Collections.Generic;
using System.Linq;

namespace Footwork.Core
{
    public enum GoalKind { Position, Number, Choice, Direction, Button }

    /// <summary>Something that a game can tell a brain, as the brain declares it.</summary>
    public sealed class Goal
    {
        public readonly string Name, Description;
        public readonly GoalKind Kind;
        public readonly double Low, High, Default;
        public readonly IReadOnlyList<string> Choices;
        internal readonly int Offset;

        internal int Size => Kind == GoalKind.Position || Kind == GoalKind.Direction ? 3 : 1;

        internal Goal(Json goal, int offset)
        {
            (Name, Description, Offset) = (goal["name"].Text, goal["description"].Text, offset);
            Kind = goal["kind"].Text switch
            {
                "position" => GoalKind.Position,
                "number" => GoalKind.Number,
                "choice" => GoalKind.Choice,
                "direction" => GoalKind.Direction,
                "button" => GoalKind.Button,
                string other =>
                    throw goal["kind"].Wrong($"is '{other}', which this package cannot supply. Update the package"),
            };
            Low = goal["low"].IsNull ? double.NegativeInfinity : goal["low"].Number;
            High = goal["high"].IsNull ? double.PositiveInfinity : goal["high"].Number;
            Default = goal["default"].IsNull ? 0 : goal["default"].Number;
            Choices = goal["choices"].Items.Select(choice => choice.Text).ToArray();
        }
    }
}
