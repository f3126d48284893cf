// A level's ground, found by line traces.
#pragma once

#include "CoreMinimal.h"
#include "Engine/EngineTypes.h"
#include "FootworkCore/Host.h"

class UWorld;

/** In the async physics tick, Unreal answers a trace from the solver's own state, so it does not lag. */
class FFootworkGround final : public Footwork::IGround
{
public:
	FFootworkGround(const UWorld& InWorld, ECollisionChannel InChannel) : World(InWorld), Channel(InChannel) {}

	virtual std::optional<double> CastDown(Footwork::Vec FromCm, double LengthCm) override;

private:
	const UWorld& World;
	ECollisionChannel Channel;
};
