#include "FootworkAcrobat.h"

#include "Components/SceneComponent.h"
#include "FootworkBrain.h"
#include "FootworkCharacterComponent.h"

AFootworkAcrobat::AFootworkAcrobat()
{
	SetRootComponent(CreateDefaultSubobject<USceneComponent>(TEXT("Origin")));
	Character = CreateDefaultSubobject<UFootworkCharacterComponent>(TEXT("Character"));
	Character->BrainName = BrainName;
	Character->bActorFollows = false;
	Character->RestartAfterFall = 2;
}

bool AFootworkAcrobat::HasBrain()
{
	return FFootworkBrain::Exists(BrainName);
}
