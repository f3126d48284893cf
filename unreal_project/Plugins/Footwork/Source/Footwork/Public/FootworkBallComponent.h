#pragma once

#include "Components/SphereComponent.h"
#include "CoreMinimal.h"
#include "Engine/EngineTypes.h"

#include "FootworkBallComponent.generated.h"

class AFootworkHoop;
class FFootworkSolverBall;
class UMaterialInterface;
class UStaticMesh;

namespace Footwork
{
struct FreeBallSpec;
}

/** A ball that bounces, spins and rolls as in training; by default a basketball. Attach a mesh to see it. */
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
	float Restitution = 0.77f;

	/** A shell is harder to spin than a solid ball of the same mass. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork")
	bool bHollow = true;

	/** Its inertia over mass x radius squared. At 0, Hollow decides: 2/3 or 0.4. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, AdvancedDisplay, Category = "Footwork", meta = (ClampMin = "0", ClampMax = "1"))
	float InertiaShare = 0;

	/** In a bounce on level ground, where it trades speed for spin. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork", meta = (ClampMin = "0"))
	float Friction = 0.8f;

	/** Its friction on a character, and in every other contact. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork", meta = (ClampMin = "0"))
	float Grip = 1.2f;

	/** How fast it slows as it rolls, in cm/s each second. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork", meta = (ClampMin = "0"))
	float RollingDeceleration = 15;

	/** Off a character, and in every other contact but with level ground or a hoop. At 0, a hand has to push it. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork", meta = (ClampMin = "0", ClampMax = "1"))
	float BodyRestitution = 0;

	/** 1 is a football's drag in real air. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork", meta = (ClampMin = "0"))
	float Drag = 0;

	/** 1 is the swerve that spin gives a real football. More curls it more. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork", meta = (ClampMin = "0"))
	float Lift = 0;

	/** Whatever blocks this channel is ground, except pawns and simulated bodies. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Footwork")
	TEnumAsByte<ECollisionChannel> GroundChannel = ECC_PhysicsBody;

	/** In cm, cm/s and radians a second. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void Launch(FVector Location, FVector Velocity, FVector Spin);

	virtual void BeginPlay() override;
	virtual void EndPlay(const EEndPlayReason::Type Reason) override;
	virtual void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction) override;
	virtual void AsyncPhysicsTickComponent(float DeltaTime, float SimTime) override;

private:
	friend class FFootworkRagdoll;

	/** Takes a brain's values in place of its own. It must be registered. */
	void BeHandled(const Footwork::FreeBallSpec& Spec, int32 CollisionGroup);
	void Show();
	void ShowSphere(FVector Centre, double RadiusCm, FLinearColor Colour);
	void ApplyValues();

	// Held by the class's defaults, so that a build has them.
	UPROPERTY()
	TObjectPtr<UStaticMesh> SphereMesh;

	UPROPERTY()
	TObjectPtr<UMaterialInterface> Paint;

	TSharedPtr<FFootworkSolverBall> InSolver;
	TArray<TWeakObjectPtr<AFootworkHoop>> Hoops; // in the order of the core's
	bool bHandled = false, bMeetsLevelHoops = true;
};
