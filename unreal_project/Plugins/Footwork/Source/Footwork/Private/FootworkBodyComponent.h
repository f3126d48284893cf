#pragma once

#include "Components/PrimitiveComponent.h"
#include "CoreMinimal.h"
#include "FootworkCore/Plan.h"

#include "FootworkBodyComponent.generated.h"

class UBodySetup;
class UPhysicalMaterial;
class UStaticMesh;

/** One rigid body of a ragdoll, with collision shapes made at run time. */
UCLASS()
class UFootworkBodyComponent : public UPrimitiveComponent
{
	GENERATED_BODY()

public:
	UFootworkBodyComponent(const FObjectInitializer& Initializer);

	/** Registers the component. Bodies of two different groups above 0 never collide. */
	void Simulate(const Footwork::BodyPlan& Plan, const FTransform& Start, UPhysicalMaterial* Material, int32 CollisionGroup);
	void ShowShapes(const Footwork::BodyPlan& Plan);
	void DestroyWithShapes();

	virtual UBodySetup* GetBodySetup() override { return Setup; }
	virtual FBoxSphereBounds CalcBounds(const FTransform& LocalToWorld) const override;

private:
	void AddMesh(UStaticMesh* Mesh, const Footwork::Pose& Frame, Footwork::Vec SizeCm);

	UPROPERTY(Transient)
	TObjectPtr<UBodySetup> Setup;

	// Held by the class's defaults, so that a build has them.
	UPROPERTY()
	TObjectPtr<UStaticMesh> SphereMesh;

	UPROPERTY()
	TObjectPtr<UStaticMesh> CylinderMesh;

	UPROPERTY()
	TObjectPtr<UStaticMesh> CubeMesh;
};
