#include "FootworkCore/SelfTest.h"

#include "FootworkCore/JsonFields.h"

#include <cstdio>

namespace Footwork
{
namespace
{
constexpr double WalkSeconds = 20;
constexpr size_t FewestGoalsReached = 2;
constexpr Vec CourseCm[] = {{400, 0, 0}, {400, 400, 0}, {800, 400, 0}, {400, -200, 0}};

std::string ShowNumbers(const std::vector<double>& Values)
{
	std::string Text;
	for (const double Value : Values)
	{
		char Digits[32];
		std::snprintf(Digits, sizeof(Digits), "%.3g", Value);
		Text += (Text.empty() ? "" : ", ") + std::string(Digits);
	}
	return Text;
}

/** A joint's coordinates, or the root's "velocity" or "turn". */
std::vector<double> MeasureProbe(const RagdollSpec& Probe, const std::vector<BodyState>& States, const std::string& Measure)
{
	const size_t Index = Probe.Find(Measure);
	if (Index < States.size())
	{
		const std::vector<double> Joints = JointPositions(Probe, States);
		const double* First = Joints.data() + Probe.Bodies[Index].FirstDof;
		return {First, First + Probe.Bodies[Index].DofAxes.size()};
	}
	const Vec Value = Measure == "velocity" ? States[0].Velocity : ToRotationVector(States[0].Rotation);
	return {Value.X, Value.Y, Value.Z};
}
} // namespace

SelfTest::SelfTest(std::string_view Recording, IStage& InStage, const BrainCard& InCard, INetwork& Network)
	: Stage(InStage), Card(InCard), Loop(InCard, Network)
{
	std::string Problem;
	bDone = !Load(Recording, Problem);
	if (bDone) Note(false, "SelfTest.json: " + Problem);
	else Stage.Build(PlanRagdoll(Probe), {Vec{}}, true);
}

bool SelfTest::Load(std::string_view Recording, std::string& Problem)
{
	JsonValue Source;
	JsonFields Read;
	if (!ParseJson(Recording, Source, Problem) || !ReadRagdoll(Source["ragdoll"], Probe, Problem)) return false;
	for (const JsonValue& Item : Read.List(Source, "trials"))
	{
		StartState Start;
		if (!ReadStart(Item, Probe.DofCount, Start, Problem)) return false;
		const std::string& Measure = Read.Text(Item, "measure");
		const size_t Size = MeasureProbe(Probe, ForwardKinematics(Probe, Start), Measure).size();
		Trials.push_back({Read.Text(Item, "name"), Measure, Read.Text(Item, "advice"), Start, Read.Numbers(Item["targets"], "targets", Probe.DofCount),
			Read.Numbers(Item["recorded"], "recorded", Size), Read.Vector(Item, "force_n"), Read.Whole(Item, "physics_steps", 1), Read.Positive(Item, "tolerance")});
	}
	Read.Require(!Trials.empty(), "there are no trials");
	return Read.Finish(Problem);
}

bool SelfTest::Step(double StepS)
{
	IBodies* Bodies = bDone ? nullptr : Stage.Find(0);
	if (!Bodies) return !bDone;
	if (TrialIndex == Trials.size()) StepWalk(*Bodies, StepS);
	else if (std::abs(StepS * Probe.PhysicsHz - 1) < 0.01) StepTrial(*Bodies);
	else
	{
		Note(false, "time step: physics stepped by " + ShowNumbers({StepS}) + " s, not by 1/" + std::to_string(Probe.PhysicsHz) + " s");
		bDone = true;
	}
	return !bDone;
}

void SelfTest::StepTrial(IBodies& Bodies)
{
	const Trial& Current = Trials[TrialIndex];
	const Puppet Body{Probe, Bodies, Stage.OriginCm()};
	if (StepsDone == 0)
	{
		Body.Place(Current.Start);
		Body.Drive(Current.TargetsRad);
	}
	if (StepsDone++ < Current.Steps) return Body.PushRoot(Current.ForceN);

	const std::vector<double> Measured = MeasureProbe(Probe, Body.Read(), Current.Measure);
	bool bOk = true;
	for (size_t Index = 0; Index < Measured.size(); ++Index) bOk &= std::abs(Measured[Index] - Current.Recorded[Index]) <= Current.Tolerance;
	Note(bOk, Current.Name + ": " + ShowNumbers(Measured) + "; recorded " + ShowNumbers(Current.Recorded) + (bOk ? "" : ". " + Current.Advice));
	StepsDone = 0;
	if (++TrialIndex == Trials.size()) Stage.Build(PlanCharacter(Card), {Vec{}}, true);
}

void SelfTest::StepWalk(IBodies& Bodies, double StepS)
{
	if (StepsDone == 0)
	{
		Bodies.SetGroundFriction(Card.Ragdoll.GroundFriction);
		Loop.Restart(Stage.OriginCm(), 0);
		SetNextGoal();
	}
	const double Seconds = static_cast<double>(StepsDone++) * StepS;
	LevelGround Floor(Stage.OriginCm().Z);
	Loop.Step(Bodies, Floor, StepS);
	std::string Fault = Loop.Problem;
	for (const LoopEvent& Event : Loop.TakeEvents())
	{
		if (Event.Kind == LoopEvent::EKind::Fell) Fault = "it fell on its " + Event.Name;
		Footsteps += Event.Kind == LoopEvent::EKind::Footstep ? 1 : 0;
		GoalsReached += Event.Kind == LoopEvent::EKind::GoalReached ? 1 : 0;
		SetNextGoal();
	}
	bDone = !Fault.empty() || Seconds >= WalkSeconds;
	if (!bDone) return;
	if (Fault.empty() && bHasGoal && GoalsReached < FewestGoalsReached) Fault = "it reached too few goals";
	Note(Fault.empty(), "walk: " + ShowNumbers({Seconds}) + " s, " + std::to_string(GoalsReached) + " goals, " + std::to_string(Footsteps) + " footsteps"
		+ (Fault.empty() ? "" : "; " + Fault + ". If all else is ok, raise Footwork.PositionIterations, or fine-tune with --engine unreal."));
}

void SelfTest::SetNextGoal()
{
	for (const GoalSpec& Goal : Card.Goals) bHasGoal |= Loop.Goals.SetPosition(Goal.Name, Stage.OriginCm() + CourseCm[GoalsReached % std::size(CourseCm)]);
}

void SelfTest::Note(bool bOk, const std::string& Text)
{
	bPassed &= bOk;
	Report.push_back((bOk ? "ok  " : "OFF ") + Text);
}
} // namespace Footwork
