#pragma once

#include "CoreMinimal.h"
#include "FootworkScene.h"

#include "FootworkWalkerSample.generated.h"

class UFootworkBallComponent;
class UFootworkCharacterComponent;

/** A walker that follows the mouse. The left button shoves it, and the right throws a ball at it. */
UCLASS()
class AFootworkWalkerSample : public AFootworkScene
{
	GENERATED_BODY()

public:
	AFootworkWalkerSample();

	virtual void BeginPlay() override;
	virtual void Tick(float DeltaTime) override;

private:
	UFUNCTION()
	void StartCountdown(FName Body, FVector Location);

	UPROPERTY(VisibleAnywhere, Category = "Footwork")
	TObjectPtr<UFootworkCharacterComponent> Walker;

	UPROPERTY(VisibleAnywhere, Category = "Footwork")
	TObjectPtr<UFootworkBallComponent> Ball;

	float SecondsUntilRestart = 0;
};
