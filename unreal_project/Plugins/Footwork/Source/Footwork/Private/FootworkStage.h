// The ragdolls on a scene's floor.
#pragma once

#include "CoreMinimal.h"
#include "FootworkRagdoll.h"

#include <map>
#include <optional>

class AFootworkScene;

/** The core calls it in the physics tick, where nothing may be spawned, so the work waits for `Tick`. */
class FFootworkStage final : public Footwork::IStage
{
public:
	explicit FFootworkStage(AFootworkScene& InScene);
	virtual ~FFootworkStage() override;

	void Tick(float DeltaTime);

	virtual void Build(const Footwork::RagdollPlan& Plan, const std::vector<Footwork::Vec>& OffsetsCm, bool bRealTime) override;
	virtual Footwork::IBodies* Find(size_t Index) override;
	virtual Footwork::Vec OriginCm() const override { return FloorCentreCm; }
	virtual void ShowMarker(size_t Index, Footwork::Vec PositionCm) override { MarkersCm[Index] = PositionCm; }

private:
	struct FOrder
	{
		Footwork::RagdollPlan Plan;
		std::vector<Footwork::Vec> OffsetsCm;
		bool bRealTime;
	};

	void Fill(const FOrder& Order);

	AFootworkScene& Scene;
	Footwork::Vec FloorCentreCm;
	std::optional<FOrder> Pending;
	std::vector<TUniquePtr<FFootworkRagdoll>> Ragdolls;
	std::map<size_t, Footwork::Vec> MarkersCm;
	bool bHadFixedFrames;
	double EarlierFrameS;
};
