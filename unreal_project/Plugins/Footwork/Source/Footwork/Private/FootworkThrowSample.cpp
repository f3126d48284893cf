#include "FootworkThrowSample.h"

#include "DrawDebugHelpers.h"
#include "FootworkCharacterComponent.h"

AFootworkThrowSample::AFootworkThrowSample()
{
	Character->BrainName = TEXT("throw");
}

void AFootworkThrowSample::Tick(float DeltaTime)
{
	Super::Tick(DeltaTime);
	Watch(RootLocation(), 600, DeltaTime);
	if (Character->IsHoldingBall() && !bWasHolding)
	{
		// Where the shipped brain has practised: ahead and to its left.
		const FRotator Bearing(0, GetActorRotation().Yaw - FMath::FRandRange(42.0, 50.0), 0);
		Target = RootLocation() + Bearing.Vector() * FMath::FRandRange(260.0, 340.0);
		Target.Z = GetActorLocation().Z + FMath::FRandRange(100.0, 125.0);
		Character->SetGoalPosition(Target);
	}
	bWasHolding = Character->IsHoldingBall();
	DrawDebugSphere(GetWorld(), Target, 20.0f, 12, FColor::Green);
}
