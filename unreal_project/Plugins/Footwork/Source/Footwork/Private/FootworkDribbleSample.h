#pragma once

#include "CoreMinimal.h"
#include "FootworkSample.h"

#include "FootworkDribbleSample.generated.h"

/** A player dribbles, straight on or turning as the keys say. */
UCLASS()
class AFootworkDribbleSample : public AFootworkSample
{
	GENERATED_BODY()

public:
	AFootworkDribbleSample();

	virtual void Tick(float DeltaTime) override;
};
