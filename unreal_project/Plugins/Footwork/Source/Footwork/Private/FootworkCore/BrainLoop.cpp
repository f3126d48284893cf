#include "FootworkCore/BrainLoop.h"

namespace Footwork
{
namespace
{
constexpr double GoalReachedWithinCm = 50, GoalLeftBeyondCm = 60;
constexpr double FootLiftedAboveM = 0.015;
// At exactly 0, rounding would decide whether a character starts in contact.
constexpr double StartClearanceM = 0.001;
// A little damping keeps a limp body from flailing.
constexpr double LimpDampingScale = 0.02;
} // namespace

int StepsPerDecision(const RagdollSpec& Ragdoll, double StepS)
{
	if (!(StepS > 1e-6) || StepS * Ragdoll.PhysicsHz > 1.01) return 0;
	const double Steps = 1 / (StepS * Ragdoll.ControlHz);
	return std::abs(std::round(Steps) / Steps - 1) < 0.01 ? static_cast<int>(std::round(Steps)) : 0;
}

BrainLoop::BrainLoop(const BrainCard& InCard, INetwork& InNetwork) : Card(InCard), Network(InNetwork)
{
	for (const GoalSpec& Goal : Card.Goals) Goals.emplace_back().Number = Goal.Default;
	Restart({}, 0);
}

void BrainLoop::Restart(Vec GroundCm, double YawRad)
{
	const Quat Turn = Mirror(FromRotationVector({0, 0, YawRad}));
	StartState State = Card.Start;
	const BodyState Root = State.Root;
	State.Root = {Rotate(Turn, Root.Position), Turn * Root.Rotation, Rotate(Turn, Root.Velocity), Rotate(Turn, Root.Spin)};
	Restart(GroundCm, std::move(State), 0);
}

void BrainLoop::Restart(Vec GroundCm, StartState State, double Phase)
{
	const RagdollSpec& Ragdoll = Card.Ragdoll;
	const std::vector<BodyState> States = ForwardKinematics(Ragdoll, State);
	double Lowest = 0;
	for (size_t Body = 0; Body < States.size(); ++Body) Lowest = std::min(Lowest, LowestPoint(Ragdoll.Bodies[Body], States[Body]) - StartClearanceM);
	State.Root.Position.Z -= Lowest;

	Memory.assign(Card.MemorySize, 0.0f);
	for (const NamedSpan& Span : Card.Memory)
	{
		if (Span.Name == "phase" && Span.Size == 1) Memory[Span.Offset] = static_cast<float>(Phase);
	}
	for (GoalValue& Goal : Goals)
	{
		if (!Goal.bGiven) Goal.PositionCm = GroundCm + ToEngine(State.Root.Position);
	}
	GroundHeightsCm.assign(States.size(), GroundCm.Z);
	FootLifted.assign(Ragdoll.Feet.size(), false);
	TargetsRad = State.JointPos;
	Placement = std::move(State);
	PlacementOriginCm = GroundCm;
	StepsUntilDecision = DecisionsUntilUpright = 0;
	bLimp = false;
	Hits.clear();
	Events.clear();
	Problem.clear();
}

std::vector<Pose> BrainLoop::StartPoses() const
{
	std::vector<Pose> Poses;
	for (const BodyState& Body : ForwardKinematics(Card.Ragdoll, *Placement)) Poses.push_back({PlacementOriginCm + ToEngine(Body.Position), Mirror(Body.Rotation)});
	return Poses;
}

BrainLoop::GoalValue* BrainLoop::FindGoal(std::string_view Name, EGoal Kind)
{
	for (size_t Index = 0; Index < Goals.size(); ++Index)
	{
		if (Card.Goals[Index].Name == Name && Card.Goals[Index].Kind == Kind) return &Goals[Index];
	}
	return nullptr;
}

bool BrainLoop::SetPosition(std::string_view Goal, Vec PositionCm)
{
	GoalValue* Value = FindGoal(Goal, EGoal::Position);
	if (!Value) return false;
	Value->PositionCm = PositionCm;
	Value->bGiven = true;
	return true;
}

bool BrainLoop::SetNumber(std::string_view Goal, double Value)
{
	GoalValue* Found = FindGoal(Goal, EGoal::Number);
	if (Found) Found->Number = Value;
	return Found != nullptr;
}

bool BrainLoop::SetChoice(std::string_view Goal, std::string_view Choice)
{
	GoalValue* Value = FindGoal(Goal, EGoal::Choice);
	if (!Value) return false;
	const std::vector<std::string>& Choices = Card.Goals[static_cast<size_t>(Value - Goals.data())].Choices;
	const auto Found = std::find(Choices.begin(), Choices.end(), Choice);
	if (Found != Choices.end()) Value->Number = static_cast<double>(Found - Choices.begin());
	return Found != Choices.end();
}

void BrainLoop::Step(IBodies& Bodies, double StepS)
{
	if (Placement) Puppet{Card.Ragdoll, Bodies, PlacementOriginCm}.Place(*Placement);
	Placement.reset();

	const int Steps = StepsPerDecision(Card.Ragdoll, StepS);
	if (Steps == 0 && Problem.empty())
	{
		Problem = "this brain needs fixed physics steps of 1/" + std::to_string(Card.Ragdoll.PhysicsHz) + " s, but one took " + std::to_string(StepS) + " s";
	}
	if (--StepsUntilDecision <= 0)
	{
		StepsUntilDecision = Steps;
		Decide(Bodies);
	}
	for (const PendingHit& Hit : std::exchange(Hits, {})) Land(Hit, Bodies, StepS);
}

void BrainLoop::Land(const PendingHit& Hit, IBodies& Bodies, double StepS) const
{
	std::vector<Vec> ArmsCm;
	for (const EngineBody& Body : Bodies.Read())
	{
		const Vec CentreCm = ToEngine(Card.Ragdoll.Bodies[ArmsCm.size()].MassFrame.Position);
		ArmsCm.push_back(Hit.PointCm - Body.PositionCm - Rotate(Body.Rotation, CentreCm));
	}
	const auto Nearest = std::min_element(ArmsCm.begin(), ArmsCm.end(), [](Vec A, Vec B) { return Length(A) < Length(B); });
	const size_t Struck = Hit.Body < ArmsCm.size() ? Hit.Body : static_cast<size_t>(Nearest - ArmsCm.begin());
	const Vec Force = Hit.ImpulseKgCmS * (1 / StepS);
	Bodies.Push(Struck, Force, Cross(ArmsCm[Struck], Force));
}

void BrainLoop::Decide(IBodies& Bodies)
{
	// The origin follows the character, so that the brain's floats stay small anywhere in a world.
	const std::vector<EngineBody> Raw = Bodies.Read();
	Vec OriginCm{Raw[0].PositionCm.X, Raw[0].PositionCm.Y, 0};
	for (const size_t Foot : Card.Ragdoll.Feet) OriginCm.Z += GroundHeightsCm[Foot] / static_cast<double>(Card.Ragdoll.Feet.size());
	const Puppet Body{Card.Ragdoll, Bodies, OriginCm};
	const std::vector<BodyState> States = Body.Convert(Raw);

	Watch(States, OriginCm);
	if (!bLimp && Problem.empty()) Think(States, OriginCm);
	const double Scale = bLimp || !Problem.empty() ? 0 : std::max(Strength, 0.0);
	Body.Drive(TargetsRad, Scale, std::max(Scale, LimpDampingScale));
}

void BrainLoop::Think(const std::vector<BodyState>& States, Vec OriginCm)
{
	std::vector<float> Inputs(Card.InputSize), Targets(Card.Ragdoll.DofCount), NextMemory(Card.MemorySize);
	for (size_t Body = 0; Body < States.size(); ++Body) Pack(States[Body], &Inputs[Card.BodiesOffset + Body * BodyStateSize]);
	for (size_t Index = 0; Index < Goals.size(); ++Index)
	{
		const GoalSpec& Goal = Card.Goals[Index];
		float* Slot = &Inputs[Goal.Offset];
		if (Goal.Kind == EGoal::Position)
		{
			const Vec Position = FromEngine(Goals[Index].PositionCm - OriginCm);
			for (const double Part : {Position.X, Position.Y, Position.Z}) *Slot++ = static_cast<float>(Part);
		}
		else *Slot = static_cast<float>(std::clamp(Goals[Index].Number, Goal.Low, Goal.High));
	}

	if (!Network.Run(Inputs, Memory, Targets, NextMemory)) Problem = "brain.onnx did not run; it may not belong to this character.json";
	else if (!std::all_of(Targets.begin(), Targets.end(), [](float Target) { return std::isfinite(Target); }))
	{
		Problem = "the brain's targets are not numbers; the ragdoll blew up, or a goal is not a number";
	}
	else
	{
		TargetsRad.assign(Targets.begin(), Targets.end());
		Memory = std::move(NextMemory);
	}
}

void BrainLoop::Watch(const std::vector<BodyState>& States, Vec OriginCm)
{
	const RagdollSpec& Ragdoll = Card.Ragdoll;
	const auto Clearance = [&](size_t Body) { return LowestPoint(Ragdoll.Bodies[Body], States[Body]) - (GroundHeightsCm[Body] - OriginCm.Z) / CmPerM; };
	const auto Report = [&](LoopEvent::EKind Kind, size_t Body)
	{
		const Vec AtCm = OriginCm + ToEngine(States[Body].Position);
		Events.push_back({Kind, Ragdoll.Bodies[Body].Name, {AtCm.X, AtCm.Y, GroundHeightsCm[Body]}});
	};

	// One fall is one event: the next needs a whole second clear of the ground first.
	DecisionsUntilUpright = std::max(DecisionsUntilUpright - 1, 0);
	for (size_t Body = 0; Body < States.size(); ++Body)
	{
		const bool bMayTouch = std::count(Card.MayTouchGround.begin(), Card.MayTouchGround.end(), Body) > 0;
		if (bMayTouch || Clearance(Body) > TouchingWithinM) continue;
		if (DecisionsUntilUpright == 0) Report(LoopEvent::EKind::Fell, Body);
		DecisionsUntilUpright = Ragdoll.ControlHz;
	}
	const bool bActive = DecisionsUntilUpright == 0 && !bLimp;
	for (size_t Foot = 0; Foot < Ragdoll.Feet.size(); ++Foot)
	{
		const double HeightM = Clearance(Ragdoll.Feet[Foot]);
		if (bActive && FootLifted[Foot] && HeightM <= TouchingWithinM) Report(LoopEvent::EKind::Footstep, Ragdoll.Feet[Foot]);
		FootLifted[Foot] = HeightM > (FootLifted[Foot] ? TouchingWithinM : FootLiftedAboveM);
	}
	for (size_t Index = 0; Index < Goals.size(); ++Index)
	{
		GoalValue& Goal = Goals[Index];
		const double AwayCm = std::hypot(Goal.PositionCm.X - OriginCm.X, Goal.PositionCm.Y - OriginCm.Y);
		if (AwayCm > GoalLeftBeyondCm) Goal.bReached = false;
		if (!bActive || !Goal.bGiven || Goal.bReached || !(AwayCm <= GoalReachedWithinCm)) continue;
		Goal.bReached = true;
		Events.push_back({LoopEvent::EKind::GoalReached, Card.Goals[Index].Name, Goal.PositionCm});
	}
}
} // namespace Footwork
