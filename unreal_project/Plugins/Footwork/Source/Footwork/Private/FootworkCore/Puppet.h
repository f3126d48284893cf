// An engine's ragdoll, handled in the trainer's frame and joint coordinates.
#pragma once

#include "FootworkCore/Host.h"
#include "FootworkCore/Kinematics.h"

#include <array>

namespace Footwork
{
/** Unreal reports contacts a frame late, so a body touches the ground when it is this near. */
constexpr double TouchingWithinM = 0.005;

struct Puppet
{
	const RagdollSpec& Ragdoll;
	IBodies& Bodies;
	Vec OriginCm; // the trainer's origin, in Unreal's world

	std::vector<BodyState> Read() const { return Convert(Bodies.Read()); }

	std::vector<BodyState> Convert(const std::vector<EngineBody>& Raw) const
	{
		std::vector<BodyState> States;
		for (size_t Index = 0; Index < Raw.size(); ++Index) States.push_back(FromEngine(Raw[Index], Ragdoll.Bodies[Index].MassFrame.Position, OriginCm));
		return States;
	}

	void Place(const StartState& State) const
	{
		std::vector<EngineBody> Raw;
		for (const BodyState& Body : ForwardKinematics(Ragdoll, State)) Raw.push_back(ToEngine(Body, Ragdoll.Bodies[Raw.size()].MassFrame.Position, OriginCm));
		Bodies.Write(Raw);
	}

	/** `TargetsRad` is [D]. The brain keeps torques within their limits, so the drives have none. */
	void Drive(const std::vector<double>& TargetsRad, double StiffnessScale = 1, double DampingScale = 1) const
	{
		for (size_t Index = 1; Index < Ragdoll.Bodies.size(); ++Index)
		{
			const BodySpec& Body = Ragdoll.Bodies[Index];
			if (Body.Joint == EJoint::Weld) continue;
			Bodies.Drive(Index, DriveTarget(Body, TargetsRad), Body.StiffnessNmRad * StiffnessScale * SquareCmPerSquareM,
				Body.DampingNmsRad * DampingScale * SquareCmPerSquareM);
		}
	}

	BodyState ReadBall() const { return FromEngine(Bodies.ReadBall(), {}, OriginCm); }
	void PlaceBall(const BodyState& State) const { Bodies.WriteBall(ToEngine(State, {}, OriginCm)); }

	/** The size of the free ball's net force on the left hand, the right hand and the rest. A hand includes the bodies below it. */
	std::array<float, 3> BallForcesN() const
	{
		std::array<Vec, 3> Sums;
		std::vector<size_t> PartOf;
		for (const Vec Force : Bodies.ReadBallForces())
		{
			const size_t Body = PartOf.size();
			const size_t Hand = static_cast<size_t>(std::find(Ragdoll.Hands.begin(), Ragdoll.Hands.end(), Body) - Ragdoll.Hands.begin());
			const size_t Part = Hand < std::min<size_t>(Ragdoll.Hands.size(), 2) ? Hand : Body > 0 ? PartOf[Ragdoll.Bodies[Body].Parent] : 2;
			PartOf.push_back(Part);
			Sums[Part] = Sums[Part] + FromEngine(Force);
		}
		return {static_cast<float>(Length(Sums[0])), static_cast<float>(Length(Sums[1])), static_cast<float>(Length(Sums[2]))};
	}

	void PushRoot(Vec ForceN) const { Bodies.Push(0, ToEngine(ForceN), {}); }
};
} // namespace Footwork
