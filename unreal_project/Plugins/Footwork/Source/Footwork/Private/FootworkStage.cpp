#include "FootworkStage.h"

#include "DrawDebugHelpers.h"
#include "FootworkGlue.h"
#include "FootworkScene.h"
#include "Misc/App.h"

constexpr size_t GFootworkMostDrawn = 64;

static void FootworkDrawHoop(const UWorld* World, const Footwork::HoopPlan& Hoop)
{
	const FTransform Frame = Footwork::ToUnreal(Hoop.Frame);
	const FVector Bar = Frame.GetRotation().RotateVector(FVector(0, 0, Hoop.BarRadiusCm));
	DrawDebugCylinder(World, Frame.GetLocation() - Bar, Frame.GetLocation() + Bar, static_cast<float>(Hoop.RingRadiusCm), 16, FColor::Red);
	const FVector Board = Frame.GetLocation() + Frame.GetRotation().RotateVector(Footwork::ToUnreal(Hoop.BoardCentreCm));
	DrawDebugBox(World, Board, Footwork::ToUnreal(Hoop.BoardSizeCm * 0.5), Frame.GetRotation(), FColor::White);
}

FFootworkStage::FFootworkStage(AFootworkScene& InScene)
	: Scene(InScene), FloorCentreCm(Footwork::ToCore(InScene.GetActorLocation())), bHadFixedFrames(FApp::UseFixedTimeStep()), EarlierFrameS(FApp::GetFixedDeltaTime())
{
	// The larger friction of two holds, so each ragdoll can bring its own.
	Scene.SetFloorFriction(0);
}

FFootworkStage::~FFootworkStage()
{
	FApp::SetUseFixedTimeStep(bHadFixedFrames);
	FApp::SetFixedDeltaTime(EarlierFrameS);
}

void FFootworkStage::Build(const Footwork::RagdollPlan& Plan, const std::vector<Footwork::Vec>& OffsetsCm, bool bRealTime)
{
	Pending = FOrder{Plan, OffsetsCm, bRealTime};
	MarkersCm.clear();
}

Footwork::IBodies* FFootworkStage::Find(size_t Index)
{
	return !Pending && Index < Ragdolls.size() && Ragdolls[Index]->IsInSolver() ? Ragdolls[Index].Get() : nullptr;
}

void FFootworkStage::Tick(float DeltaTime)
{
	if (Pending) Fill(*Pending);
	Pending.reset();
	for (const TUniquePtr<FFootworkRagdoll>& Ragdoll : Ragdolls) Ragdoll->UpdateMaterial();
	for (size_t Index = 0; Index < std::min(Ragdolls.size(), GFootworkMostDrawn); ++Index)
	{
		if (Ragdolls[Index]->GetHoop()) FootworkDrawHoop(Scene.GetWorld(), *Ragdolls[Index]->GetHoop());
	}
	for (const auto& Marker : MarkersCm) DrawDebugSphere(Scene.GetWorld(), Footwork::ToUnreal(Marker.second), 15.0f, 8, FColor::Green);
	if (!Ragdolls.empty()) Scene.Watch(Ragdolls[0]->BodyTransform(0).GetLocation(), Ragdolls.size() > 1 ? 1200 : 500, DeltaTime);
}

void FFootworkStage::Fill(const FOrder& Order)
{
	Ragdolls.clear();
	Scene.UseFixedPhysicsSteps(Order.Plan.PhysicsHz);
	// Fixed frames do not wait for the clock.
	FApp::SetUseFixedTimeStep(!Order.bRealTime);
	FApp::SetFixedDeltaTime(1.0 / Order.Plan.PhysicsHz);
	for (const Footwork::Vec Offset : Order.OffsetsCm)
	{
		std::vector<Footwork::Pose> Poses;
		for (const Footwork::BodyPlan& Body : Order.Plan.Bodies) Poses.push_back({FloorCentreCm + Offset + Body.Rest.Position, Body.Rest.Rotation});
		if (Order.Plan.FreeBall) Poses.push_back({FloorCentreCm + Offset + Footwork::ToEngine(Footwork::Vec{0, Footwork::UnplacedBallLeftM, Order.Plan.FreeBall->RadiusM}), {}});
		const int32 OwnGroup = static_cast<int32>(Ragdolls.size()) + 1;
		Ragdolls.push_back(MakeUnique<FFootworkRagdoll>(Scene, Order.Plan, Poses, OwnGroup, Ragdolls.size() < GFootworkMostDrawn));
		Ragdolls.back()->SetGroundFriction(1); // until its own arrives, a frame after its first step
	}
}
