#include "FootworkCharacterComponent.h"

#include "DrawDebugHelpers.h"
#include "Engine/World.h"
#include "FootworkBrain.h"
#include "FootworkCore/BrainLoop.h"
#include "FootworkGlue.h"
#include "FootworkGround.h"
#include "FootworkRagdoll.h"
#include "FootworkSkinComponent.h"
#include "GameFramework/Actor.h"
#include "PBDRigidsSolver.h"
#include "Physics/Experimental/PhysScene_Chaos.h"

UFootworkCharacterComponent::UFootworkCharacterComponent()
{
	PrimaryComponentTick.bCanEverTick = true;
	PrimaryComponentTick.TickGroup = TG_PostPhysics;
}

void UFootworkCharacterComponent::BeginPlay()
{
	Super::BeginPlay();
	SetAsyncPhysicsTickEnabled(true);
	if (EnsureLoaded() && bStartInPhysics) Restart();
}

void UFootworkCharacterComponent::EndPlay(const EEndPlayReason::Type Reason)
{
	SetAsyncPhysicsTickEnabled(false);
	Ragdoll.Reset();
	PhysicsWeight = 0;
	Super::EndPlay(Reason);
}

// On demand, because another component's Begin Play may set a goal before this one's has run.
bool UFootworkCharacterComponent::EnsureLoaded()
{
	if (!std::exchange(bTriedLoading, true))
	{
		Brain = FFootworkBrain::Load(BrainName, ImportedModel);
		if (Brain.IsValid()) Loop = MakeShared<Footwork::BrainLoop>(Brain->Card, *Brain);
	}
	return Loop.IsValid();
}

bool UFootworkCharacterComponent::SetGoalPosition(FVector Location, const FString& Goal)
{
	return EnsureLoaded() && Loop->Goals.SetPosition(Footwork::ToCore(Goal), Footwork::ToCore(Location));
}

bool UFootworkCharacterComponent::SetGoalDirection(FVector Direction, const FString& Goal)
{
	return EnsureLoaded() && Loop->Goals.SetDirection(Footwork::ToCore(Goal), Footwork::ToCore(Direction));
}

bool UFootworkCharacterComponent::PressButton(const FString& Button)
{
	return EnsureLoaded() && Loop->Goals.Press(Footwork::ToCore(Button));
}

bool UFootworkCharacterComponent::SetGoalNumber(float Value, const FString& Goal)
{
	return EnsureLoaded() && Loop->Goals.SetNumber(Footwork::ToCore(Goal), Value);
}

bool UFootworkCharacterComponent::SetGoalChoice(const FString& Choice, const FString& Goal)
{
	return EnsureLoaded() && Loop->Goals.SetChoice(Footwork::ToCore(Goal), Footwork::ToCore(Choice));
}

void UFootworkCharacterComponent::SetLimp(bool bLimp)
{
	if (EnsureLoaded()) Loop->bLimp = bLimp;
}

void UFootworkCharacterComponent::SetStrength(float Strength)
{
	if (EnsureLoaded()) Loop->Strength = Strength;
}

void UFootworkCharacterComponent::Restart()
{
	if (!EnsureLoaded()) return;
	if (UFootworkSkinComponent* Skin = GetOwner()->FindComponentByClass<UFootworkSkinComponent>()) Skin->EnsureBound(); // for RootOffset
	const FVector Ground = GroundBeneathActor();
	const double YawRad = GetOwner()->GetActorRotation().Yaw / Footwork::DegreesPerRad;
	Loop->Restart(Footwork::ToCore(Ground) + Footwork::Rotate(Footwork::FromRotationVector({0, 0, YawRad}), Footwork::ToCore(RootOffset)), YawRad);
	BuildRagdoll(Ground.Z);
	PhysicsWeight = Ragdoll.IsValid() ? 1.0f : 0.0f;
	WeightPerSecond = 0;
}

void UFootworkCharacterComponent::BlendToPhysics(float Seconds, float Phase)
{
	if (!EnsureLoaded()) return;
	if (!Ragdoll.IsValid())
	{
		UFootworkSkinComponent* Skin = GetOwner()->FindComponentByClass<UFootworkSkinComponent>();
		const FVector Ground = GroundBeneathActor();
		Footwork::StartState State;
		if (!Skin || !Skin->CaptureAnimation(Ground, State)) return Restart();
		Loop->Restart(Footwork::ToCore(Ground), State, Phase);
		BuildRagdoll(Ground.Z);
	}
	WeightPerSecond = 1 / std::max(Seconds, 1e-4f);
}

