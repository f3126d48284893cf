using System;

namespace Footwork.Core
{
    /// <summary>A brain's ONNX graph, for one character.</summary>
    public interface INetwork
    {
        /// <summary>
        /// From `obs_0` [I] and `recurrent_in` [M], to the joint targets [D] and `recurrent_out` [M].
        /// </summary>
        (float[] Targets, float[] Memory) Run(float[] input, float[] memory);
    }

    /// <summary>Lays out a brain's input as its card declares, and carries its memory.</summary>
    public sealed class BrainLoop
    {
        readonly BrainCard card;
        readonly INetwork network;
        readonly float[] input;
        readonly double[] targets;
        float[] memory;

        public BrainLoop(BrainCard card, INetwork network)
        {
            (this.card, this.network) = (card, network);
            (input, memory, targets) =
                (new float[card.InputSize], new float[card.MemorySize], new double[card.Plan.DofCount]);
        }

        /// <summary>The way that the brain means to face, over the ground. Zero at the start.</summary>
        internal Vec3 Facing =>
            Axes.ReadVector(stackalloc double[] { memory[card.FacingOffset], memory[card.FacingOffset + 1], 0 });
        internal bool IsHolding => Remembered(card.HoldingOffset) > 0.5;
        /// <summary>Knocked down, and not yet getting up.</summary>
        internal bool IsLying => Remembered(card.DownOffset) > 0;

        /// <summary>Null in its gait, and while it lies.</summary>
        internal string Move
        {
            get
            {
                int index = (int)Math.Round(Remembered(card.MoveOffset)) - 1;
                return index < 0 || index >= card.Moves.Count || IsLying ? null : card.Moves[index];
            }
        }

        public void Restart() => Array.Clear(memory, 0, memory.Length);

        /// <summary>The joint targets [D], in the trainer's radians. The array is used again.</summary>
        /// <param name="stepS">The length of a physics step, for the ball's forces.</param>
        public double[] Decide(
            BodyState[] bodies, double groundY, GoalValues goals, Heightmap ground = null, BallSense ball = null,
            double stepS = 0)
        {
            if (card.Heightmap != null && ground == null)
                throw new FootworkException("This brain sees the ground. Run it through a Character.");
            if (card.FreeBall != null && ball == null)
                throw new FootworkException("This brain sees a ball. Run it through a Character.");
            // Brains learn on ground at height 0, and do not care where on it they are.
            Vec3 origin = bodies[0].Position.AtHeight(groundY);
            BodyState.Write(bodies, origin, input.AsSpan(card.BodiesOffset));
            goals.Write(origin, input);
            goals.ReleaseButtons();
            ground?.Write(origin, input);
            ball?.WriteState(origin, input.AsSpan(card.BallOffset));
            ball?.WriteForces(stepS, input.AsSpan(card.PalmForcesOffset, BallSense.Hands));
            var (output, nextMemory) = network.Run(input, memory);
            if (output.Length != targets.Length || nextMemory.Length != memory.Length)
                throw new FootworkException(
                    "brain.onnx and character.json are of different brains. Take both from one folder.");
            if (!Array.TrueForAll(output, target => float.IsFinite(target)))
                throw new FootworkException(
                    "The brain gave a target that is NaN or infinite. Run Footwork > Self-Test.");
            memory = nextMemory;
            output.CopyTo(targets, 0);
            return targets;
        }

        float Remembered(int offset) => offset < 0 ? 0 : memory[offset];
    }
}
