#include "FootworkScene.h"

#include "Camera/CameraComponent.h"
#include "Components/StaticMeshComponent.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "GameFramework/PlayerController.h"
#include "PBDRigidsSolver.h"
#include "PhysicalMaterials/PhysicalMaterial.h"
#include "Physics/Experimental/PhysScene_Chaos.h"
#include "UObject/ConstructorHelpers.h"

AFootworkScene::AFootworkScene()
{
	PrimaryActorTick.bCanEverTick = true;
	SetRootComponent(CreateDefaultSubobject<USceneComponent>(TEXT("Origin")));
	Floor = CreateDefaultSubobject<UStaticMeshComponent>(TEXT("Floor"));
	Floor->SetupAttachment(GetRootComponent());
	Floor->SetStaticMesh(ConstructorHelpers::FObjectFinder<UStaticMesh>(TEXT("/Engine/BasicShapes/Cube.Cube")).Object);
	// A metre cube, stretched to 600 m a side.
	Floor->SetRelativeTransform(FTransform(FQuat::Identity, FVector(0, 0, -50), FVector(600, 600, 1)));
	Floor->SetCollisionProfileName(TEXT("BlockAll"));
	Camera = CreateDefaultSubobject<UCameraComponent>(TEXT("Camera"));
	Camera->SetupAttachment(GetRootComponent());
	Camera->SetRelativeTransform(FTransform(FRotator(-30, 0, 0).Quaternion(), FVector(-500, 0, 400)));
}

void AFootworkScene::BeginPlay()
{
	Super::BeginPlay();
	if (APlayerController* Player = GetWorld()->GetFirstPlayerController())
	{
		Player->SetViewTarget(this);
		Player->SetShowMouseCursor(true);
	}
}

void AFootworkScene::UseFixedPhysicsSteps(int32 StepsPerSecond)
{
	GetWorld()->GetPhysicsScene()->GetSolver()->EnableAsyncMode(1.0 / StepsPerSecond);
}

void AFootworkScene::SetFloorFriction(float Friction)
{
	SetFriction(*Floor, Friction);
}

void AFootworkScene::SetFriction(UPrimitiveComponent& Part, float Friction)
{
	UPhysicalMaterial* Material = NewObject<UPhysicalMaterial>(this);
	Material->Friction = Material->StaticFriction = Friction;
	Part.SetPhysMaterialOverride(Material);
}

void AFootworkScene::LowerFloor(double DepthCm)
{
	Floor->SetRelativeLocation(Floor->GetRelativeLocation() - FVector(0, 0, DepthCm));
}

void AFootworkScene::Orbit(const FVector& Subject, double Degrees)
{
	const FQuat Turn = FRotator(0, Degrees, 0).Quaternion();
	const FTransform View = Camera->GetComponentTransform();
	Camera->SetWorldTransform(FTransform(Turn * View.GetRotation(), Subject + Turn.RotateVector(View.GetLocation() - Subject)));
}

FVector AFootworkScene::ViewAhead() const
{
	return Camera->GetForwardVector().GetSafeNormal2D();
}

void AFootworkScene::Watch(const FVector& Subject, double DistanceCm, float DeltaTime)
{
	const FVector Wanted = Subject - Camera->GetForwardVector() * DistanceCm;
	Camera->SetWorldLocation(FMath::VInterpTo(Camera->GetComponentLocation(), Wanted, DeltaTime, 2.0f));
}
