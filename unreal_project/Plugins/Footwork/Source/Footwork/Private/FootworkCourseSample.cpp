#include "FootworkCourseSample.h"

#include "FootworkCharacterComponent.h"

AFootworkCourseSample::AFootworkCourseSample()
{
	Character->BrainName = TEXT("terrain_mixed");
	Character->bDrawHeightmap = true;
	LowerFloor(Footwork::CourseFloorDepthCm);
}

void AFootworkCourseSample::BeginPlay()
{
	Super::BeginPlay();
	Orbit(GetActorLocation(), 60);
}

void AFootworkCourseSample::Tick(float DeltaTime)
{
	Super::Tick(DeltaTime);
	Watch(RootLocation(), 700, DeltaTime);
	Character->SetGoalDirection(GetActorRotation().Vector());
	const FVector Progress = GetActorTransform().InverseTransformPosition(RootLocation());
	if (Progress.X > Footwork::CourseFinishCm || Progress.Z < -Footwork::CourseFloorDepthCm / 2) Character->Restart();
}
