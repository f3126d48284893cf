#include "FootworkBallComponent.h"

#include "Components/StaticMeshComponent.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "FootworkGlue.h"
#include "FootworkHoop.h"
#include "FootworkSolverBall.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "PhysicalMaterials/PhysicalMaterial.h"
#include "Physics/PhysicsInterfaceCore.h"
#include "PhysicsProxy/SingleParticlePhysicsProxy.h"
#include "UObject/ConstructorHelpers.h"

UFootworkBallComponent::UFootworkBallComponent(const FObjectInitializer& Initializer) : Super(Initializer)
{
	constexpr double MaxSpinRadS = 200; // it rolls at up to 24 m/s
	PrimaryComponentTick.bCanEverTick = true;
	PrimaryComponentTick.TickGroup = TG_PostPhysics;
	InitSphereRadius(12.0f);
	SetCollisionProfileName(TEXT("PhysicsActor"));
	BodyInstance.bSimulatePhysics = true;
	BodyInstance.bUseCCD = true;
	BodyInstance.LinearDamping = BodyInstance.AngularDamping = 0;
	BodyInstance.bOverrideMaxAngularVelocity = true;
	BodyInstance.MaxAngularVelocity = static_cast<float>(MaxSpinRadS * Footwork::DegreesPerRad);
	SphereMesh = ConstructorHelpers::FObjectFinder<UStaticMesh>(TEXT("/Engine/BasicShapes/Sphere.Sphere")).Object;
	Paint = ConstructorHelpers::FObjectFinder<UMaterialInterface>(TEXT("/Engine/BasicShapes/BasicShapeMaterial.BasicShapeMaterial")).Object;
}

void UFootworkBallComponent::BeginPlay()
{
	Super::BeginPlay();
	// Otherwise a character's Begin Play came first, and has done so.
	if (!bHandled) ApplyValues();
	SetAsyncPhysicsTickEnabled(true);
}

void UFootworkBallComponent::EndPlay(const EEndPlayReason::Type Reason)
{
	SetAsyncPhysicsTickEnabled(false);
	Super::EndPlay(Reason);
}

void UFootworkBallComponent::BeHandled(const Footwork::FreeBallSpec& Spec, int32 CollisionGroup)
{
	bHandled = true;
	BallMassKg = static_cast<float>(Spec.MassKg);
	InertiaShare = static_cast<float>(Spec.InertiaShare);
	Restitution = static_cast<float>(Spec.Restitution);
	Friction = static_cast<float>(Spec.Friction);
	Grip = static_cast<float>(Spec.Grip);
	RollingDeceleration = static_cast<float>(Spec.RollingMS2 * Footwork::CmPerM);
	BodyRestitution = static_cast<float>(Spec.BodyRestitution);
	Drag = static_cast<float>(Spec.Drag);
	Lift = static_cast<float>(Spec.Lift);
	SetSphereRadius(static_cast<float>(Spec.RadiusM * Footwork::CmPerM) / GetShapeScale());
	SetCollisionResponseToChannel(ECC_Pawn, ECR_Ignore); // or its player's capsule would kick it away
	ApplyValues();
	FPhysicsCommand::ExecuteWrite(BodyInstance.GetBodyInstanceAsyncPhysicsTickHandle().Proxy, [CollisionGroup](const FPhysicsActorHandle& Actor)
	{
		Actor->GetGameThreadAPI().SetSleepType(Chaos::ESleepType::NeverSleep);
		Actor->GetRigidParticleUnsafe()->SetCollisionGroup(CollisionGroup);
	});
}

void UFootworkBallComponent::ApplyValues()
{
	UPhysicalMaterial* Material = NewObject<UPhysicalMaterial>(this);
	Material->Restitution = BodyRestitution > 0 ? BodyRestitution : Restitution;
	Material->Friction = Material->StaticFriction = Grip;
	Material->FrictionCombineMode = EFrictionCombineMode::Max;
	// A ragdoll's Min overrules Average, so that a handled ball does not bounce off a hand unless it should.
	Material->RestitutionCombineMode = bHandled && BodyRestitution <= 0 ? EFrictionCombineMode::Average : EFrictionCombineMode::Max;
	Material->bOverrideFrictionCombineMode = Material->bOverrideRestitutionCombineMode = true;
	SetPhysMaterialOverride(Material);
	SetMassOverrideInKg(NAME_None, BallMassKg);
	BodyInstance.SetInertiaConditioningEnabled(false);

	const double RadiusCm = GetScaledSphereRadius(), Share = InertiaShare > 0 ? InertiaShare : bHollow ? 2.0 / 3 : 2.0 / 5;
	const double MomentKgCm2 = Share * BallMassKg * RadiusCm * RadiusCm;
	const FPhysicsActorHandle Handle = BodyInstance.GetBodyInstanceAsyncPhysicsTickHandle().Proxy;
	FPhysicsCommand::ExecuteWrite(Handle, [MomentKgCm2](const FPhysicsActorHandle& Locked)
	{
		FPhysicsActorHandle Actor = Locked;
		FPhysicsInterface::SetMassSpaceInertiaTensor_AssumesLocked(Actor, FVector(MomentKgCm2));
	});
	if (!InSolver.IsValid()) InSolver = MakeShared<FFootworkSolverBall>(*this);
	InSolver->Physics.Flight = {{RadiusCm / Footwork::CmPerM, BallMassKg, Share, Restitution, Friction, Grip, RollingDeceleration / Footwork::CmPerM, Drag, Lift, BodyRestitution}, -GetWorld()->GetGravityZ()};
}