void UFootworkCharacterComponent::BlendToAnimation(float Seconds)
{
	WeightPerSecond = -1 / std::max(Seconds, 1e-4f);
}

void UFootworkCharacterComponent::BuildRagdoll(double GroundZ)
{
	const Footwork::RagdollSpec& Spec = Brain->Card.Ragdoll;
	Ragdoll.Reset();
	if (GetOwner()->IsActorBeingDestroyed()) return;
	const Chaos::FPBDRigidsSolver& Solver = *GetWorld()->GetPhysicsScene()->GetSolver();
	if (!Solver.IsUsingFixedDt() || Footwork::StepsPerDecision(Spec, Solver.GetAsyncDeltaTime()) == 0)
	{
		Footwork::Tell(FString::Printf(TEXT("The brain '%s' needs %d fixed physics steps a second. Choose Tools > Footwork > Set Up Physics."), *BrainName, Spec.PhysicsHz), true);
		return;
	}
	const double GravityCmS2 = Spec.GravityMS2 * Footwork::CmPerM;
	if (std::abs(GetWorld()->GetGravityZ() + GravityCmS2) > 0.02 * GravityCmS2)
	{
		Footwork::Tell(FString::Printf(TEXT("The brain '%s' was trained with a gravity of -%.0f, and may fall in this world's."), *BrainName, GravityCmS2), true);
	}
	const bool bHasSkin = GetOwner()->FindComponentByClass<UFootworkSkinComponent>() != nullptr;
	UFootworkBallComponent* GivenBall = Brain->Card.FreeBall && IsValid(BallActor) ? BallActor->FindComponentByClass<UFootworkBallComponent>() : nullptr;
	if (Brain->Card.FreeBall && IsValid(BallActor) && !GivenBall)
	{
		Footwork::Tell(FString::Printf(TEXT("The Ball Actor '%s' has no Footwork Ball, so the character makes its own. Add that component."), *BallActor->GetActorNameOrLabel()), true);
	}
	Loop->bPlacesBall = bRestartPlacesBall || !GivenBall;
	Ragdoll = MakeShared<FFootworkRagdoll>(*GetOwner(), Footwork::PlanCharacter(Brain->Card), Loop->StartPoses(), /*CollisionGroup*/ 0, !bHasSkin, GivenBall);
	if (UFootworkBallComponent* Own = GivenBall ? nullptr : Cast<UFootworkBallComponent>(Ragdoll->GetBall())) Own->GroundChannel = GroundChannel;
	ActorHeightCm = GetOwner()->GetActorLocation().Z - GroundZ;
	bToldOfProblem = false;
	SecondsUntilRestart = 0;
}

FVector UFootworkCharacterComponent::GroundBeneathActor() const
{
	const FVector Location = GetOwner()->GetActorLocation();
	const std::optional<double> GroundZ = FFootworkGround(*GetWorld(), GroundChannel).CastDown(Footwork::ToCore(Location + FVector(0, 0, 30)), 530);
	return FVector(Location.X, Location.Y, GroundZ.value_or(Location.Z));
}

size_t UFootworkCharacterComponent::FindBody(FName Name) const
{
	const std::vector<Footwork::BodySpec>& Bodies = Brain->Card.Ragdoll.Bodies;
	size_t Index = 0;
	while (Index < Bodies.size() && FName(*Footwork::ToUnreal(Bodies[Index].Name)) != Name) ++Index;
	return Index;
}

FTransform UFootworkCharacterComponent::GetBodyTransform(FName Body) const
{
	if (!Ragdoll.IsValid()) return GetOwner()->GetActorTransform();
	const size_t Index = FindBody(Body);
	return Ragdoll->BodyTransform(Index < Brain->Card.Ragdoll.Bodies.size() ? Index : 0);
}

void UFootworkCharacterComponent::AddHit(FVector Impulse, FVector Location, FName Body)
{
	if (Ragdoll.IsValid()) Loop->AddHit(FindBody(Body), Footwork::ToCore(Impulse), Footwork::ToCore(Location));
}

void UFootworkCharacterComponent::Shove(FVector Velocity, float Seconds)
{
	if (Ragdoll.IsValid()) Loop->Shove(Footwork::ToCore(Velocity), Seconds);
}

