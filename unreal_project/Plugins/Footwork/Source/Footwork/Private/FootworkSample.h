#pragma once

#include "CoreMinimal.h"
#include "FootworkCore/SampleLevels.h"
#include "FootworkScene.h"

#include "FootworkSample.generated.h"

class UFootworkCharacterComponent;
class UMaterialInterface;
class UStaticMesh;

/** A character that starts at the actor's origin, in a level of boxes and spheres. */
UCLASS(Abstract)
class AFootworkSample : public AFootworkScene
{
	GENERATED_BODY()

public:
	AFootworkSample();

	virtual void BeginPlay() override;

protected:
	virtual std::vector<Footwork::LevelPiece> PlanLevel() const { return {}; }
	FVector RootLocation() const;
	/** One line on the screen, for this frame. */
	static void Caption(const FString& Text);

	UPROPERTY(VisibleAnywhere, Category = "Footwork")
	TObjectPtr<UFootworkCharacterComponent> Character;

private:
	void AddPiece(const Footwork::LevelPiece& Piece);

	// Held by the class's defaults, so that a build has them.
	UPROPERTY()
	TObjectPtr<UStaticMesh> SphereMesh;

	UPROPERTY()
	TObjectPtr<UStaticMesh> CubeMesh;

	UPROPERTY()
	TObjectPtr<UMaterialInterface> Paint;
};
