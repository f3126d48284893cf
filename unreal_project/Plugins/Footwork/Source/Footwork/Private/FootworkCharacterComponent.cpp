#include "FootworkCharacterComponent.h"

#include "Engine/World.h"
#include "FootworkBrain.h"
#include "FootworkCore/BrainLoop.h"
#include "FootworkGlue.h"
#include "FootworkRagdoll.h"
#include "FootworkSkinComponent.h"
#include "GameFramework/Actor.h"
#include "PBDRigidsSolver.h"
#include "Physics/Experimental/PhysScene_Chaos.h"

/** The height of what a limb would land on, not counting pawns, ragdolls and loose props. */
static std::optional<double> FootworkGroundBeneath(const UWorld& World, const FVector& Point)
{
	FCollisionResponseParams Responses;
	Responses.CollisionResponse.SetResponse(ECC_Pawn, ECR_Ignore);
	Responses.CollisionResponse.SetResponse(ECC_PhysicsBody, ECR_Ignore);
	FHitResult Hit;
	const bool bFound = World.LineTraceSingleByChannel(Hit, Point + FVector(0, 0, 30), Point - FVector(0, 0, 500), ECC_PhysicsBody, FCollisionQueryParams::DefaultQueryParam, Responses);
	return bFound ? std::optional<double>(Hit.ImpactPoint.Z) : std::nullopt;
}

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
	return EnsureLoaded() && Loop->SetPosition(Footwork::ToCore(Goal), Footwork::ToCore(Location));
}

bool UFootworkCharacterComponent::SetGoalNumber(float Value, const FString& Goal)
{
	return EnsureLoaded() && Loop->SetNumber(Footwork::ToCore(Goal), Value);
}

bool UFootworkCharacterComponent::SetGoalChoice(const FString& Choice, const FString& Goal)
{
	return EnsureLoaded() && Loop->SetChoice(Footwork::ToCore(Goal), Footwork::ToCore(Choice));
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
	Ragdoll = MakeShared<FFootworkRagdoll>(*GetOwner(), Footwork::PlanRagdoll(Spec), Loop->StartPoses(), /*CollisionGroup*/ 0, !bHasSkin);
	ActorHeightCm = GetOwner()->GetActorLocation().Z - GroundZ;
	bToldOfProblem = false;
	SecondsUntilRestart = 0;
}

FVector UFootworkCharacterComponent::GroundBeneathActor() const
{
	const FVector Location = GetOwner()->GetActorLocation();
	return FVector(Location.X, Location.Y, FootworkGroundBeneath(*GetWorld(), Location).value_or(Location.Z));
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

void UFootworkCharacterComponent::AsyncPhysicsTickComponent(float DeltaTime, float SimTime)
{
	Super::AsyncPhysicsTickComponent(DeltaTime, SimTime);
	if (Ragdoll.IsValid() && Ragdoll->IsInSolver()) Loop->Step(*Ragdoll, DeltaTime);
}

void UFootworkCharacterComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction)
{
	Super::TickComponent(DeltaTime, TickType, TickFunction);
	if (!Ragdoll.IsValid()) return;
	for (size_t Body = 0; Body < Brain->Card.Ragdoll.Bodies.size(); ++Body)
	{
		// Over a drop the last height stands, so that sinking past it counts as a fall.
		const std::optional<double> GroundZ = FootworkGroundBeneath(*GetWorld(), Ragdoll->BodyTransform(Body).GetLocation());
		if (GroundZ) Loop->SetGround(Body, *GroundZ);
		if (GroundZ && Body == 0 && bActorFollows) FollowRagdoll(*GroundZ);
		// Moving the actor runs its overlap events, which may destroy it.
		if (!Ragdoll.IsValid()) return;
	}
	PhysicsWeight = std::clamp(PhysicsWeight + WeightPerSecond * DeltaTime, 0.0f, 1.0f);
	if (PhysicsWeight == 0 && WeightPerSecond < 0) Ragdoll.Reset();
	RaiseEvents();
	if (Ragdoll.IsValid() && SecondsUntilRestart > 0)
	{
		SecondsUntilRestart -= DeltaTime;
		if (SecondsUntilRestart <= 0) Restart();
	}
}

void UFootworkCharacterComponent::FollowRagdoll(double GroundZ)
{
	const Footwork::Pose Root = Footwork::ToCore(Ragdoll->BodyTransform(0));
	const double LastYawRad = GetOwner()->GetActorRotation().Yaw / Footwork::DegreesPerRad;
	const FRotator Facing(0, Footwork::SteadyHeading(Root.Rotation, LastYawRad) * Footwork::DegreesPerRad, 0);
	const Footwork::Vec Place = Root.Position - Footwork::Rotate(Footwork::ToCore(Facing.Quaternion()), Footwork::ToCore(RootOffset));
	GetOwner()->SetActorLocationAndRotation(FVector(Place.X, Place.Y, GroundZ + ActorHeightCm), Facing);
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
		const FFootworkEvent& Listeners = Event.Kind == EKind::Fell ? OnFell : Event.Kind == EKind::Footstep ? OnFootstep : OnGoalReached;
		Listeners.Broadcast(FName(*Footwork::ToUnreal(Event.Name)), Footwork::ToUnreal(Event.PositionCm));
	}
}