FString UFootworkCharacterComponent::GetMove() const
{
	return Ragdoll.IsValid() ? Footwork::ToUnreal(Loop->Move()) : FString();
}

bool UFootworkCharacterComponent::IsDown() const
{
	return Ragdoll.IsValid() && Loop->IsDown();
}

UPrimitiveComponent* UFootworkCharacterComponent::GetBall() const
{
	return Ragdoll.IsValid() ? Ragdoll->GetBall() : nullptr;
}

bool UFootworkCharacterComponent::IsHoldingBall() const
{
	return Ragdoll.IsValid() && Loop->IsHoldingBall();
}

void UFootworkCharacterComponent::AsyncPhysicsTickComponent(float DeltaTime, float SimTime)
{
	Super::AsyncPhysicsTickComponent(DeltaTime, SimTime);
	if (!Ragdoll.IsValid() || !Ragdoll->IsInSolver()) return;
	if (Ragdoll->HasLostBall() && Loop->Problem.empty()) Loop->Problem = "its ball was destroyed. Call Restart";
	FFootworkGround Ground(*GetWorld(), GroundChannel);
	Loop->Step(*Ragdoll, Ground, DeltaTime);
}

void UFootworkCharacterComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction)
{
	Super::TickComponent(DeltaTime, TickType, TickFunction);
	if (!Ragdoll.IsValid()) return;
	if (bDrawHeightmap) DrawHeightmap();
	if (bActorFollows) FollowRagdoll();
	// Moving the actor runs its overlap events, which may destroy it.
	if (!Ragdoll.IsValid()) return;
	PhysicsWeight = std::clamp(PhysicsWeight + WeightPerSecond * DeltaTime, 0.0f, 1.0f);
	if (PhysicsWeight == 0 && WeightPerSecond < 0) Ragdoll.Reset();
	RaiseEvents();
	if (Ragdoll.IsValid() && SecondsUntilRestart > 0)
	{
		SecondsUntilRestart -= DeltaTime;
		if (SecondsUntilRestart <= 0) Restart();
	}
}

void UFootworkCharacterComponent::DrawHeightmap() const
{
	for (const Footwork::Vec PointCm : Loop->HeightmapCm()) DrawDebugPoint(GetWorld(), Footwork::ToUnreal(PointCm) + FVector(0, 0, 1), 6.0f, FColor::Green);
}

void UFootworkCharacterComponent::FollowRagdoll()
{
	const Footwork::Pose Root = Footwork::ToCore(Ragdoll->BodyTransform(0));
	const double LastYawRad = GetOwner()->GetActorRotation().Yaw / Footwork::DegreesPerRad;
	const FRotator Facing(0, Footwork::SteadyHeading(Root.Rotation, LastYawRad) * Footwork::DegreesPerRad, 0);
	const Footwork::Vec Place = Root.Position - Footwork::Rotate(Footwork::ToCore(Facing.Quaternion()), Footwork::ToCore(RootOffset));
	GetOwner()->SetActorLocationAndRotation(FVector(Place.X, Place.Y, Loop->GroundHeightCm() + ActorHeightCm), Facing);
}

void UFootworkCharacterComponent::RaiseEvents()
{
	if (!Loop->Problem.empty() && !std::exchange(bToldOfProblem, true))
	{
		Footwork::Tell(FString::Printf(TEXT("The brain '%s' has stopped: %s."), *BrainName, *Footwork::ToUnreal(Loop->Problem)), true);
	}
	for (const Footwork::LoopEvent& Event : Loop->TakeEvents())
	{
		using EKind = Footwork::LoopEvent::EKind;
		if (Event.Kind == EKind::Fell && bLimpOnFall) SetLimp(true);
		if (Event.Kind == EKind::Fell) SecondsUntilRestart = RestartAfterFall;
		const FFootworkEvent& Listeners = Event.Kind == EKind::Fell ? OnFell : Event.Kind == EKind::Footstep ? OnFootstep
			: Event.Kind == EKind::KnockedDown ? OnKnockedDown : Event.Kind == EKind::BackUp ? OnBackUp
			: Event.Kind == EKind::Thrown ? OnThrown : OnGoalReached;
		Listeners.Broadcast(FName(*Footwork::ToUnreal(Event.Name)), Footwork::ToUnreal(Event.PositionCm));
	}
}
