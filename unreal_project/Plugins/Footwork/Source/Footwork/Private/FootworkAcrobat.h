#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"

#include "FootworkAcrobat.generated.h"

class UFootworkCharacterComponent;

/** Turns backflips, and after a fall starts again where it was put. */
UCLASS()
class AFootworkAcrobat : public AActor
{
	GENERATED_BODY()

public:
	AFootworkAcrobat();

	static constexpr const TCHAR* BrainName = TEXT("backflip");

	static bool HasBrain();

private:
	UPROPERTY(VisibleAnywhere, Category = "Footwork")
	TObjectPtr<UFootworkCharacterComponent> Character;
};
