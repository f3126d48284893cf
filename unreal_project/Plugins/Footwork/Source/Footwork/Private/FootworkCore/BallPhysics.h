// Makes an engine's sphere fly, bounce and roll as the trainer's ball does. Unreal's axes and units.
//
// A brain times its hand to the bounce, and no engine's contacts bounce like another's. So a step that
// took the ball to level ground or to a hoop is flown again in closed form. Every other contact is the engine's.
#pragma once

#include "FootworkCore/Host.h"

namespace Footwork
{
class BallPhysics
{
public:
	explicit BallPhysics(const Ballistics& InFlight) : Flight(InFlight) {}

	/** Call once after each physics step of `StepS`, with the engine's state. Gives the state to write back, if another. */
	std::optional<EngineBody> AfterStep(const EngineBody& Now, IGround& Ground, double StepS);
	/** Gives the state to write, for a ball that is put there between two steps. */
	EngineBody Placed(EngineBody State, IGround& Ground);
	/** For a change of the game's own that reaches the engine within so many steps, and must not be undone. */
	void LeaveAlone(int Steps) { StepsLeftAlone = Steps; }
	/** The index in `Hoops` of each basket since the last call. */
	std::vector<size_t> TakeBaskets() { return std::exchange(Baskets, {}); }

	Ballistics Flight;
	std::vector<HoopPlan> Hoops;

private:
	std::optional<EngineBody> FlyAgain(const EngineBody& From, const EngineBody& Now, IGround& Ground, double StepS) const;
	std::optional<EngineBody> Rolled(EngineBody State, IGround& Ground, double StepS) const;
	/** The height of any ground within `ReachCm` of the ball's underside. */
	std::optional<double> GroundUnder(Vec CentreCm, double ReachCm, IGround& Ground) const;

	std::optional<EngineBody> Before; // as the last step began
	std::vector<size_t> Baskets;
	int StepsLeftAlone = 0;
};
} // namespace Footwork
