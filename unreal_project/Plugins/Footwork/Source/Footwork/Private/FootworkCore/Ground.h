// What a character senses of the ground, by rays cast straight down.
#pragma once

#include "FootworkCore/Host.h"

namespace Footwork
{
/** Ground of one height, without end. */
class LevelGround final : public IGround
{
public:
	explicit LevelGround(double InLevelCm) : LevelCm(InLevelCm) {}
	virtual std::optional<double> CastDown(Vec, double) override { return LevelCm; }

private:
	double LevelCm;
};

/**
 * A point on the ground for each ray of `Rays`, in the world and in the brain's order. A miss gives its ray's end.
 * `Facing` is the memory's, in the trainer's frame. While that is still zero, the root's own is taken.
 */
std::vector<Vec> SampleHeightmap(const HeightmapSpec& Rays, const EngineBody& Root, Vec Facing, IGround& Ground);
} // namespace Footwork