void UFootworkBallComponent::Show()
{
	const double RadiusCm = GetScaledSphereRadius();
	const bool bFootball = (Drag > 0 || Lift > 0) && BodyRestitution > 0;
	ShowSphere(FVector(0, 0, 0), RadiusCm, bFootball ? FLinearColor(0.92f, 0.92f, 0.89f) : FLinearColor(0.76f, 0.16f, 0.02f));
	// For each patch, a smaller sphere just breaks the surface at a corner of an icosahedron.
	for (int32 Patch = 0; bFootball && Patch < 12; ++Patch)
	{
		const double A = Patch % 2 == 0 ? 1 : -1, B = Patch % 4 < 2 ? 1.618 : -1.618;
		const Footwork::Vec Corner = Patch < 4 ? Footwork::Vec{0, A, B} : Patch < 8 ? Footwork::Vec{A, B, 0} : Footwork::Vec{B, 0, A};
		ShowSphere(Footwork::ToUnreal(Footwork::Unit(Corner) * (0.33 * RadiusCm)), 0.7 * RadiusCm, FLinearColor(0.01f, 0.01f, 0.02f));
	}
}

void UFootworkBallComponent::ShowSphere(FVector Centre, double RadiusCm, FLinearColor Colour)
{
	UStaticMeshComponent* Look = NewObject<UStaticMeshComponent>(GetOwner());
	Look->SetStaticMesh(SphereMesh);
	Look->SetCollisionProfileName(TEXT("NoCollision"));
	Look->SetupAttachment(this);
	Look->SetRelativeLocation(Centre);
	Look->SetRelativeScale3D(FVector(2 * RadiusCm / Footwork::BasicShapeSizeCm));
	Look->RegisterComponent();
	if (UMaterialInstanceDynamic* Coat = Look->CreateDynamicMaterialInstance(0, Paint)) Coat->SetVectorParameterValue(TEXT("Color"), Colour);
}

void UFootworkBallComponent::Launch(FVector Location, FVector Velocity, FVector Spin)
{
	constexpr int32 StepsToReachTheSolver = 4;
	SetWorldLocation(Location, /*bSweep*/ false, nullptr, ETeleportType::TeleportPhysics);
	SetPhysicsLinearVelocity(Velocity);
	SetPhysicsAngularVelocityInRadians(Spin);
	if (InSolver.IsValid()) InSolver->Physics.LeaveAlone(StepsToReachTheSolver);
}

void UFootworkBallComponent::AsyncPhysicsTickComponent(float DeltaTime, float SimTime)
{
	Super::AsyncPhysicsTickComponent(DeltaTime, SimTime);
	if (InSolver.IsValid()) InSolver->BeforeStep(DeltaTime);
}

void UFootworkBallComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction)
{
	Super::TickComponent(DeltaTime, TickType, TickFunction);
	if (!InSolver.IsValid()) return;
	Footwork::BallPhysics& Physics = InSolver->Physics;
	const std::vector<size_t> Baskets = Physics.TakeBaskets();
	if (!bMeetsLevelHoops) return;
	const TArray<TWeakObjectPtr<AFootworkHoop>> Earlier = std::exchange(Hoops, {});
	Physics.Hoops.clear();
	for (TActorIterator<AFootworkHoop> Hoop(GetWorld()); Hoop; ++Hoop)
	{
		Hoops.Add(*Hoop);
		Physics.Hoops.push_back({{Footwork::ToCore(Hoop->GetRimLocation()), Footwork::ToCore(Hoop->GetActorTransform().GetRotation())}});
	}
	for (const size_t Basket : Baskets)
	{
		if (const AFootworkHoop* Hoop = Earlier[static_cast<int32>(Basket)].Get()) Hoop->OnBasket.Broadcast(this, Hoop->GetRimLocation());
	}
}
