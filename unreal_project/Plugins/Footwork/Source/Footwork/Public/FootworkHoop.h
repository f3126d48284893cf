#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"

#include "FootworkHoop.generated.h"

class UFootworkBallComponent;
class UInstancedStaticMeshComponent;
class UMaterialInterface;

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FFootworkBasketEvent, UFootworkBallComponent*, Ball, FVector, Location);

/** A regulation hoop, which only a Footwork Ball meets. Its origin is on the floor beneath the rim, and its +X points into the court. */
UCLASS()
class FOOTWORK_API AFootworkHoop : public AActor
{
	GENERATED_BODY()

public:
	AFootworkHoop();

	/** A ball's centre has fallen through the ring. */
	UPROPERTY(BlueprintAssignable, Category = "Footwork")
	FFootworkBasketEvent OnBasket;

	/** The rim's centre, for a brain's goal. */
	UFUNCTION(BlueprintPure, Category = "Footwork")
	FVector GetRimLocation() const;

	virtual void OnConstruction(const FTransform& Transform) override;

private:
	/** In the order of the core's `HoopLooks`. */
	UPROPERTY()
	TArray<TObjectPtr<UInstancedStaticMeshComponent>> Parts;

	// Held by the class's defaults, so that a build has it.
	UPROPERTY()
	TObjectPtr<UMaterialInterface> Paint;
};
