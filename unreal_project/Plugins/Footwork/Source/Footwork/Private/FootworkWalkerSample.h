#pragma once

#include "CoreMinimal.h"
#include "FootworkScene.h"

#include "FootworkWalkerSample.generated.h"

class AFootworkAcrobat;
class UFootworkBallComponent;
class UFootworkCharacterComponent;

/** A walker that follows the mouse, beside an acrobat if the project has its brain. The left button shoves the walker, and the right throws a ball at it. */
UCLASS()
class AFootworkWalkerSample : public AFootworkScene
{
	GENERATED_BODY()

public:
	AFootworkWalkerSample();

	virtual void BeginPlay() override;
	virtual void EndPlay(const EEndPlayReason::Type Reason) override;
	virtual void Tick(float DeltaTime) override;

private:
	UPROPERTY(VisibleAnywhere, Category = "Footwork")
	TObjectPtr<UFootworkCharacterComponent> Walker;

	UPROPERTY(VisibleAnywhere, Category = "Footwork")
	TObjectPtr<UFootworkBallComponent> Ball;

	UPROPERTY(Transient)
	TObjectPtr<AFootworkAcrobat> Acrobat;
};
