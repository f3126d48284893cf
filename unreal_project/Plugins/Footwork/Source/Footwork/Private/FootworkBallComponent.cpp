#include "FootworkBallComponent.h"

#include "PhysicalMaterials/PhysicalMaterial.h"
#include "Physics/PhysicsInterfaceCore.h"

UFootworkBallComponent::UFootworkBallComponent(const FObjectInitializer& Initializer) : Super(Initializer)
{
	InitSphereRadius(12.0f);
	SetCollisionProfileName(TEXT("PhysicsActor"));
	BodyInstance.bSimulatePhysics = true;
	BodyInstance.bUseCCD = true;
	BodyInstance.LinearDamping = BodyInstance.AngularDamping = 0;
}

void UFootworkBallComponent::BeginPlay()
{
	Super::BeginPlay();
	UPhysicalMaterial* Material = NewObject<UPhysicalMaterial>(this);
	Material->Restitution = Restitution;
	Material->RestitutionCombineMode = EFrictionCombineMode::Max;
	Material->bOverrideRestitutionCombineMode = true;
	SetPhysMaterialOverride(Material);
	SetMassOverrideInKg(NAME_None, BallMassKg);
	const double RadiusCm = GetScaledSphereRadius();
	const double MomentKgCm2 = (bHollow ? 2.0 / 3 : 2.0 / 5) * BallMassKg * RadiusCm * RadiusCm;
	const FPhysicsActorHandle Handle = BodyInstance.GetBodyInstanceAsyncPhysicsTickHandle().Proxy;
	FPhysicsCommand::ExecuteWrite(Handle, [MomentKgCm2](const FPhysicsActorHandle& Locked)
	{
		FPhysicsActorHandle Actor = Locked;
		FPhysicsInterface::SetMassSpaceInertiaTensor_AssumesLocked(Actor, FVector(MomentKgCm2));
	});
}

void UFootworkBallComponent::Launch(FVector Location, FVector Velocity, FVector Spin)
{
	SetWorldLocation(Location, /*bSweep*/ false, nullptr, ETeleportType::TeleportPhysics);
	SetPhysicsLinearVelocity(Velocity);
	SetPhysicsAngularVelocityInRadians(Spin);
}
