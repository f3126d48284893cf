// What stands in the samples. It is here so that the tests can play on the very same levels.
#pragma once

#include "FootworkCore/Plan.h"

namespace Footwork
{
/** A box or a sphere. The character starts at the level's origin, facing +X. */
struct LevelPiece
{
	ShapePlan Shape;
	double MassKg = 0; // 0 is fixed ground
};

/** Ramps of 10 degrees, crates and balls, for a floor at the origin's height. */
std::vector<LevelPiece> HeroLevel();

constexpr double CourseFinishCm = 2000, CourseFloorDepthCm = 300;
/** A gap, a wall and steps along +X, high above the floor. */
std::vector<LevelPiece> CourseLevel();

/** Shapes of one kind and colour, in a hoop's frame. A capsule is drawn as a rod. */
struct HoopPart
{
	std::string Name;
	Vec Colour; // linear red, green and blue
	std::vector<ShapePlan> Shapes;
};

/** How a regulation hoop looks, as in env_bridge/court.py. */
std::vector<HoopPart> HoopLooks();
} // namespace Footwork
