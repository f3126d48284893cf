// A ragdoll in the terms that Chaos takes: Unreal's axes, centimetres, symmetric limits.
#pragma once

#include "FootworkCore/Hoop.h"

namespace Footwork
{
struct ShapePlan
{
	EShape Kind = EShape::Sphere;
	Pose Frame; // in the body's. A capsule lies along this frame's Z
	double RadiusCm = 0;
	double LengthCm = 0; // between a capsule's end caps
	Vec SizeCm;          // a box's whole sides
};

/** The two frames coincide in the middle of the joint's range. A hinge turns about their X. */
struct JointPlan
{
	EJoint Kind = EJoint::Weld;
	Pose InParent;
	Quat InChild;        // at the child's origin
	double LimitDeg = 0; // either way from the middle, about every axis that turns
};

struct BodyPlan
{
	std::string Name;
	size_t Parent = 0;
	Pose Rest; // from the character's origin on the ground
	double MassKg = 0;
	Pose MassFrame;
	Vec MomentsKgCm2;
	std::vector<ShapePlan> Shapes;
	JointPlan Joint;
};

/** A free body. Its `Parent` is the hand, and its `Rest` is in the hand's frame. */
struct BallPlan
{
	BodyPlan Body;
	std::vector<size_t> PassesThrough;
};

/** On a stage, a free ball lies so far to the left of its character until it is placed. */
constexpr double UnplacedBallLeftM = 3;

struct RagdollPlan
{
	std::vector<BodyPlan> Bodies;
	/** Pairs that must not collide, beside those that share a joint. */
	std::vector<std::pair<size_t, size_t>> IgnoredPairs;
	std::optional<BallPlan> Ball;
	/** In place of a held ball. The engine runs a `BallPhysics` on it. */
	std::optional<FreeBallSpec> FreeBall;
	int PhysicsHz = 0;
	double GravityCmS2 = 0;
};

RagdollPlan PlanRagdoll(const RagdollSpec& Ragdoll);
/** With the brain's ball, if it has one. */
RagdollPlan PlanCharacter(const BrainCard& Card);

/** The child's joint frame relative to the parent's, for the body's part of `TargetsRad` [D]. */
Quat DriveTarget(const BodySpec& Body, const std::vector<double>& TargetsRad);
} // namespace Footwork
