#pragma once

#include "Components/SphereComponent.h"
#include "CoreMinimal.h"

#include "FootworkBallComponent.generated.h"

/** A ball with true mass, spin and bounce; by default a basketball. Attach a mesh to see it. */
UCLASS(ClassGroup = (Footwork), meta = (BlueprintSpawnableComponent))
class FOOTWORK_API UFootworkBallComponent : public USphereComponent
{
	GENERATED_BODY()

public:
	UFootworkBallComponent(const FObjectInitializer& Initializer);

	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork", meta = (ClampMin = "0.001"))
	float BallMassKg = 0.62f;

	/** The speed after a bounce over the speed before it. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork", meta = (ClampMin = "0", ClampMax = "1"))
	float Restitution = 0.8f;

	/** A shell is harder to spin than a solid ball of the same mass. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork")
	bool bHollow = true;

	/** In cm, cm/s and radians a second. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void Launch(FVector Location, FVector Velocity, FVector Spin);

	virtual void BeginPlay() override;
};
