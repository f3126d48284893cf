#include "FootworkWalkerSample.h"

#include "Components/StaticMeshComponent.h"
#include "DrawDebugHelpers.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "FootworkAcrobat.h"
#include "FootworkBallComponent.h"
#include "FootworkCharacterComponent.h"
#include "FootworkCommands.h"
#include "GameFramework/PlayerController.h"
#include "InputCoreTypes.h"
#include "UObject/ConstructorHelpers.h"

AFootworkWalkerSample::AFootworkWalkerSample()
{
	Walker = CreateDefaultSubobject<UFootworkCharacterComponent>(TEXT("Walker"));
	Walker->bActorFollows = false; // the actor is also the floor
	Walker->RestartAfterFall = 2;
	Ball = CreateDefaultSubobject<UFootworkBallComponent>(TEXT("Ball"));
	Ball->SetupAttachment(GetRootComponent());
	Ball->SetRelativeTransform(FTransform(FQuat::Identity, FVector(200, 200, 180)));
	UStaticMeshComponent* Look = CreateDefaultSubobject<UStaticMeshComponent>(TEXT("BallMesh"));
	Look->SetupAttachment(Ball);
	Look->SetStaticMesh(ConstructorHelpers::FObjectFinder<UStaticMesh>(TEXT("/Engine/BasicShapes/Sphere.Sphere")).Object);
	Look->SetRelativeScale3D(FVector(0.24));
	Look->SetCollisionProfileName(TEXT("NoCollision"));
}

void AFootworkWalkerSample::BeginPlay()
{
	// Before the walker's own Begin Play, which checks the step.
	UseFixedPhysicsSteps(Footwork::PhysicsHzOfBrains({Walker->BrainName, AFootworkAcrobat::BrainName}));
	SetFloorFriction(1);
	Super::BeginPlay();
	if (!AFootworkAcrobat::HasBrain()) return;
	const FRotator SideOnToTheCamera(0, 90, 0);
	Acrobat = GetWorld()->SpawnActor<AFootworkAcrobat>(AFootworkAcrobat::StaticClass(), GetActorLocation() + FVector(100, -250, 0), SideOnToTheCamera);
}

void AFootworkWalkerSample::EndPlay(const EEndPlayReason::Type Reason)
{
	if (Reason == EEndPlayReason::Destroyed && IsValid(Acrobat)) Acrobat->Destroy();
	Super::EndPlay(Reason);
}

void AFootworkWalkerSample::Tick(float DeltaTime)
{
	Super::Tick(DeltaTime);
	const FVector Root = Walker->GetBodyTransform(NAME_None).GetLocation();
	Watch(Root, 600, DeltaTime);

	const APlayerController* Player = GetWorld()->GetFirstPlayerController();
	FVector Eye, Ray;
	if (!Player || !Player->DeprojectMousePositionToWorld(Eye, Ray) || Ray.Z > -0.01) return;
	const FVector Goal = Eye + Ray * ((GetActorLocation().Z - Eye.Z) / Ray.Z);
	Walker->SetGoalPosition(Goal);
	DrawDebugSphere(GetWorld(), Goal, 15.0f, 8, FColor::Green);
	const FVector Away = (Root - Goal).GetSafeNormal2D();
	if (Player->WasInputKeyJustPressed(EKeys::LeftMouseButton)) Walker->AddHit(Away * 3000.0, Root);
	if (Player->WasInputKeyJustPressed(EKeys::RightMouseButton)) Ball->Launch(Root - Away * 300.0, Away * 800.0 + FVector(0, 0, 250), FVector(0, 0, 0));
}
