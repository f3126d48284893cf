#include "FootworkAcrobat.h"

#include "Components/SceneComponent.h"
#include "FootworkBrain.h"
#include "FootworkCharacterComponent.h"

static const TCHAR* const GFootworkFlipBrain = TEXT("backflip");

AFootworkAcrobat::AFootworkAcrobat()
{
	SetRootComponent(CreateDefaultSubobject<USceneComponent>(TEXT("Origin")));
	Character = CreateDefaultSubobject<UFootworkCharacterComponent>(TEXT("Character"));
	Character->BrainName = GFootworkFlipBrain;
	Character->bActorFollows = false;
	Character->RestartAfterFall = 2;
}

bool AFootworkAcrobat::HasBrain()
{
	return FFootworkBrain::Exists(GFootworkFlipBrain);
}
