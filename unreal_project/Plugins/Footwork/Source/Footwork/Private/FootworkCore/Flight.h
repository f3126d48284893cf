// A ball's flight and its bounces, as in env_bridge/embedded/bounces.py and air.py. Unreal's axes and units.
#pragma once

#include "FootworkCore/Card.h"

namespace Footwork
{
/** A ball that meets the ground more slowly does not bounce. */
constexpr double SettlingCmS = 30;

struct Ballistics
{
	FreeBallSpec Ball;
	double GravityCmS2 = 0;

	double RadiusCm() const { return Ball.RadiusM * CmPerM; }

	/** With no air, `Seconds` later, or earlier if that is negative. The rotation is left to the engine. */
	EngineBody After(EngineBody State, double Seconds) const
	{
		const Vec GainedCmS{0, 0, -GravityCmS2 * Seconds};
		State.PositionCm = State.PositionCm + (State.CentreVelocityCmS + GainedCmS * 0.5) * Seconds;
		State.CentreVelocityCmS = State.CentreVelocityCmS + GainedCmS;
		return State;
	}

	/** The acceleration by drag and the Magnus force. */
	Vec AirCmS2(Vec VelocityCmS, Vec SpinRadS) const
	{
		constexpr double DensityKgM3 = 1.2, MostLift = 0.3, CrisisMS = 12.19, CrisisWidthMS = 1.309, LeastSpinRatio = 0.05, Tiny = 1e-12;
		const double SpeedMS = Length(VelocityCmS) / CmPerM + Tiny, TurningRadS = Length(SpinRadS) + Tiny, SpinRatio = Ball.RadiusM * TurningRadS / SpeedMS;
		const double Drag = SpeedMS > CrisisMS && SpinRatio > LeastSpinRatio ? 0.4127 * std::pow(SpinRatio, 0.3056) : 0.155 + 0.346 / (1 + std::exp((SpeedMS - CrisisMS) / CrisisWidthMS));
		const double LiftS = Ball.Lift * std::min(SpinRatio, MostLift) / TurningRadS, AreaM2 = 180 / DegreesPerRad * Ball.RadiusM * Ball.RadiusM;
		return (Cross(SpinRadS, VelocityCmS) * LiftS - VelocityCmS * (Ball.Drag * Drag)) * (DensityKgM3 * AreaM2 / (2 * Ball.MassKg) * SpeedMS);
	}

	/** As `After`, but through the air, by one step of the midpoint rule. */
	EngineBody Flown(const EngineBody& State, double Seconds) const
	{
		EngineBody End = After(State, Seconds);
		if (!Ball.FeelsAir()) return End;
		const Vec HalfwayCmS = After(State, Seconds / 2).CentreVelocityCmS + AirCmS2(State.CentreVelocityCmS, State.SpinRadS) * (Seconds / 2);
		const Vec GainedCmS = AirCmS2(HalfwayCmS, State.SpinRadS) * Seconds;
		End.PositionCm = End.PositionCm + GainedCmS * (Seconds / 2);
		End.CentreVelocityCmS = End.CentreVelocityCmS + GainedCmS;
		return End;
	}

	/** Just after it meets a fixed surface. Friction at most stops the point of contact. */
	EngineBody Bounced(EngineBody State, Vec Normal, double Restitution, double Friction) const
	{
		const double AlongCmS = Dot(State.CentreVelocityCmS, Normal), PushCmS = (1 + Restitution) * std::max(-AlongCmS, 0.0);
		const Vec SlipCmS = State.CentreVelocityCmS - Normal * AlongCmS + Cross(Normal, State.SpinRadS) * RadiusCm();
		const double ToGrip = Ball.InertiaShare / (1 + Ball.InertiaShare);
		const Vec RubCmS = SlipCmS * -std::min(ToGrip, Friction * PushCmS / std::max(Length(SlipCmS), 1e-10));
		State.CentreVelocityCmS = State.CentreVelocityCmS + Normal * PushCmS + RubCmS;
		State.SpinRadS = State.SpinRadS + Cross(RubCmS, Normal) * (1 / (Ball.InertiaShare * RadiusCm()));
		return State;
	}

	/** Where a ball that has flown down into level ground would be, had it bounced. */
	EngineBody OffTheGround(const EngineBody& Sunk, double GroundCm) const
	{
		const double DepthCm = GroundCm + RadiusCm() - Sunk.PositionCm.Z, DownCmS = -Sunk.CentreVelocityCmS.Z;
		const double MetCmS = std::sqrt(std::max(DownCmS * DownCmS - 2 * GravityCmS2 * DepthCm, 0.0));
		const double SinceS = 2 * DepthCm / (DownCmS + MetCmS);
		return After(Bounced(After(Sunk, -SinceS), {0, 0, 1}, Ball.Restitution, Ball.Friction), SinceS);
	}
};
} // namespace Footwork
