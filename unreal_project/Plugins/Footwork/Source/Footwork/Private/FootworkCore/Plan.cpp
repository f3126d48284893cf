#include "FootworkCore/Plan.h"

#include "FootworkCore/Kinematics.h"

namespace Footwork
{
namespace
{
// At half a turn a limit or a target would flip to the other side.
constexpr double WidestTurnRad = 179.0 / DegreesPerRad;

Pose PoseToEngine(const Pose& Frame) { return {ToEngine(Frame.Position), Mirror(Frame.Rotation)}; }

Vec MidRange(const BodySpec& Body)
{
	Vec Middle;
	for (size_t Axis = 0; Axis < Body.DofAxes.size(); ++Axis) Middle = Middle + Body.DofAxes[Axis] * ((Body.LowRad[Axis] + Body.HighRad[Axis]) / 2);
	return Middle;
}

ShapePlan PlanShape(const ShapeSpec& Shape)
{
	const Vec AlongCm = ToEngine(Shape.ToM - Shape.FromM);
	const Quat Rotation = Shape.Kind == EShape::Capsule ? Aim({0, 0, 1}, AlongCm) : Quat{};
	return {Shape.Kind, {ToEngine((Shape.FromM + Shape.ToM) * 0.5), Rotation}, Shape.RadiusM * CmPerM, Length(AlongCm), Shape.SizeM * CmPerM};
}

JointPlan PlanJoint(const BodySpec& Body)
{
	JointPlan Joint;
	Joint.Kind = Body.Joint;
	if (Body.Joint == EJoint::Hinge) Joint.InChild = Aim({1, 0, 0}, MirrorAxis(Body.DofAxes[0]));
	Joint.InParent = PoseToEngine({Body.Rest.Position, Body.Rest.Rotation * FromRotationVector(MidRange(Body))});
	Joint.InParent.Rotation = Joint.InParent.Rotation * Joint.InChild;
	// As in training, a ball's limit is the smallest cone about the middle that holds its ranges.
	double Squares = 0;
	for (size_t Axis = 0; Axis < Body.DofAxes.size(); ++Axis) Squares += std::pow(Body.HighRad[Axis] - Body.LowRad[Axis], 2);
	Joint.LimitDeg = std::min(std::sqrt(Squares) / 2, WidestTurnRad) * DegreesPerRad;
	return Joint;
}
} // namespace

RagdollPlan PlanRagdoll(const RagdollSpec& Ragdoll)
{
	RagdollPlan Plan;
	Plan.PhysicsHz = Ragdoll.PhysicsHz;
	Plan.GravityCmS2 = Ragdoll.GravityMS2 * CmPerM;
	const std::vector<BodyState> Rest = ForwardKinematics(Ragdoll, RestState(Ragdoll));
	const auto& Colliding = Ragdoll.CollidingPairs;
	for (size_t Index = 0; Index < Rest.size(); ++Index)
	{
		const BodySpec& Body = Ragdoll.Bodies[Index];
		Plan.Bodies.push_back({Body.Name, Body.Parent, PoseToEngine({Rest[Index].Position, Rest[Index].Rotation}), Body.MassKg,
			PoseToEngine(Body.MassFrame), Body.MomentsKgM2 * SquareCmPerSquareM, {}, PlanJoint(Body)});
		for (const ShapeSpec& Shape : Body.Shapes) Plan.Bodies.back().Shapes.push_back(PlanShape(Shape));
		for (size_t Other = 0; Other < Index; ++Other)
		{
			const bool bCollides = std::find(Colliding.begin(), Colliding.end(), std::make_pair(Other, Index)) != Colliding.end();
			if (!bCollides && Other != Body.Parent) Plan.IgnoredPairs.emplace_back(Other, Index);
		}
	}
	return Plan;
}

RagdollPlan PlanCharacter(const BrainCard& Card)
{
	RagdollPlan Plan = PlanRagdoll(Card.Ragdoll);
	if (Card.FreeBall) Plan.FreeBall = Card.FreeBall->Spec;
	if (!Card.Ball) return Plan;
	const BallSpec& Ball = *Card.Ball;
	const double RadiusCm = Ball.RadiusM * CmPerM, MomentKgCm2 = 0.4 * Ball.MassKg * RadiusCm * RadiusCm;
	const ShapePlan Sphere{EShape::Sphere, {}, RadiusCm, 0, {}};
	const BodyPlan Body{"held ball", Ball.Hand, {ToEngine(Ball.OffsetM), {}}, Ball.MassKg, {}, Vec{1, 1, 1} * MomentKgCm2, {Sphere}, {}};
	Plan.Ball = BallPlan{Body, Ball.PassesThrough};
	return Plan;
}

Quat DriveTarget(const BodySpec& Body, const std::vector<double>& TargetsRad)
{
	const Vec Turn = AlongAxes(Body, TargetsRad);
	if (Body.Joint != EJoint::Hinge) return Mirror(Inverse(FromRotationVector(MidRange(Body))) * FromRotationVector(Turn));
	return FromRotationVector({std::clamp(Dot(Turn - MidRange(Body), Body.DofAxes[0]), -WidestTurnRad, WidestTurnRad), 0, 0});
}
} // namespace Footwork
