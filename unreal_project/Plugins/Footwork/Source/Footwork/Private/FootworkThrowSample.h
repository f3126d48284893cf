#pragma once

#include "CoreMinimal.h"
#include "FootworkSample.h"

#include "FootworkThrowSample.generated.h"

/** A character throws its ball at a target, which then moves. */
UCLASS()
class AFootworkThrowSample : public AFootworkSample
{
	GENERATED_BODY()

public:
	AFootworkThrowSample();

	virtual void Tick(float DeltaTime) override;

private:
	FVector Target = FVector(0, 0, 0);
	bool bWasHolding = false;
};
