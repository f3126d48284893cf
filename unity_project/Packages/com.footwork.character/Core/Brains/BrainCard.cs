using System.Collections.Generic;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>A brain's character.json. Whatever this package cannot supply is refused by name.</summary>
    public sealed class BrainCard
    {
        const int FormatVersion = 4;

        public readonly RagdollPlan Plan;
        public readonly IReadOnlyList<Goal> Goals;
        public readonly int InputSize, MemorySize;
        /// <summary>What it can break into, such as a jump. Most brains have none.</summary>
        public readonly IReadOnlyList<string> Moves;
        /// <summary>Null if the brain does not see the ground.</summary>
        public readonly HeightmapPlan Heightmap;
        /// <summary>Null if it holds none.</summary>
        public readonly BallPlan Ball;
        /// <summary>The ball that it sees and plays with. Null if there is none.</summary>
        public readonly FreeBallPlan FreeBall;
        // Within the input, or -1.
        internal readonly int BodiesOffset = -1, BallOffset = -1, PalmForcesOffset = -1;
        // Within the memory, or -1.
        internal readonly int FacingOffset, MoveOffset, DownOffset, HoldingOffset;
        /// <summary>Its position goal is something to hit, not somewhere to go.</summary>
        internal readonly bool Aims;
        internal readonly bool[] MayTouchGround;
        readonly Json start;
        // From the ground beneath the start's root, and as that root faces.
        readonly BodyState startBall;

        public BrainCard(string text)
        {
            Json card = Json.Parse(text, "character.json");
            RagdollPlan.RequireVersion(card["format_version"], FormatVersion);
            Plan = new RagdollPlan(card);
            start = card["start"];
            MayTouchGround = new bool[Plan.Links.Length];
            foreach (Json name in card["may_touch_ground"].Items) MayTouchGround[Plan.IndexOf(name)] = true;

            if (!Spans(card["body_state"]).SequenceEqual(BodyState.Fields))
                throw card["body_state"].Wrong("is a layout that this package does not write. Update the package");
            var joints =
                Plan.Links.Where(link => link.DofCount > 0).Select(link => (link.Name, link.FirstDof, link.DofCount));
            if (!Spans(card["targets"]).SequenceEqual(joints))
                throw card["targets"].Wrong("does not match the character's joints. Export the brain again");
            MemorySize = Spans(card["memory"]).Sum(span => span.Size);
            InputSize = Spans(card["inputs"]).Sum(span => span.Size);

            int Remembered(string name, int size, bool needed = false)
            {
                foreach (var span in Spans(card["memory"]))
                    if (span.Name == name && span.Size == size && span.Offset >= 0 && span.Offset + size <= MemorySize)
                        return span.Offset;
                return needed ? throw card["memory"].Wrong($"has no '{name}'. Export the brain again") : -1;
            }
            bool Declares(string key) => card.Has(key) && !card[key].IsNull;
            Moves = Declares("moves") ? card["moves"].Items.Select(move => move.Text).ToArray() : new string[0];
            Ball = Declares("ball") ? new BallPlan(card["ball"], Plan) : null;
            FreeBall = Declares("free_ball") ? FreeBallPlan.Read(card["free_ball"]) : null;
            if (FreeBall != null)
            {
                BodyState root = BodyState.Read(start["root"].Numbers(BodyState.Size), default);
                startBall = BodyState.Read(start["ball"].Numbers(BodyState.Size), default)
                    .MovedBy(Beneath(root, 0).Inverse);
            }
            FacingOffset = Remembered("facing", 2, Declares("heightmap"));
            HoldingOffset = Remembered("holding", 1, Ball != null);
            (MoveOffset, DownOffset) = (Remembered("move", 1), Remembered("down_s", 1));
            Aims = Ball != null || FreeBall != null || Remembered("height_m", 1) >= 0;

            var goals = new List<Goal>();
            foreach (var (name, offset, size) in Spans(card["inputs"]))
            {
                int wanted;
                if (name == "bodies")
                {
                    (BodiesOffset, wanted) = (offset, Plan.Links.Length * BodyState.Size);
                }
                else if (name == "heightmap")
                {
                    Heightmap = new HeightmapPlan(card["heightmap"], offset);
                    wanted = Heightmap.Count;
                }
                else if (name == "ball" && FreeBall != null)
                {
                    (BallOffset, wanted) = (offset, BodyState.Size);
                }
                else if (name == "palm_forces" && FreeBall != null)
                {
                    (PalmForcesOffset, wanted) = (offset, BallSense.Hands);
                }
                else if (card["goals"].Items.FirstOrDefault(goal => goal["name"].Text == name) is Json declared)
                {
                    goals.Add(new Goal(declared, offset));
                    wanted = goals.Last().Size;
                }
                else
                {
                    throw new FootworkException(
                        $"This brain needs the input '{name}', which this package cannot supply. Update the package.");
                }
                if (size != wanted || offset < 0 || offset + size > InputSize)
                    throw card["inputs"].Wrong(
                        $"gives '{name}' {size} numbers from {offset}, but it takes {wanted} of {InputSize}");
            }
            if (BodiesOffset < 0) throw card["inputs"].Wrong("has no 'bodies'");
            if (FreeBall != null && (BallOffset < 0 || PalmForcesOffset < 0))
                throw card["inputs"].Wrong("must have 'ball' and 'palm_forces', to go with 'free_ball'");
            Goals = goals;
        }

        /// <summary>The pose that goes with a fresh brain. A heading of 0 faces +Z.</summary>
        public Placement Start(Vec3 ground, double headingRad) => Placement.Read(Plan, start, ground, headingRad);

        /// <summary>Where a fresh brain expects its free ball, with its root as given.</summary>
        internal BodyState StartBall(BodyState root, double groundY) => startBall.MovedBy(Beneath(root, groundY));

        static Frame Beneath(BodyState root, double groundY) => new Frame(
            root.Position.AtHeight(groundY), Quat.FromRotationVector(Vec3.Up * root.Rotation.AngleAbout(Vec3.Up)));

        static IEnumerable<(string Name, int Offset, int Size)> Spans(Json list) =>
            list.Items.Select(span => (span["name"].Text, span["offset"].Int, span["size"].Int));
    }
}
