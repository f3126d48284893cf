// The command `play`: a game, as far as the core can tell.
#pragma once

#include "FootworkCore/BrainLoop.h"
#include "OnnxNetwork.h"
#include "Options.h"

/** Each of the file's blocks is a `pose`, a `size` and perhaps a `mass`, in Unreal's axes and units. */
inline std::vector<LevelPiece> LevelOf(const JsonValue& Options)
{
	if (!Options["level"].IsNull()) return Options["level"].Text == "hero" ? HeroLevel() : CourseLevel();
	JsonValue Blocks;
	std::string Problem;
	if (!Options["blocks"].IsNull() && !ParseJson(ReadFile(Options["blocks"].Text), Blocks, Problem)) Die(Problem);
	std::vector<LevelPiece> Level;
	for (const JsonValue& Block : Blocks.Items) Level.push_back({{EShape::Box, PoseOf(Block["pose"]), 0, 0, VecOf(Block["size"])}, Block["mass"].Number});
	return Level;
}

/** Prints what goes into the brain, if asked. */
struct TappedNetwork final : INetwork
{
	TappedNetwork(const std::string& Model, bool bInPrints) : Network(Model), bPrints(bInPrints) {}

	bool Run(std::vector<float>& Inputs, std::vector<float>& Memory, std::vector<float>& Targets, std::vector<float>& NextMemory) override
	{
		if (bPrints) Print("inputs", Inputs, Memory);
		return Network.Run(Inputs, Memory, Targets, NextMemory);
	}

	OnnxNetwork Network;
	bool bPrints;
};

inline void Obey(BrainLoop& Loop, const BrainCard& Card, const JsonValue& Call)
{
	const std::string &Goal = Call["goal"].Text, &Button = Call["press"].Text;
	if (!Call["restart"].IsNull()) Loop.Restart(VecOf(Call["restart"]), Call["yaw"].Number);
	if (!Call["position"].IsNull()) Print("accepted", Goal, Loop.Goals.SetPosition(Goal, VecOf(Call["position"])));
	if (!Call["direction"].IsNull()) Print("accepted", Goal, Loop.Goals.SetDirection(Goal, VecOf(Call["direction"])));
	if (!Call["number"].IsNull()) Print("accepted", Goal, Loop.Goals.SetNumber(Goal, Call["number"].Number));
	if (!Call["choice"].IsNull()) Print("accepted", Goal, Loop.Goals.SetChoice(Goal, Call["choice"].Text));
	if (!Button.empty()) Print("accepted", Button, Loop.Goals.Press(Button));
	if (!Call["hit"].IsNull()) Loop.AddHit(Card.Ragdoll.Find(Call["body"].Text), VecOf(Call["hit"]), VecOf(Call["point"]));
	if (!Call["shove"].IsNull()) Loop.Shove(VecOf(Call["shove"]), Call["seconds"].Number);
	Loop.bPlacesBall = Option(Call["places_ball"], Loop.bPlacesBall) != 0;
	Loop.Strength = Option(Call["strength"], Loop.Strength);
	Loop.bLimp = Option(Call["limp"], Loop.bLimp) != 0;
}

/** Ends after `seconds`, or when the root's X passes `finish`. */
inline void Play(const JsonValue& Options, MujocoStage& Stage)
{
	const BrainCard Card = CardOf(Options);
	TappedNetwork Network(ReadFile(Options["brain"].Text + "/brain.onnx"), Options["print_inputs"].Number != 0);
	BrainLoop Loop(Card, Network);
	Stage.Build(PlanCharacter(Card), {Vec{}}, false);
	Stage.Step();
	MujocoBodies& Scene = *Stage.Find(0);
	const Vec OriginCm = Stage.OriginCm();
	Loop.Restart(OriginCm, 0);
	const std::vector<JsonValue>&Script = Options["script"].Items, &Course = Options["course"].Items;
	size_t NextCall = 0, NextGoal = 0;
	const auto SetNextGoal = [&] { return NextGoal < Course.size() && Loop.Goals.SetPosition("goal", OriginCm + VecOf(Course[NextGoal++])); };
	SetNextGoal();
	double HeadingRad = 0;
	for (double Seconds = 0; Seconds < Options["seconds"].Number; Seconds += Stage.StepS())
	{
		while (NextCall < Script.size() && Script[NextCall]["at"].Number <= Seconds) Obey(Loop, Card, Script[NextCall++]);
		Loop.Step(Scene, Scene, Stage.StepS());
		if (!Loop.Problem.empty()) Die(Loop.Problem);
		const std::vector<EngineBody> Bodies = Scene.Read();
		Print("root", Bodies[0].PositionCm - OriginCm, Bodies[0].Rotation);
		Print("heading", HeadingRad = SteadyHeading(Bodies[0].Rotation, HeadingRad));
		if (Card.Heightmap) Print("ground", Loop.GroundHeightCm() - OriginCm.Z);
		if (!Card.Moves.empty()) Print("move", Loop.Move(), Loop.IsDown());
		if (Card.Ball) Print("ball", Scene.ReadBall().PositionCm - OriginCm, Loop.IsHoldingBall());
		if (Card.FreeBall)
		{
			const std::array<float, 3> ForcesN = Puppet{Card.Ragdoll, Scene, OriginCm}.BallForcesN();
			Print("ball", Scene.ReadBall().PositionCm - OriginCm, std::vector(ForcesN.begin(), ForcesN.end()));
		}
		for (const JsonValue& Body : Options["follow"].Items) Print(Body.Text.c_str(), Bodies[Card.Ragdoll.Find(Body.Text)].PositionCm - OriginCm);
		for (const LoopEvent& Event : Loop.TakeEvents())
		{
			const char* Kinds[] = {"fell", "footstep", "reached", "knocked down", "back up", "thrown"};
			Print(Kinds[static_cast<int>(Event.Kind)], Seconds, Event.Name, Event.PositionCm - OriginCm);
			if (Event.Kind == LoopEvent::EKind::GoalReached) SetNextGoal();
		}
		if (Bodies[0].PositionCm.X - OriginCm.X > Option(Options["finish"], 1e30)) return;
		Stage.Step();
	}
}
