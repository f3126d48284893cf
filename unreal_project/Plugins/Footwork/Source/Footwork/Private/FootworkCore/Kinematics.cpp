#include "FootworkCore/Kinematics.h"

namespace Footwork
{
Vec AlongAxes(const BodySpec& Body, const std::vector<double>& Coordinates)
{
	Vec Sum;
	for (size_t Axis = 0; Axis < Body.DofAxes.size(); ++Axis) Sum = Sum + Body.DofAxes[Axis] * Coordinates[Body.FirstDof + Axis];
	return Sum;
}

StartState RestState(const RagdollSpec& Ragdoll)
{
	StartState State;
	State.Root.Position.Z = Ragdoll.StandingRootHeightM;
	State.JointPos.resize(Ragdoll.DofCount);
	State.JointVel.resize(Ragdoll.DofCount);
	return State;
}

std::vector<BodyState> ForwardKinematics(const RagdollSpec& Ragdoll, const StartState& State)
{
	std::vector<BodyState> Bodies{State.Root};
	for (size_t Index = 1; Index < Ragdoll.Bodies.size(); ++Index)
	{
		const BodySpec& Body = Ragdoll.Bodies[Index];
		const BodyState Parent = Bodies[Body.Parent];
		const Vec Arm = Rotate(Parent.Rotation, Body.Rest.Position);
		const Quat Rotation = Parent.Rotation * Body.Rest.Rotation * FromRotationVector(AlongAxes(Body, State.JointPos));
		const Vec Spin = Parent.Spin + Rotate(Rotation, AlongAxes(Body, State.JointVel));
		Bodies.push_back({Parent.Position + Arm, Rotation, Parent.Velocity + Cross(Parent.Spin, Arm), Spin});
	}
	return Bodies;
}

std::vector<double> JointPositions(const RagdollSpec& Ragdoll, const std::vector<BodyState>& Bodies)
{
	std::vector<double> Coordinates;
	for (size_t Index = 1; Index < Bodies.size(); ++Index)
	{
		const BodySpec& Body = Ragdoll.Bodies[Index];
		const Vec Turn = ToRotationVector(Inverse(Bodies[Body.Parent].Rotation * Body.Rest.Rotation) * Bodies[Index].Rotation);
		for (const Vec Axis : Body.DofAxes) Coordinates.push_back(Dot(Turn, Axis));
	}
	return Coordinates;
}

StartState StateFromPoses(const RagdollSpec& Ragdoll, const std::vector<BodyState>& Before, const std::vector<BodyState>& Now, double Seconds)
{
	const double Rate = Seconds > 0 ? 1 / Seconds : 0;
	StartState State{Now[0], JointPositions(Ragdoll, Now), {}};
	State.Root.Velocity = (Now[0].Position - Before[0].Position) * Rate;
	State.Root.Spin = ToRotationVector(Now[0].Rotation * Inverse(Before[0].Rotation)) * Rate;
	std::vector<double> Earlier = JointPositions(Ragdoll, Before);
	for (const BodySpec& Body : Ragdoll.Bodies)
	{
		for (size_t Axis = 0; Axis < Body.DofAxes.size(); ++Axis)
		{
			for (double* Angle : {&State.JointPos[Body.FirstDof + Axis], &Earlier[Body.FirstDof + Axis]})
			{
				*Angle = std::clamp(*Angle, Body.LowRad[Axis], Body.HighRad[Axis]);
			}
		}
		const Quat Change = Inverse(FromRotationVector(AlongAxes(Body, Earlier))) * FromRotationVector(AlongAxes(Body, State.JointPos));
		for (const Vec Axis : Body.DofAxes) State.JointVel.push_back(Dot(ToRotationVector(Change), Axis) * Rate);
	}
	return State;
}

Vec LowestPoint(const BodySpec& Body, const BodyState& State)
{
	const Vec Up = Rotate(Inverse(State.Rotation), {0, 0, 1});
	std::optional<Vec> Lowest;
	for (const ShapeSpec& Shape : Body.Shapes)
	{
		const Vec End = Dot(Up, Shape.FromM) < Dot(Up, Shape.ToM) ? Shape.FromM : Shape.ToM;
		const Vec Corner{std::copysign(Shape.SizeM.X, Up.X), std::copysign(Shape.SizeM.Y, Up.Y), std::copysign(Shape.SizeM.Z, Up.Z)};
		const Vec Point = End - Up * Shape.RadiusM - Corner * 0.5;
		if (!Lowest || Dot(Up, Point) < Dot(Up, *Lowest)) Lowest = Point;
	}
	return State.Position + Rotate(State.Rotation, *Lowest);
}
} // namespace Footwork
