#include "FootworkStage.h"

#include "DrawDebugHelpers.h"
#include "FootworkGlue.h"
#include "FootworkScene.h"
#include "Misc/App.h"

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
	for (const auto& Marker : MarkersCm) DrawDebugSphere(Scene.GetWorld(), Footwork::ToUnreal(Marker.second), 15.0f, 8, FColor::Green);
	if (!Ragdolls.empty()) Scene.Watch(Ragdolls[0]->BodyTransform(0).GetLocation(), Ragdolls.size() > 1 ? 1200 : 500, DeltaTime);
}

void FFootworkStage::Fill(const FOrder& Order)
{
	constexpr size_t MostDrawn = 64;
	Ragdolls.clear();
	Scene.UseFixedPhysicsSteps(Order.Plan.PhysicsHz);
	// Fixed frames do not wait for the clock.
	FApp::SetUseFixedTimeStep(!Order.bRealTime);
	FApp::SetFixedDeltaTime(1.0 / Order.Plan.PhysicsHz);
	for (const Footwork::Vec Offset : Order.OffsetsCm)
	{
		std::vector<Footwork::Pose> Poses;
		for (const Footwork::BodyPlan& Body : Order.Plan.Bodies) Poses.push_back({FloorCentreCm + Offset + Body.Rest.Position, Body.Rest.Rotation});
		const int32 OwnGroup = static_cast<int32>(Ragdolls.size()) + 1;
		Ragdolls.push_back(MakeUnique<FFootworkRagdoll>(Scene, Order.Plan, Poses, OwnGroup, Ragdolls.size() < MostDrawn));
		Ragdolls.back()->SetGroundFriction(1); // until its own arrives, a frame after its first step
	}
}
