#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"

#include "FootworkScene.generated.h"

class UCameraComponent;
class UPrimitiveComponent;
class UStaticMeshComponent;

/** A floor, with its top at the actor's origin, and a camera that takes over the view. */
UCLASS(Abstract)
class AFootworkScene : public AActor
{
	GENERATED_BODY()

public:
	AFootworkScene();

	/** For the running world only, so no project setting changes. */
	void UseFixedPhysicsSteps(int32 StepsPerSecond);
	void SetFloorFriction(float Friction);
	/** Eases the camera towards a view of `Subject`. */
	void Watch(const FVector& Subject, double DistanceCm, float DeltaTime);

	virtual void BeginPlay() override;

protected:
	void SetFriction(UPrimitiveComponent& Part, float Friction);
	void LowerFloor(double DepthCm);
	/** Swings the camera round `Subject`, to look further to the right. */
	void Orbit(const FVector& Subject, double Degrees);
	/** Where the camera looks, along the ground. */
	FVector ViewAhead() const;

private:
	UPROPERTY(VisibleAnywhere, Category = "Footwork")
	TObjectPtr<UStaticMeshComponent> Floor;

	UPROPERTY(VisibleAnywhere, Category = "Footwork")
	TObjectPtr<UCameraComponent> Camera;
};
