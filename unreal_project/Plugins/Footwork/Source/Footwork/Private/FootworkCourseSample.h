#pragma once

#include "CoreMinimal.h"
#include "FootworkSample.h"

#include "FootworkCourseSample.generated.h"

/** A terrain brain runs over a gap, a wall and steps, again and again, with its heightmap drawn. */
UCLASS()
class AFootworkCourseSample : public AFootworkSample
{
	GENERATED_BODY()

public:
	AFootworkCourseSample();

	virtual void BeginPlay() override;
	virtual void Tick(float DeltaTime) override;

protected:
	virtual std::vector<Footwork::LevelPiece> PlanLevel() const override { return Footwork::CourseLevel(); }
};
