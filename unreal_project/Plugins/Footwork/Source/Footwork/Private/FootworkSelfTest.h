#pragma once

#include "CoreMinimal.h"
#include "FootworkScene.h"

#include "FootworkSelfTest.generated.h"

struct FFootworkExam;

/** Checks axes, units and drives against recorded values, walks a brain for 20 s, and names what is off. */
UCLASS()
class AFootworkSelfTest : public AFootworkScene
{
	GENERATED_BODY()

public:
	AFootworkSelfTest() { bAsyncPhysicsTickEnabled = true; }

	/** A folder in Content/Footwork/Brains. */
	UPROPERTY(EditAnywhere, Category = "Footwork")
	FString BrainName = TEXT("walk");

	virtual void BeginPlay() override;
	virtual void EndPlay(const EEndPlayReason::Type Reason) override;
	virtual void Tick(float DeltaTime) override;
	virtual void AsyncPhysicsTickActor(float DeltaTime, float SimTime) override;

private:
	TSharedPtr<FFootworkExam> Exam;
};
