// Sets an engine's physics against values recorded in the trainer's, then walks a brain in it.
#pragma once

#include "FootworkCore/BrainLoop.h"

namespace Footwork
{
class SelfTest
{
public:
	/** `Recording` is the text of Resources/SelfTest.json. The rest must outlive the test. */
	SelfTest(std::string_view Recording, IStage& InStage, const BrainCard& InCard, INetwork& Network);

	/** Call before every physics step. False once it is done. */
	bool Step(double StepS);

	/** A line for each check, which starts with "ok" or "OFF". */
	std::vector<std::string> Report;
	bool bPassed = true;

private:
	struct Trial
	{
		std::string Name, Measure, Advice;
		StartState Start;
		std::vector<double> TargetsRad, Recorded;
		Vec ForceN;
		size_t Steps = 0;
		double Tolerance = 0;
	};

	bool Load(std::string_view Recording, std::string& Problem);
	void StepTrial(IBodies& Bodies);
	void StepWalk(IBodies& Bodies, double StepS);
	void SetNextGoal();
	void Note(bool bOk, const std::string& Text);

	IStage& Stage;
	const BrainCard& Card;
	BrainLoop Loop;
	RagdollSpec Probe;
	std::vector<Trial> Trials;
	size_t TrialIndex = 0, StepsDone = 0, GoalsReached = 0, Footsteps = 0;
	bool bHasGoal = false, bDone = false;
};
} // namespace Footwork
