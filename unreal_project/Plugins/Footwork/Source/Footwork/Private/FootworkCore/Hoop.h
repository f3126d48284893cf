// A hoop that only a free ball meets, as in env_bridge/embedded/hoop.py. Unreal's axes and units.
#pragma once

#include "FootworkCore/Flight.h"

namespace Footwork
{
constexpr double RimHeightCm = 305;

/** Its origin is the rim's centre, and its +X points from the board into the court. The defaults are regulation. */
struct HoopPlan
{
	Pose Frame; // in the world
	double RingRadiusCm = 23.4, BarRadiusCm = 0.9; // to the middle of the bar, and the bar's own
	Vec BoardCentreCm{-39.5, 0, 37.5}, BoardSizeCm{4, 180, 105};
	double RimRestitution = 0.6, BoardRestitution = 0.7, Friction = 0.5;
};

/** From a setup's `hoop`. Its frame is measured from the trainer's origin. */
bool ReadHoop(const JsonValue& Source, HoopPlan& Out, std::string& Problem);

/** Where a ball that flies from `Start` is `Seconds` later, if it meets the rim or the board on the way. */
std::optional<EngineBody> OffTheHoop(const HoopPlan& Hoop, const Ballistics& Flight, const EngineBody& Start, double Seconds);

/** Whether a ball's centre fell through the ring. */
bool WentThrough(const HoopPlan& Hoop, Vec FromCm, Vec ToCm);
} // namespace Footwork
