#include "FootworkHeroSample.h"

#include "Engine/World.h"
#include "FootworkCharacterComponent.h"
#include "GameFramework/PlayerController.h"
#include "InputCoreTypes.h"

/** From -1 to 1, by two keys or by a stick's axis. */
static double FootworkAxis(const APlayerController& Player, const FKey& Less, const FKey& More, const FKey& Stick)
{
	return Player.GetInputAnalogKeyState(Stick) + (Player.IsInputKeyDown(More) ? 1.0 : 0.0) - (Player.IsInputKeyDown(Less) ? 1.0 : 0.0);
}

AFootworkHeroSample::AFootworkHeroSample()
{
	Character->BrainName = TEXT("hero");
}

void AFootworkHeroSample::Tick(float DeltaTime)
{
	constexpr double OrbitDegS = 120, WalkingPush = 0.4, KnockDownCmS = 320;
	Super::Tick(DeltaTime);
	Watch(RootLocation(), 500, DeltaTime);
	const APlayerController* Player = GetWorld()->GetFirstPlayerController();
	if (!Player) return;
	Orbit(RootLocation(), FootworkAxis(*Player, EKeys::Q, EKeys::E, EKeys::Gamepad_RightX) * OrbitDegS * DeltaTime);

	const FVector Ahead = ViewAhead(), Right(-Ahead.Y, Ahead.X, 0);
	const FVector Stick = Ahead * FootworkAxis(*Player, EKeys::S, EKeys::W, EKeys::Gamepad_LeftY) + Right * FootworkAxis(*Player, EKeys::A, EKeys::D, EKeys::Gamepad_LeftX);
	Character->SetGoalDirection(Stick.GetClampedToMaxSize(Player->IsInputKeyDown(EKeys::LeftShift) ? WalkingPush : 1.0));

	const auto Pressed = [Player](const FKey& Key, const FKey& Button) { return Player->WasInputKeyJustPressed(Key) || Player->WasInputKeyJustPressed(Button); };
	if (Pressed(EKeys::SpaceBar, EKeys::Gamepad_FaceButton_Bottom)) Character->PressButton(TEXT("jump"));
	if (Pressed(EKeys::F, EKeys::Gamepad_FaceButton_Left)) Character->PressButton(TEXT("strike"));
	if (Pressed(EKeys::K, EKeys::Gamepad_FaceButton_Top)) Character->Shove(Right * KnockDownCmS);
	if (Pressed(EKeys::R, EKeys::Gamepad_FaceButton_Right)) Character->Restart();
	Caption(TEXT("WASD run, Shift walk, Space jump, F strike, K knock down, Q and E camera, R restart.   ") + Character->GetMove());
}
