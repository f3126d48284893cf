#pragma once

#include "CoreMinimal.h"
#include "FootworkSample.h"

#include "FootworkHeroSample.generated.h"

/** The hero on a stick or the keys, among ramps, crates and balls. */
UCLASS()
class AFootworkHeroSample : public AFootworkSample
{
	GENERATED_BODY()

public:
	AFootworkHeroSample();

	virtual void Tick(float DeltaTime) override;

protected:
	virtual std::vector<Footwork::LevelPiece> PlanLevel() const override { return Footwork::HeroLevel(); }
};
