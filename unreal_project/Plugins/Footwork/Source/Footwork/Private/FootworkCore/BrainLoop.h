// Runs a brain on a ragdoll, and is all that gameplay code asks of it. Unreal's axes and units.
#pragma once

#include "FootworkCore/Puppet.h"

#include <optional>

namespace Footwork
{
struct LoopEvent
{
	enum class EKind { Fell, Footstep, GoalReached };

	EKind Kind = EKind::Fell;
	std::string Name; // of the body or the goal
	Vec PositionCm;
};

/** Physics steps in a control step, or 0 if steps of `StepS` are too long or do not divide it. */
int StepsPerDecision(const RagdollSpec& Ragdoll, double StepS);

/** Requests wait for the next physics step, so they may come at any frame rate. */
class BrainLoop
{
public:
	/** Both must outlive the loop. */
	BrainLoop(const BrainCard& InCard, INetwork& InNetwork);

	/** Starts afresh in the brain's first pose, on the ground at `GroundCm`. */
	void Restart(Vec GroundCm, double YawRad);
	/** Starts afresh from a state that is measured from `GroundCm`, lifted clear of the ground. */
	void Restart(Vec GroundCm, StartState State, double Phase);
	/** [B]: where the last restart puts the bodies. Ask before the next step. */
	std::vector<Pose> StartPoses() const;

	/** Each is false if the brain has no goal of that name and kind. */
	bool SetPosition(std::string_view Goal, Vec PositionCm);
	bool SetNumber(std::string_view Goal, double Value);
	bool SetChoice(std::string_view Goal, std::string_view Choice);

	void SetGround(size_t Body, double HeightCm) { GroundHeightsCm[Body] = HeightCm; }
	/** If there is no such body, the one whose centre of mass is nearest takes the hit. */
	void AddHit(size_t Body, Vec ImpulseKgCmS, Vec PointCm) { Hits.push_back({Body, ImpulseKgCmS, PointCm}); }

	/** Call before every physics step. After a failure, `Problem` says why and the body is limp. */
	void Step(IBodies& Bodies, double StepS);
	std::vector<LoopEvent> TakeEvents() { return std::exchange(Events, {}); }

	double Strength = 1; // a factor on every joint's torque
	bool bLimp = false;
	std::string Problem;

private:
	struct GoalValue
	{
		double Number = 0;
		Vec PositionCm;
		bool bGiven = false, bReached = false;
	};

	struct PendingHit
	{
		size_t Body;
		Vec ImpulseKgCmS, PointCm;
	};

	GoalValue* FindGoal(std::string_view Name, EGoal Kind);
	void Land(const PendingHit& Hit, IBodies& Bodies, double StepS) const;
	void Decide(IBodies& Bodies);
	void Think(const std::vector<BodyState>& States, Vec OriginCm);
	void Watch(const std::vector<BodyState>& States, Vec OriginCm);

	const BrainCard& Card;
	INetwork& Network;
	std::vector<GoalValue> Goals;
	std::vector<double> GroundHeightsCm, TargetsRad;
	std::vector<float> Memory;
	std::vector<bool> FootLifted;
	std::vector<PendingHit> Hits;
	std::vector<LoopEvent> Events;
	std::optional<StartState> Placement;
	Vec PlacementOriginCm;
	int StepsUntilDecision = 0;
	int DecisionsUntilUpright = 0;
};
} // namespace Footwork
