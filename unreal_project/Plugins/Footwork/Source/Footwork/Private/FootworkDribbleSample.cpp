#include "FootworkDribbleSample.h"

#include "Components/PrimitiveComponent.h"
#include "Engine/World.h"
#include "FootworkCharacterComponent.h"
#include "GameFramework/PlayerController.h"
#include "InputCoreTypes.h"

AFootworkDribbleSample::AFootworkDribbleSample()
{
	Character->BrainName = TEXT("dribble");
}

void AFootworkDribbleSample::Tick(float DeltaTime)
{
	constexpr double LostBeyondCm = 400;
	Super::Tick(DeltaTime);
	Watch(RootLocation(), 500, DeltaTime);
	// This brain cannot fetch a ball that has got away.
	const UPrimitiveComponent* Ball = Character->GetBall();
	if (Ball && (Ball->GetComponentLocation() - RootLocation()).Size() > LostBeyondCm) Character->Restart();
	const APlayerController* Player = GetWorld()->GetFirstPlayerController();
	if (!Player) return;
	const double Turn = Player->GetInputAnalogKeyState(EKeys::Gamepad_LeftX) + (Player->IsInputKeyDown(EKeys::D) ? 1.0 : 0.0) - (Player->IsInputKeyDown(EKeys::A) ? 1.0 : 0.0);
	const FString Skill = Turn < -0.5 ? TEXT("dribble_left") : Turn > 0.5 ? TEXT("dribble_right") : TEXT("dribble_forward");
	Character->SetGoalChoice(Skill, TEXT("skill"));
	if (Player->WasInputKeyJustPressed(EKeys::R) || Player->WasInputKeyJustPressed(EKeys::Gamepad_FaceButton_Right)) Character->Restart();
	Caption(TEXT("A and D turn, R restart.   ") + Skill);
}
