#pragma once

#include "Components/ActorComponent.h"
#include "CoreMinimal.h"
#include "Engine/EngineTypes.h"

#include "FootworkCharacterComponent.generated.h"

class FFootworkBrain;
class FFootworkRagdoll;
class UNNEModelData;
class UPrimitiveComponent;

namespace Footwork
{
class BrainLoop;
}

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FFootworkEvent, FName, Subject, FVector, Location);

/** Builds a brain's ragdoll on the ground beneath its actor, and runs the brain on it. */
UCLASS(ClassGroup = (Footwork), meta = (BlueprintSpawnableComponent))
class FOOTWORK_API UFootworkCharacterComponent : public UActorComponent
{
	GENERATED_BODY()

public:
	UFootworkCharacterComponent();

	/** A folder in Content/Footwork/Brains. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Footwork")
	FString BrainName = TEXT("walk");

	/** That brain's brain.onnx as an imported asset. Only for builds that cannot load the loose file. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, AdvancedDisplay, Category = "Footwork")
	TObjectPtr<UNNEModelData> ImportedModel;

	/** Otherwise there is no ragdoll until Blend To Physics or Restart. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Footwork")
	bool bStartInPhysics = true;

	/** Moves and turns the actor with the ragdoll, so that cameras and animation stay with it. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Footwork")
	bool bActorFollows = true;

	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Footwork")
	bool bLimpOnFall = true;

	/** Seconds from a fall to a Restart. 0 leaves it lying. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Footwork")
	float RestartAfterFall = 0;

	/** Whatever blocks this channel is ground, except pawns and simulated bodies. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Footwork")
	TEnumAsByte<ECollisionChannel> GroundChannel = ECC_PhysicsBody;

	/** For a brain that handles a ball: an actor with a Footwork Ball, from the next Restart on. With none, the character makes its own. */
	UPROPERTY(EditInstanceOnly, BlueprintReadWrite, Category = "Footwork")
	TObjectPtr<AActor> BallActor;

	/** Off, a Restart leaves the Ball Actor's ball where it is, as for a second player. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Footwork")
	bool bRestartPlacesBall = true;

	/** Shows the ground that the brain sees, if it has a heightmap. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Footwork")
	bool bDrawHeightmap = false;

	/** Subject is the body that hit the ground. A brain that gets up by itself has On Knocked Down instead. */
	UPROPERTY(BlueprintAssignable, Category = "Footwork")
	FFootworkEvent OnFell;

	/** Subject is the foot. */
	UPROPERTY(BlueprintAssignable, Category = "Footwork")
	FFootworkEvent OnFootstep;

	/** Subject is the position goal that the root came within half a metre of. */
	UPROPERTY(BlueprintAssignable, Category = "Footwork")
	FFootworkEvent OnGoalReached;

	/** For a brain that gets up by itself. Subject is the root. */
	UPROPERTY(BlueprintAssignable, Category = "Footwork")
	FFootworkEvent OnKnockedDown;

	/** It has finished getting up. Subject is the root. */
	UPROPERTY(BlueprintAssignable, Category = "Footwork")
	FFootworkEvent OnBackUp;

	/** Subject is the hand that has let go of the ball. */
	UPROPERTY(BlueprintAssignable, Category = "Footwork")
	FFootworkEvent OnThrown;

	/** False if the brain has no such goal. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	bool SetGoalPosition(FVector Location, const FString& Goal = TEXT("goal"));

	/** In the world, along the ground, until the next call. A length of 1 is a stick pushed right over, and 0 is one let go. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	bool SetGoalDirection(FVector Direction, const FString& Goal = TEXT("direction"));

	/** Call once for each press. The brain acts on it as soon as its feet allow. False if it has no such button. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	bool PressButton(const FString& Button = TEXT("jump"));

	/** In the brain's own units, such as metres a second. False if it has no such goal. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	bool SetGoalNumber(float Value, const FString& Goal = TEXT("speed"));

	/** False if the brain has no such goal or choice. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	bool SetGoalChoice(const FString& Choice, const FString& Goal);

	/** Stands the character beneath its actor, in the brain's first pose. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void Restart();

	/** Takes over the pose and speed of the animation under the actor's Footwork Skin. Phase, from 0 to 1, is the place in the brain's motion. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void BlendToPhysics(float Seconds = 0.2f, float Phase = 0.0f);

	/** Fades the skin back to the animation, and then removes the ragdoll. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void BlendToAnimation(float Seconds = 0.3f);

	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void SetLimp(bool bLimp = true);

	/** A factor on every joint's torque. The brain was trained at 1. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void SetStrength(float Strength = 1.0f);

	/** An impulse in kg cm/s, on the named body or else on the nearest. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void AddHit(FVector Impulse, FVector Location, FName Body = NAME_None);

	/** A steady push on the root that is worth this change of the whole body's velocity, in cm/s. */
	UFUNCTION(BlueprintCallable, Category = "Footwork")
	void Shove(FVector Velocity, float Seconds = 0.2f);

	/** One of the moves in character.json, or empty while it stands, walks or runs. */
	UFUNCTION(BlueprintPure, Category = "Footwork")
	FString GetMove() const;

	/** From On Knocked Down until On Back Up. */
	UFUNCTION(BlueprintPure, Category = "Footwork")
	bool IsDown() const;

	/** The ball of a brain that throws or handles one, or none. Each new ragdoll has a new one, unless it is the Ball Actor's. */
	UFUNCTION(BlueprintPure, Category = "Footwork")
	UPrimitiveComponent* GetBall() const;

	UFUNCTION(BlueprintPure, Category = "Footwork")
	bool IsHoldingBall() const;

	/** The root's if there is no such body, and the actor's while there is no ragdoll. */
	UFUNCTION(BlueprintPure, Category = "Footwork")
	FTransform GetBodyTransform(FName Body) const;

	/** From 0, all animation, to 1, all physics. */
	UFUNCTION(BlueprintPure, Category = "Footwork")
	float GetPhysicsWeight() const { return PhysicsWeight; }

	virtual void BeginPlay() override;
	virtual void EndPlay(const EEndPlayReason::Type Reason) override;
	virtual void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction) override;
	virtual void AsyncPhysicsTickComponent(float DeltaTime, float SimTime) override;

private:
	friend class UFootworkSkinComponent;

	bool EnsureLoaded();
	void BuildRagdoll(double GroundZ);
	FVector GroundBeneathActor() const;
	void FollowRagdoll();
	void DrawHeightmap() const;
	void RaiseEvents();
	size_t FindBody(FName Name) const;

	TSharedPtr<FFootworkBrain> Brain;
	TSharedPtr<Footwork::BrainLoop> Loop;
	TSharedPtr<FFootworkRagdoll> Ragdoll;
	float PhysicsWeight = 0, WeightPerSecond = 0, SecondsUntilRestart = 0;
	double ActorHeightCm = 0;
	/** From the actor to beneath the ragdoll's root, in the actor's axes. A skin sets it. */
	FVector RootOffset = FVector(0, 0, 0);
	bool bTriedLoading = false, bToldOfProblem = false;
};
