#include "FootworkCore/BallPhysics.h"

namespace Footwork
{
namespace
{
constexpr double MostKickCmS = 800;   // what a character may add in a step. A ball that went further was moved by the game
constexpr double UntouchedCmS = 0.01; // Chaos keeps velocities as floats
constexpr double TwirlRadS2 = 6;      // how fast a spin about the vertical dies away on the ground
constexpr double RollsWithinCm = 0.2, HairCm = 1e-4;
constexpr double LevelProbeCm = 2, LevelWithinCm = 0.02;
} // namespace

std::optional<EngineBody> BallPhysics::AfterStep(const EngineBody& Now, IGround& Ground, double StepS)
{
	const bool bWasMoved = !Before || StepsLeftAlone > 0 || Length(Now.PositionCm - Before->PositionCm) > (Length(Before->CentreVelocityCmS) + MostKickCmS) * StepS;
	StepsLeftAlone = std::max(StepsLeftAlone - 1, 0);
	std::optional<EngineBody> Mended = bWasMoved ? std::nullopt : FlyAgain(*Before, Now, Ground, StepS);
	if (Mended) Mended->Rotation = Now.Rotation;
	if (const std::optional<EngineBody> Slowed = Rolled(Mended.value_or(Now), Ground, StepS)) Mended = Slowed;
	for (size_t Hoop = 0; Hoop < Hoops.size() && !bWasMoved; ++Hoop)
	{
		if (WentThrough(Hoops[Hoop], Before->PositionCm, Mended.value_or(Now).PositionCm)) Baskets.push_back(Hoop);
	}
	Before = Mended.value_or(Now);
	return Mended;
}

EngineBody BallPhysics::Placed(EngineBody State, IGround& Ground)
{
	// One that is placed in mid bounce must start clear of the engine's ground.
	const std::optional<double> GroundCm = GroundUnder(State.PositionCm, 0, Ground);
	if (GroundCm && std::abs(State.CentreVelocityCmS.Z) > SettlingCmS) State.PositionCm.Z = std::max(State.PositionCm.Z, *GroundCm + Flight.RadiusCm() + HairCm);
	Before = State;
	return State;
}

std::optional<EngineBody> BallPhysics::FlyAgain(const EngineBody& From, const EngineBody& Now, IGround& Ground, double StepS) const
{
	// Any push that the engine gave counts as given at the step's start.
	EngineBody Pushed = Flight.After(Now, -StepS);
	Pushed.PositionCm = From.PositionCm;
	for (const HoopPlan& Hoop : Hoops)
	{
		if (const std::optional<EngineBody> Off = OffTheHoop(Hoop, Flight, Pushed, StepS)) return Off;
	}

	const EngineBody Free = Flight.After(From, StepS);
	// The engine moves it at the step's last velocity, so in free flight it falls too far.
	const bool bUntouched = Length(Now.CentreVelocityCmS - Free.CentreVelocityCmS) < UntouchedCmS
		&& Length(Now.PositionCm - Free.PositionCm) <= std::abs(Flight.GravityCmS2) * StepS * StepS;
	// Chaos stops a ball at the ground, where a softer engine lets it sink. Only a push downwards is not the ground's doing.
	const EngineBody& Sunk = Now.CentreVelocityCmS.Z < Free.CentreVelocityCmS.Z - UntouchedCmS ? Now : Free;
	// Falling before the step too, or a ball that is pressed down would chatter.
	if (From.CentreVelocityCmS.Z < -SettlingCmS)
	{
		const double FallCm = From.PositionCm.Z - Sunk.PositionCm.Z;
		const Vec AboveCm{Sunk.PositionCm.X, Sunk.PositionCm.Y, From.PositionCm.Z};
		const std::optional<double> GroundCm = GroundUnder(AboveCm, FallCm + Flight.GravityCmS2 * StepS * StepS, Ground);
		const auto IsLevelAt = [&](Vec AsideCm) { return std::abs(GroundUnder(AboveCm + AsideCm, FallCm + Flight.RadiusCm(), Ground).value_or(1e30) - *GroundCm) < LevelWithinCm; };
		const bool bWasClear = GroundCm && From.PositionCm.Z >= *GroundCm + Flight.RadiusCm() - RollsWithinCm;
		// An engine's own step falls a little further, and so may meet the ground a step early.
		const double LowestCm = std::min(Sunk.PositionCm.Z, From.PositionCm.Z + Free.CentreVelocityCmS.Z * StepS);
		if (bWasClear && LowestCm < *GroundCm + Flight.RadiusCm() && IsLevelAt({LevelProbeCm, 0, 0}) && IsLevelAt({0, LevelProbeCm, 0}))
		{
			return Sunk.PositionCm.Z < *GroundCm + Flight.RadiusCm() ? Flight.OffTheGround(Sunk, *GroundCm) : Sunk;
		}
	}
	return bUntouched ? std::optional(Flight.Flown(From, StepS)) : std::nullopt;
}

std::optional<EngineBody> BallPhysics::Rolled(EngineBody State, IGround& Ground, double StepS) const
{
	Vec &Velocity = State.CentreVelocityCmS, &Spin = State.SpinRadS;
	// One that lies still is left alone, so that it may sleep.
	const bool bLiesStill = Length(Velocity) + Flight.RadiusCm() * Length(Spin) < UntouchedCmS;
	if (bLiesStill || std::abs(Velocity.Z) >= SettlingCmS || !GroundUnder(State.PositionCm, RollsWithinCm, Ground)) return std::nullopt;
	const Vec AirCmS2 = Flight.AirCmS2(Velocity, Spin);
	Velocity = Velocity + Vec{AirCmS2.X, AirCmS2.Y, 0} * StepS;
	const double SpeedCmS = std::max({std::hypot(Velocity.X, Velocity.Y), Flight.RadiusCm() * std::hypot(Spin.X, Spin.Y), 1e-7});
	const double Kept = 1 - std::min(Flight.Ball.RollingMS2 * CmPerM * StepS / SpeedCmS, 1.0);
	Velocity = {Velocity.X * Kept, Velocity.Y * Kept, Velocity.Z};
	Spin = {Spin.X * Kept, Spin.Y * Kept, Spin.Z - std::clamp(Spin.Z, -TwirlRadS2 * StepS, TwirlRadS2 * StepS)};
	return State;
}

std::optional<double> BallPhysics::GroundUnder(Vec CentreCm, double ReachCm, IGround& Ground) const
{
	// From above its centre, in case it has sunk; not from its top, which may touch a ceiling.
	const std::optional<double> HeightCm = Ground.CastDown(CentreCm + Vec{0, 0, Flight.RadiusCm() / 2}, 1.5 * Flight.RadiusCm() + std::max(ReachCm, 0.0));
	return HeightCm && CentreCm.Z - *HeightCm <= Flight.RadiusCm() + ReachCm ? HeightCm : std::nullopt;
}
} // namespace Footwork
