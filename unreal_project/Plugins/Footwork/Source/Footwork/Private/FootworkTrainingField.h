#pragma once

#include "CoreMinimal.h"
#include "FootworkScene.h"

#include "FootworkTrainingField.generated.h"

struct FFootworkTraining;

/** Joins the training run on this machine when play begins, and builds the characters that it asks for. */
UCLASS()
class AFootworkTrainingField : public AFootworkScene
{
	GENERATED_BODY()

public:
	AFootworkTrainingField() { bAsyncPhysicsTickEnabled = true; }

	UPROPERTY(EditAnywhere, Category = "Footwork", meta = (ClampMin = "1", ClampMax = "65535"))
	int32 Port = 5003;

	virtual void BeginPlay() override;
	virtual void EndPlay(const EEndPlayReason::Type Reason) override;
	virtual void Tick(float DeltaTime) override;
	virtual void AsyncPhysicsTickActor(float DeltaTime, float SimTime) override;

private:
	void End(const FString& Why, bool bProblem);

	TSharedPtr<FFootworkTraining> Training;
	bool bLaunchedByTrainer = false;
};
