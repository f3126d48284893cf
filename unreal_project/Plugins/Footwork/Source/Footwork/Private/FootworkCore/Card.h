// A brain's character.json, in the trainer's frame and units. B bodies, D joint coordinates.
#pragma once

#include "FootworkCore/Axes.h"
#include "FootworkCore/JsonValue.h"

#include <optional>
#include <utility>

namespace Footwork
{
enum class EShape { Sphere, Capsule, Box };
enum class EJoint { Weld, Hinge, Ball };
enum class EGoal { Position, Direction, Number, Choice, Button };

struct ShapeSpec
{
	EShape Kind = EShape::Sphere;
	Vec FromM, ToM; // a capsule's end caps; otherwise both are the centre
	Vec SizeM;      // a box's whole sides
	double RadiusM = 0;
};

struct BodySpec
{
	std::string Name;
	size_t Parent = 0; // the root is its own
	Pose Rest;         // in the parent's frame
	double MassKg = 0;
	Pose MassFrame; // the centre of mass and the principal axes
	Vec MomentsKgM2;
	std::vector<ShapeSpec> Shapes;

	EJoint Joint = EJoint::Weld;
	size_t FirstDof = 0;
	std::vector<Vec> DofAxes; // none, one or three, in the body's frame
	std::vector<double> LowRad, HighRad;
	double StiffnessNmRad = 0, DampingNmsRad = 0;
};

struct RagdollSpec
{
	std::vector<BodySpec> Bodies; // parents first
	std::vector<size_t> Feet, Hands; // the left hand comes first
	std::vector<std::pair<size_t, size_t>> CollidingPairs;
	size_t DofCount = 0;
	int ControlHz = 0, PhysicsHz = 0;
	double GravityMS2 = 0, GroundFriction = 0, StandingRootHeightM = 0;

	/** B if there is no such body. */
	size_t Find(std::string_view Name) const;
};

/** Enough to place a character. A joint's velocity is relative to the parent, in the body's axes. */
struct StartState
{
	BodyState Root;
	std::vector<double> JointPos, JointVel; // [D]
};

struct NamedSpan
{
	std::string Name;
	size_t Offset = 0, Size = 0;
};

struct GoalSpec
{
	std::string Name;
	EGoal Kind = EGoal::Number;
	size_t Offset = 0; // in the brain's input
	double Low = 0, High = 0, Default = 0;
	std::vector<std::string> Choices;

	bool IsVector() const { return Kind == EGoal::Position || Kind == EGoal::Direction; }
};

/** Rays cast down from a grid that turns with the character: each of `LeftM`, row by row. */
struct HeightmapSpec
{
	std::vector<double> AlongM, LeftM;
	double AboveM = 0, BelowM = 0; // from the root
	size_t Offset = 0;             // in the brain's input
};

/** What a hand carries while the memory's `holding` is 1. */
struct BallSpec
{
	size_t Hand = 0;
	Vec OffsetM; // in the hand's frame
	double RadiusM = 0, MassKg = 0;
	std::vector<size_t> PassesThrough;
};

/** A ball that only gravity and contacts move. The defaults are a regulation basketball. See docs/ball.md. */
struct FreeBallSpec
{
	double RadiusM = 0.12, MassKg = 0.62;
	double InertiaShare = 2.0 / 3;             // of mass x radius squared
	double Restitution = 0.77, Friction = 0.8; // on the ground
	double Grip = 1.2;                         // its friction on a character
	double RollingMS2 = 0.15;                  // how fast it slows as it rolls
	double Drag = 0, Lift = 0;                 // multiples of a football's published coefficients
	double BodyRestitution = 0;                // on a character

	bool FeelsAir() const { return Drag > 0 || Lift > 0; }
};

/** The free ball that a brain senses. */
struct HandledBall
{
	FreeBallSpec Spec;
	BodyState Start;
	size_t StateOffset = 0, PalmForcesOffset = 0; // in the brain's input
};

struct BrainCard
{
	RagdollSpec Ragdoll;
	StartState Start;
	std::vector<size_t> MayTouchGround;
	std::vector<GoalSpec> Goals;
	std::vector<NamedSpan> Memory;
	size_t BodiesOffset = 0, InputSize = 0, MemorySize = 0;
	std::optional<HeightmapSpec> Heightmap;
	std::optional<BallSpec> Ball;
	std::optional<HandledBall> FreeBall;
	std::vector<std::string> Moves; // what the memory's `move` counts, from 1

	/** Where the memory's span of that name and size begins. */
	std::optional<size_t> InMemory(std::string_view Name, size_t Size = 1) const;
};

/** On failure, `Problem` names the field at fault. */
bool ReadRagdoll(const JsonValue& Source, RagdollSpec& Out, std::string& Problem);
bool ReadStart(const JsonValue& Source, size_t DofCount, StartState& Out, std::string& Problem);
bool ReadFreeBall(const JsonValue& Source, FreeBallSpec& Out, std::string& Problem);
/** Refuses, by name, an input that this code cannot supply. */
bool ReadCard(std::string_view Text, BrainCard& Out, std::string& Problem);
} // namespace Footwork
