#include "FootworkSample.h"

#include "Components/StaticMeshComponent.h"
#include "Engine/Engine.h"
#include "Engine/StaticMesh.h"
#include "FootworkCharacterComponent.h"
#include "FootworkCommands.h"
#include "FootworkGlue.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "UObject/ConstructorHelpers.h"

AFootworkSample::AFootworkSample()
{
	Character = CreateDefaultSubobject<UFootworkCharacterComponent>(TEXT("Character"));
	Character->bActorFollows = false; // the actor is also the level
	Character->RestartAfterFall = 2;
	SphereMesh = ConstructorHelpers::FObjectFinder<UStaticMesh>(TEXT("/Engine/BasicShapes/Sphere.Sphere")).Object;
	CubeMesh = ConstructorHelpers::FObjectFinder<UStaticMesh>(TEXT("/Engine/BasicShapes/Cube.Cube")).Object;
	Paint = ConstructorHelpers::FObjectFinder<UMaterialInterface>(TEXT("/Engine/BasicShapes/BasicShapeMaterial.BasicShapeMaterial")).Object;
}

void AFootworkSample::BeginPlay()
{
	// Before the character's own Begin Play, which checks the step and looks for the ground.
	UseFixedPhysicsSteps(Footwork::PhysicsHzOfBrains({Character->BrainName}));
	SetFloorFriction(1);
	for (const Footwork::LevelPiece& Piece : PlanLevel()) AddPiece(Piece);
	Super::BeginPlay();
}

void AFootworkSample::AddPiece(const Footwork::LevelPiece& Piece)
{
	const Footwork::ShapePlan& Shape = Piece.Shape;
	const bool bRound = Shape.Kind == Footwork::EShape::Sphere, bLoose = Piece.MassKg > 0;
	const Footwork::Vec SizeCm = bRound ? Footwork::Vec{2, 2, 2} * Shape.RadiusCm : Shape.SizeCm;
	UStaticMeshComponent* Part = NewObject<UStaticMeshComponent>(this);
	Part->SetStaticMesh(bRound ? SphereMesh : CubeMesh);
	Part->SetCollisionProfileName(bLoose ? TEXT("PhysicsActor") : TEXT("BlockAll"));
	Part->SetupAttachment(GetRootComponent());
	Part->SetRelativeTransform(Footwork::ToUnreal(Shape.Frame));
	Part->SetRelativeScale3D(Footwork::ToUnreal(SizeCm * (1 / Footwork::BasicShapeSizeCm)));
	Part->RegisterComponent();
	SetFriction(*Part, 1);
	const FLinearColor Colour = !bLoose ? FLinearColor(0.2f, 0.3f, 0.4f) : bRound ? FLinearColor(0.7f, 0.2f, 0.05f) : FLinearColor(0.5f, 0.3f, 0.13f);
	if (UMaterialInstanceDynamic* Coat = Part->CreateDynamicMaterialInstance(0, Paint)) Coat->SetVectorParameterValue(TEXT("Color"), Colour);
	if (!bLoose) return;
	Part->SetMassOverrideInKg(NAME_None, static_cast<float>(Piece.MassKg));
	Part->SetSimulatePhysics(true);
}

FVector AFootworkSample::RootLocation() const
{
	return Character->GetBodyTransform(NAME_None).GetLocation();
}

void AFootworkSample::Caption(const FString& Text)
{
	if (GEngine) GEngine->AddOnScreenDebugMessage(INDEX_NONE, 0.0f, FColor::White, Text);
}
