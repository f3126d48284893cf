// Runs a brain on a ragdoll, and is all that gameplay code asks of it. Unreal's axes and units.
#pragma once

#include "FootworkCore/Goals.h"
#include "FootworkCore/Ground.h"
#include "FootworkCore/Puppet.h"

namespace Footwork
{
struct LoopEvent
{
	enum class EKind { Fell, Footstep, GoalReached, KnockedDown, BackUp, Thrown };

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
	/** [B]: where the last restart puts the bodies, and then any free ball. Ask before the next step. */
	std::vector<Pose> StartPoses() const;

	/** If there is no such body, the one whose centre of mass is nearest takes the hit. */
	void AddHit(size_t Body, Vec ImpulseKgCmS, Vec PointCm) { Hits.push_back({Body, ImpulseKgCmS, PointCm}); }
	/** A steady push on the root, in place of any under way, that would change the whole body's velocity by so much. */
	void Shove(Vec VelocityCmS, double Seconds) { Shoving = {VelocityCmS, Seconds}; }

	/** Call before every physics step. After a failure, `Problem` says why and the body is limp. */
	void Step(IBodies& Bodies, IGround& Ground, double StepS);
	std::vector<LoopEvent> TakeEvents() { return std::exchange(Events, {}); }

	/** The move under way. Empty in the gait, and for a brain with no moves. */
	std::string Move() const;
	/** From a knock-down until it has got up. */
	bool IsDown() const { return bDown; }
	bool IsHoldingBall() const { return bHolding; }
	/** The height of the ground beneath the root. It holds over a gap, so that a camera does not dip. */
	double GroundHeightCm() const { return FootingCm; }
	/** Where the rays of the last heightmap ended. */
	const std::vector<Vec>& HeightmapCm() const { return HeightmapPointsCm; }

	GoalBoard Goals;
	double Strength = 1; // a factor on every joint's torque
	bool bLimp = false;
	bool bPlacesBall = true; // otherwise a restart leaves a free ball where it is
	std::string Problem;

private:
	struct PendingHit
	{
		size_t Body;
		Vec ImpulseKgCmS, PointCm;
	};

	struct PendingShove
	{
		Vec VelocityCmS; // what is left of each
		double Seconds = 0;
	};

	double Recall(std::string_view Name) const;
	void KeepShoving(IBodies& Bodies, double StepS);
	void Land(const PendingHit& Hit, IBodies& Bodies, double StepS) const;
	void Decide(IBodies& Bodies, IGround& Ground);
	void FeelGround(const std::vector<EngineBody>& Raw, IGround& Ground);
	void Carry(const BallSpec& Ball, const BodyState& Hand, Vec OriginCm, IBodies& Bodies, bool bAwake);
	void Think(const std::vector<BodyState>& States, const Puppet& Body);
	void Watch(const std::vector<BodyState>& States, Vec OriginCm);
	void WatchKnockDown(Vec RootCm);

	const BrainCard& Card;
	INetwork& Network;
	std::vector<double> GroundHeightsCm, TargetsRad;
	std::vector<float> Memory;
	std::vector<bool> FootLifted;
	std::vector<Vec> HeightmapPointsCm;
	std::vector<PendingHit> Hits;
	PendingShove Shoving;
	std::vector<LoopEvent> Events;
	std::optional<StartState> Placement;
	BodyState BallPlacement;
	Vec PlacementOriginCm;
	double FootingCm = 0;
	int StepsUntilDecision = 0;
	int DecisionsUntilUpright = 0;
	bool bDown = false, bHolding = false;
};
} // namespace Footwork
