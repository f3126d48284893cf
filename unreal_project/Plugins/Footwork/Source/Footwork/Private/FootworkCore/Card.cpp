#include "FootworkCore/Card.h"

#include "FootworkCore/JsonFields.h"

namespace Footwork
{
namespace
{
constexpr double NewestCardFormat = 4;

size_t BodyNamed(JsonFields& Read, const RagdollSpec& Ragdoll, const std::string& Name)
{
	const size_t Index = Ragdoll.Find(Name);
	return Read.Require(Index < Ragdoll.Bodies.size(), "there is no body named '" + Name + "'") ? Index : 0;
}

ShapeSpec ReadShape(JsonFields& Read, const JsonValue& Source)
{
	ShapeSpec Shape;
	const std::string& Kind = Read.Text(Source, "kind");
	Read.Require(Kind == "sphere" || Kind == "capsule" || Kind == "box", "the shape '" + Kind + "' is unknown");
	Shape.Kind = Kind == "capsule" ? EShape::Capsule : Kind == "box" ? EShape::Box : EShape::Sphere;
	const bool bCapsule = Shape.Kind == EShape::Capsule;
	Shape.FromM = Read.Vector(Source, bCapsule ? "from_m" : "centre_m");
	Shape.ToM = Read.Vector(Source, bCapsule ? "to_m" : "centre_m");
	Read.Require(!bCapsule || Length(Shape.ToM - Shape.FromM) > 0, "a capsule's ends must differ");
	if (Shape.Kind == EShape::Box) Shape.SizeM = Read.Vector(Source, "size_m");
	else Shape.RadiusM = Read.Positive(Source, "radius_m");
	return Shape;
}

void ReadJoint(JsonFields& Read, const JsonValue& Source, BodySpec& Body)
{
	const std::string& Kind = Read.Text(Source, "kind");
	Read.Require(Kind == "ball" || Kind == "hinge", "the joint '" + Kind + "' is unknown");
	Body.Joint = Kind == "hinge" ? EJoint::Hinge : EJoint::Ball;
	Body.DofAxes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
	if (Body.Joint == EJoint::Hinge)
	{
		const Vec Axis = Read.Vector(Source, "axis");
		if (Read.Require(Length(Axis) > 0, "a hinge needs an axis")) Body.DofAxes = {Unit(Axis)};
	}
	for (const JsonValue& Pair : Read.List(Source, "range_deg"))
	{
		const std::vector<double> RangeDeg = Read.Numbers(Pair, "range_deg", 2);
		Read.Require(RangeDeg[0] < RangeDeg[1], "'range_deg' must run from low to high");
		Body.LowRad.push_back(RangeDeg[0] / DegreesPerRad);
		Body.HighRad.push_back(RangeDeg[1] / DegreesPerRad);
	}
	Read.Require(Body.LowRad.size() == Body.DofAxes.size(), "'range_deg' needs one range for each axis");
	Body.StiffnessNmRad = Read.Positive(Source, "stiffness_nm_rad");
	Body.DampingNmsRad = Read.Number(Source, "damping_nms_rad");
}

std::vector<NamedSpan> ReadSpans(JsonFields& Read, const JsonValue& Card, const char* Key, size_t& TotalSize)
{
	std::vector<NamedSpan> Spans;
	TotalSize = 0;
	for (const JsonValue& Item : Read.List(Card, Key))
	{
		Spans.push_back({Read.Text(Item, "name"), Read.Whole(Item, "offset"), Read.Whole(Item, "size")});
		Read.Require(Spans.back().Offset == TotalSize, "'" + std::string(Key) + "' has a gap or an overlap");
		TotalSize += Spans.back().Size;
	}
	return Spans;
}

GoalSpec ReadGoal(JsonFields& Read, const JsonValue& Source, const NamedSpan& Input)
{
	GoalSpec Goal;
	Goal.Name = Input.Name;
	Goal.Offset = Input.Offset;
	const std::string& Kind = Read.Text(Source, "kind");
	Goal.Kind = Kind == "position" ? EGoal::Position : Kind == "direction" ? EGoal::Direction
		: Kind == "choice" ? EGoal::Choice : Kind == "button" ? EGoal::Button : EGoal::Number;
	Read.Require(Goal.Kind != EGoal::Number || Kind == "number",
		"the goal '" + Goal.Name + "' is of the kind '" + Kind + "', which needs a newer plugin");
	Read.Require(Input.Size == (Goal.IsVector() ? 3u : 1u), "the goal '" + Goal.Name + "' has the wrong size");
	Goal.Low = Source["low"].IsNull() ? -1e30 : Source["low"].Number;
	Goal.High = Source["high"].IsNull() ? 1e30 : Source["high"].Number;
	Read.Require(Goal.Low <= Goal.High, "the goal '" + Goal.Name + "' has an empty range");
	Goal.Default = Source["default"].Number;
	for (const JsonValue& Choice : Source["choices"].Items) Goal.Choices.push_back(Choice.Text);
	return Goal;
}

HeightmapSpec ReadHeightmap(JsonFields& Read, const JsonValue& Source, const NamedSpan& Input)
{
	const auto Places = [&](const char* Key) { return Read.Numbers(Source[Key], Key, Read.List(Source, Key).size()); };
	const HeightmapSpec Rays{Places("along_m"), Places("left_m"), Read.Positive(Source, "above_m"), Read.Positive(Source, "below_m"), Input.Offset};
	Read.Require(Rays.AlongM.size() * Rays.LeftM.size() == Input.Size, "the input 'heightmap' does not fit its grid");
	return Rays;
}

BallSpec ReadBall(JsonFields& Read, const JsonValue& Source, const RagdollSpec& Ragdoll)
{
	BallSpec Ball{BodyNamed(Read, Ragdoll, Read.Text(Source, "hand")), Read.Vector(Source, "offset_m"), Read.Positive(Source, "radius_m"), Read.Positive(Source, "mass_kg"), {}};
	for (const JsonValue& Name : Read.List(Source, "passes_through")) Ball.PassesThrough.push_back(BodyNamed(Read, Ragdoll, Name.Text));
	return Ball;
}

void ReadInputs(JsonFields& Read, const JsonValue& Card, BrainCard& Out)
{
	size_t Size = 0;
	std::string Layout;
	for (const NamedSpan& Field : ReadSpans(Read, Card, "body_state", Size)) Layout += Field.Name + " ";
	Read.Require(Layout == "position rotation linear_velocity angular_velocity " && Size == BodyStateSize,
		"the body state ( " + Layout + ") needs a newer plugin");

	bool bHasBodies = false, bHasBall = false, bHasPalms = false;
	for (const NamedSpan& Input : ReadSpans(Read, Card, "inputs", Out.InputSize))
	{
		const std::vector<JsonValue>& Goals = Read.List(Card, "goals");
		const auto Goal = std::find_if(Goals.begin(), Goals.end(), [&](const JsonValue& Item) { return Item["name"].Text == Input.Name; });
		if (Input.Name == "bodies")
		{
			bHasBodies = Input.Size == Out.Ragdoll.Bodies.size() * BodyStateSize;
			Out.BodiesOffset = Input.Offset;
		}
		else if (Input.Name == "heightmap" && !Card["heightmap"].IsNull()) Out.Heightmap = ReadHeightmap(Read, Card["heightmap"], Input);
		else if (Input.Name == "ball" && Out.FreeBall)
		{
			bHasBall = Input.Size == BodyStateSize;
			Out.FreeBall->StateOffset = Input.Offset;
		}
		else if (Input.Name == "palm_forces" && Out.FreeBall)
		{
			bHasPalms = Input.Size == 2 && Out.Ragdoll.Hands.size() == 2;
			Out.FreeBall->PalmForcesOffset = Input.Offset;
		}
		else if (Read.Require(Goal != Goals.end(), "the brain takes the input '" + Input.Name + "', which needs a newer plugin"))
		{
			Out.Goals.push_back(ReadGoal(Read, *Goal, Input));
		}
	}
	Read.Require(bHasBodies, "the input 'bodies' does not fit the character");
	Read.Require(!Out.FreeBall || bHasBall, "a free ball needs the input 'ball', of 13 numbers");
	Read.Require(!Out.FreeBall || bHasPalms, "a free ball needs two 'hands', and the input 'palm_forces' with a number for each");
}
} // namespace

size_t RagdollSpec::Find(std::string_view Name) const
{
	size_t Index = 0;
	while (Index < Bodies.size() && Bodies[Index].Name != Name) ++Index;
	return Index;
}

std::optional<size_t> BrainCard::InMemory(std::string_view Name, size_t Size) const
{
	for (const NamedSpan& Span : Memory)
	{
		if (Span.Name == Name && Span.Size == Size) return Span.Offset;
	}
	return std::nullopt;
}

bool ReadRagdoll(const JsonValue& Source, RagdollSpec& Out, std::string& Problem)
{
	JsonFields Read;
	Out = {};
	const JsonValue& Character = Source["character"];
	const std::vector<JsonValue>& Bodies = Read.List(Character, "bodies");
	const std::vector<JsonValue>& Inertias = Read.List(Source, "inertias");
	Read.Require(!Bodies.empty() && Bodies.size() == Inertias.size(), "there must be bodies, and an inertia for each");
	for (size_t Index = 0; Index < Bodies.size() && Read.Problem.empty(); ++Index)
	{
		const JsonValue& Item = Bodies[Index];
		BodySpec Body;
		Body.Name = Read.Text(Item, "name");
		if (Index > 0) Body.Parent = BodyNamed(Read, Out, Read.Text(Item, "parent"));
		Body.Rest = {Read.Vector(Item, "position_m"), Read.Rotation(Item, "rotation")};
		Body.MassKg = Read.Positive(Item, "mass_kg");
		Body.MassFrame = {Read.Vector(Inertias[Index], "centre_m"), Read.Rotation(Inertias[Index], "rotation")};
		Body.MomentsKgM2 = Read.Vector(Inertias[Index], "moments_kg_m2");
		for (const JsonValue& Shape : Read.List(Item, "shapes")) Body.Shapes.push_back(ReadShape(Read, Shape));
		Read.Require(!Body.Shapes.empty(), "there must be a shape");
		if (Index > 0 && !Item["joint"].IsNull()) ReadJoint(Read, Item["joint"], Body);
		Body.FirstDof = Out.DofCount;
		Out.DofCount += Body.DofAxes.size();
		if (!Read.Problem.empty()) Read.Problem = "in the body '" + Body.Name + "', " + Read.Problem;
		Out.Bodies.push_back(std::move(Body));
	}
	for (const JsonValue& Foot : Read.List(Character, "feet")) Out.Feet.push_back(BodyNamed(Read, Out, Foot.Text));
	Read.Require(!Out.Feet.empty(), "there must be a foot");
	for (const JsonValue& Hand : Character["hands"].Items) Out.Hands.push_back(BodyNamed(Read, Out, Hand.Text));
	for (const JsonValue& Item : Read.List(Source, "colliding_pairs"))
	{
		const std::vector<double> Pair = Read.Numbers(Item, "colliding_pairs", 2);
		const auto [Low, High] = std::minmax(Pair[0], Pair[1]);
		if (Read.Require(Low >= 0 && High < static_cast<double>(Bodies.size()), "'colliding_pairs' names a body that is not there"))
		{
			Out.CollidingPairs.emplace_back(static_cast<size_t>(Low), static_cast<size_t>(High));
		}
	}
	Out.ControlHz = static_cast<int>(Read.Whole(Source, "control_hz", 1));
	Out.PhysicsHz = static_cast<int>(Read.Whole(Source, "physics_hz", 1));
	Read.Require(Out.PhysicsHz % Out.ControlHz == 0, "'physics_hz' must be a multiple of 'control_hz'");
	Out.GravityMS2 = Read.Number(Source, "gravity_m_s2");
	Out.GroundFriction = Read.Number(Source, "ground_friction");
	Out.StandingRootHeightM = Read.Number(Source, "standing_root_height_m");
	return Read.Finish(Problem);
}

bool ReadStart(const JsonValue& Source, size_t DofCount, StartState& Out, std::string& Problem)
{
	JsonFields Read;
	Out.Root = Unpack(Read.Numbers(Source["root"], "root", BodyStateSize).data());
	Out.JointPos = Read.Numbers(Source["joint_pos"], "joint_pos", DofCount);
	Out.JointVel = Read.Numbers(Source["joint_vel"], "joint_vel", DofCount);
	return Read.Finish(Problem);
}

bool ReadFreeBall(const JsonValue& Source, FreeBallSpec& Out, std::string& Problem)
{
	JsonFields Read;
	const auto OrZero = [&](const char* Key, double Most) { return Source[Key].IsNull() ? 0 : Read.Within(Source, Key, 0, Most); };
	Out = {Read.Positive(Source, "radius_m"), Read.Positive(Source, "mass_kg"), Read.Positive(Source, "inertia_share"), Read.Within(Source, "restitution", 0, 1),
		Read.Within(Source, "friction", 0, 10), Read.Within(Source, "grip", 0, 10), Read.Within(Source, "rolling_m_s2", 0, 100),
		OrZero("drag", 100), OrZero("lift", 100), OrZero("body_restitution", 1)};
	if (!Read.Problem.empty()) Read.Problem = "in 'free_ball', " + Read.Problem;
	return Read.Finish(Problem);
}

bool ReadCard(std::string_view Text, BrainCard& Out, std::string& Problem)
{
	JsonValue Card;
	JsonFields Read;
	Out = {};
	if (!ParseJson(Text, Card, Problem)) return false;
	Read.Require(Read.Number(Card, "format_version") <= NewestCardFormat, "its 'format_version' needs a newer plugin");
	if (!Read.Finish(Problem) || !ReadRagdoll(Card, Out.Ragdoll, Problem)) return false;
	if (!ReadStart(Card["start"], Out.Ragdoll.DofCount, Out.Start, Problem)) return false;
	for (const JsonValue& Name : Read.List(Card, "may_touch_ground"))
	{
		Out.MayTouchGround.push_back(BodyNamed(Read, Out.Ragdoll, Name.Text));
	}
	if (!Card["free_ball"].IsNull())
	{
		Out.FreeBall = HandledBall{{}, Unpack(Read.Numbers(Card["start"]["ball"], "start.ball", BodyStateSize).data())};
		if (!ReadFreeBall(Card["free_ball"], Out.FreeBall->Spec, Problem)) return false;
		Read.Require(Card["ball"].IsNull(), "it has both a 'ball' and a 'free_ball', which needs a newer plugin");
	}
	ReadInputs(Read, Card, Out);
	Out.Memory = ReadSpans(Read, Card, "memory", Out.MemorySize);
	if (!Card["ball"].IsNull()) Out.Ball = ReadBall(Read, Card["ball"], Out.Ragdoll);
	for (const JsonValue& Move : Card["moves"].Items) Out.Moves.push_back(Move.Text);
	Read.Require(!Out.Heightmap || Out.InMemory("facing", 2), "a heightmap needs the memory 'facing'");
	Read.Require(!Out.Ball || Out.InMemory("holding"), "a ball needs the memory 'holding'");
	size_t TargetCount = 0;
	for (const NamedSpan& Target : ReadSpans(Read, Card, "targets", TargetCount))
	{
		const BodySpec& Body = Out.Ragdoll.Bodies[BodyNamed(Read, Out.Ragdoll, Target.Name)];
		Read.Require(Body.FirstDof == Target.Offset && Body.DofAxes.size() == Target.Size, "the target '" + Target.Name + "' does not fit its joint");
	}
	Read.Require(TargetCount == Out.Ragdoll.DofCount, "'targets' does not cover every joint");
	return Read.Finish(Problem);
}
} // namespace Footwork
