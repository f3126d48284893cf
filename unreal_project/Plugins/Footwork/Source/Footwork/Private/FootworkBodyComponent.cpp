#include "FootworkBodyComponent.h"

#include "Components/StaticMeshComponent.h"
#include "Engine/StaticMesh.h"
#include "FootworkGlue.h"
#include "GameFramework/Actor.h"
#include "HAL/IConsoleManager.h"
#include "Physics/PhysicsInterfaceCore.h"
#include "PhysicsEngine/BodySetup.h"
#include "PhysicsProxy/SingleParticlePhysicsProxy.h"
#include "UObject/ConstructorHelpers.h"

// At Chaos's default of 8, a chain of stiff joints sags.
static TAutoConsoleVariable<int32> CVarFootworkPositionIterations(TEXT("Footwork.PositionIterations"), 64, TEXT("Solver iterations of ragdolls built from now on, up to 255."));

UFootworkBodyComponent::UFootworkBodyComponent(const FObjectInitializer& Initializer) : Super(Initializer)
{
	static ConstructorHelpers::FObjectFinder<UStaticMesh> Sphere(TEXT("/Engine/BasicShapes/Sphere.Sphere"));
	static ConstructorHelpers::FObjectFinder<UStaticMesh> Cylinder(TEXT("/Engine/BasicShapes/Cylinder.Cylinder"));
	static ConstructorHelpers::FObjectFinder<UStaticMesh> Cube(TEXT("/Engine/BasicShapes/Cube.Cube"));
	SphereMesh = Sphere.Object;
	CylinderMesh = Cylinder.Object;
	CubeMesh = Cube.Object;
}

static void FootworkAddShape(FKAggregateGeom& Geometry, const Footwork::ShapePlan& Shape)
{
	const FVector Centre = Footwork::ToUnreal(Shape.Frame.Position);
	if (Shape.Kind == Footwork::EShape::Sphere)
	{
		Geometry.SphereElems.Emplace_GetRef(static_cast<float>(Shape.RadiusCm)).Center = Centre;
	}
	else if (Shape.Kind == Footwork::EShape::Box)
	{
		Geometry.BoxElems.Emplace_GetRef(static_cast<float>(Shape.SizeCm.X), static_cast<float>(Shape.SizeCm.Y), static_cast<float>(Shape.SizeCm.Z)).Center = Centre;
	}
	else
	{
		FKSphylElem& Capsule = Geometry.SphylElems.Emplace_GetRef(static_cast<float>(Shape.RadiusCm), static_cast<float>(Shape.LengthCm));
		Capsule.Center = Centre;
		Capsule.Rotation = Footwork::ToUnreal(Shape.Frame.Rotation).Rotator();
	}
}

void UFootworkBodyComponent::Simulate(const Footwork::BodyPlan& Plan, const FTransform& Start, UPhysicalMaterial* Material, int32 CollisionGroup)
{
	constexpr double MaxSpinRadS = 100;
	Setup = NewObject<UBodySetup>(this);
	for (const Footwork::ShapePlan& Shape : Plan.Shapes) FootworkAddShape(Setup->AggGeom, Shape);
	Setup->CollisionTraceFlag = CTF_UseSimpleAsComplex;
	Setup->bNeverNeedsCookedCollisionData = true;
	Setup->PhysMaterial = Material;
	Setup->CreatePhysicsMeshes();

	SetMobility(EComponentMobility::Movable);
	SetCollisionProfileName(TEXT("Ragdoll")); // ignores pawns, and so the owner's capsule
	SetGenerateOverlapEvents(false);
	SetCanEverAffectNavigation(false);
	SetWorldTransform(Start);
	BodyInstance.bSimulatePhysics = true;
	BodyInstance.LinearDamping = BodyInstance.AngularDamping = 0;
	// Whatever the project's own cap: a foot in a somersault spins with the body and with each joint of its leg.
	BodyInstance.bOverrideMaxAngularVelocity = true;
	BodyInstance.MaxAngularVelocity = static_cast<float>(MaxSpinRadS * Footwork::DegreesPerRad);
	RegisterComponent();
	BodyInstance.SetInertiaConditioningEnabled(false);

	// Last, because most setters of the body instance compute the mass anew.
	const FPhysicsActorHandle Handle = BodyInstance.GetBodyInstanceAsyncPhysicsTickHandle().Proxy;
	FPhysicsCommand::ExecuteWrite(Handle, [&](const FPhysicsActorHandle& Locked)
	{
		FPhysicsActorHandle Actor = Locked;
		FPhysicsInterface::SetMass_AssumesLocked(Actor, static_cast<float>(Plan.MassKg));
		FPhysicsInterface::SetMassSpaceInertiaTensor_AssumesLocked(Actor, Footwork::ToUnreal(Plan.MomentsKgCm2));
		FPhysicsInterface::SetComLocalPose_AssumesLocked(Actor, Footwork::ToUnreal(Plan.MassFrame));
		Chaos::FRigidBodyHandle_External& Body = Actor->GetGameThreadAPI();
		Body.SetPositionSolverIterationCount(static_cast<uint32>(std::clamp(CVarFootworkPositionIterations.GetValueOnGameThread(), 1, 255)));
		Body.SetVelocitySolverIterationCount(8);
		Body.SetSleepType(Chaos::ESleepType::NeverSleep);
		Actor->GetRigidParticleUnsafe()->SetCollisionGroup(CollisionGroup);
	});
}

void UFootworkBodyComponent::ShowShapes(const Footwork::BodyPlan& Plan)
{
	for (const Footwork::ShapePlan& Shape : Plan.Shapes)
	{
		const double Width = 2 * Shape.RadiusCm;
		if (Shape.Kind == Footwork::EShape::Box) AddMesh(CubeMesh, Shape.Frame, Shape.SizeCm);
		else if (Shape.Kind == Footwork::EShape::Sphere) AddMesh(SphereMesh, Shape.Frame, {Width, Width, Width});
		else
		{
			AddMesh(CylinderMesh, Shape.Frame, {Width, Width, Shape.LengthCm});
			for (const double End : {-0.5, 0.5})
			{
				const Footwork::Vec Along = Footwork::Rotate(Shape.Frame.Rotation, {0, 0, End * Shape.LengthCm});
				AddMesh(SphereMesh, {Shape.Frame.Position + Along, {}}, {Width, Width, Width});
			}
		}
	}
}

void UFootworkBodyComponent::AddMesh(UStaticMesh* Mesh, const Footwork::Pose& Frame, Footwork::Vec SizeCm)
{
	UStaticMeshComponent* Part = NewObject<UStaticMeshComponent>(GetOwner());
	Part->SetStaticMesh(Mesh);
	Part->SetCollisionProfileName(TEXT("NoCollision"));
	Part->SetupAttachment(this);
	Part->SetRelativeTransform(Footwork::ToUnreal(Frame));
	Part->SetRelativeScale3D(Footwork::ToUnreal(SizeCm * (1 / Footwork::BasicShapeSizeCm)));
	Part->RegisterComponent();
}

void UFootworkBodyComponent::DestroyWithShapes()
{
	TArray<USceneComponent*> Parts;
	GetChildrenComponents(false, Parts);
	for (USceneComponent* Part : Parts) Part->DestroyComponent();
	DestroyComponent();
}

FBoxSphereBounds UFootworkBodyComponent::CalcBounds(const FTransform& LocalToWorld) const
{
	return Setup ? FBoxSphereBounds(Setup->AggGeom.CalcAABB(LocalToWorld)) : Super::CalcBounds(LocalToWorld);
}
