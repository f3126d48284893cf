#include "FootworkHoop.h"

#include "Components/InstancedStaticMeshComponent.h"
#include "Engine/StaticMesh.h"
#include "FootworkCore/SampleLevels.h"
#include "FootworkGlue.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "UObject/ConstructorHelpers.h"

AFootworkHoop::AFootworkHoop()
{
	UStaticMesh* Cube = ConstructorHelpers::FObjectFinder<UStaticMesh>(TEXT("/Engine/BasicShapes/Cube.Cube")).Object;
	UStaticMesh* Cylinder = ConstructorHelpers::FObjectFinder<UStaticMesh>(TEXT("/Engine/BasicShapes/Cylinder.Cylinder")).Object;
	Paint = ConstructorHelpers::FObjectFinder<UMaterialInterface>(TEXT("/Engine/BasicShapes/BasicShapeMaterial.BasicShapeMaterial")).Object;
	SetRootComponent(CreateDefaultSubobject<USceneComponent>(TEXT("Origin")));
	for (const Footwork::HoopPart& Look : Footwork::HoopLooks())
	{
		UInstancedStaticMeshComponent* Part = CreateDefaultSubobject<UInstancedStaticMeshComponent>(FName(*Footwork::ToUnreal(Look.Name)));
		Part->SetupAttachment(GetRootComponent());
		Part->SetUsingAbsoluteScale(true); // the ball meets it at its regulation size, whatever the actor's scale
		Part->SetStaticMesh(Look.Shapes[0].Kind == Footwork::EShape::Box ? Cube : Cylinder);
		Part->SetCollisionProfileName(TEXT("NoCollision"));
		Parts.Add(Part);
	}
}

void AFootworkHoop::OnConstruction(const FTransform& Transform)
{
	Super::OnConstruction(Transform);
	int32 Index = 0;
	for (const Footwork::HoopPart& Look : Footwork::HoopLooks())
	{
		UInstancedStaticMeshComponent* Part = Parts[Index++];
		Part->ClearInstances();
		for (const Footwork::ShapePlan& Shape : Look.Shapes)
		{
			const Footwork::Vec SizeCm = Shape.Kind == Footwork::EShape::Box ? Shape.SizeCm : Footwork::Vec{2 * Shape.RadiusCm, 2 * Shape.RadiusCm, Shape.LengthCm};
			const FVector Centre = Footwork::ToUnreal(Shape.Frame.Position) + FVector(0, 0, Footwork::RimHeightCm);
			Part->AddInstance(FTransform(Footwork::ToUnreal(Shape.Frame.Rotation), Centre, Footwork::ToUnreal(SizeCm * (1 / Footwork::BasicShapeSizeCm))));
		}
		const FLinearColor Colour(static_cast<float>(Look.Colour.X), static_cast<float>(Look.Colour.Y), static_cast<float>(Look.Colour.Z));
		if (UMaterialInstanceDynamic* Coat = Part->CreateDynamicMaterialInstance(0, Paint)) Coat->SetVectorParameterValue(TEXT("Color"), Colour);
	}
}

FVector AFootworkHoop::GetRimLocation() const
{
	return GetActorLocation() + GetActorTransform().GetRotation().RotateVector(FVector(0, 0, Footwork::RimHeightCm));
}
