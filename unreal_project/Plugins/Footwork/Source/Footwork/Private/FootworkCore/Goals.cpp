#include "FootworkCore/Goals.h"

namespace Footwork
{
namespace
{
constexpr double GoalReachedWithinCm = 50, GoalLeftBeyondCm = 60;
} // namespace

GoalBoard::GoalBoard(const std::vector<GoalSpec>& Specs)
{
	for (const GoalSpec& Spec : Specs) Entries.push_back({&Spec, Spec.Default, {}});
}

GoalBoard::Entry* GoalBoard::Find(std::string_view Name, EGoal Kind)
{
	for (Entry& Goal : Entries)
	{
		if (Goal.Spec->Name == Name && Goal.Spec->Kind == Kind) return &Goal;
	}
	return nullptr;
}

bool GoalBoard::SetPosition(std::string_view Goal, Vec PositionCm)
{
	Entry* Found = Find(Goal, EGoal::Position);
	if (!Found) return false;
	Found->Vector = PositionCm;
	Found->bGiven = true;
	return true;
}

bool GoalBoard::SetDirection(std::string_view Goal, Vec Direction)
{
	Entry* Found = Find(Goal, EGoal::Direction);
	if (Found) Found->Vector = Vec{Direction.X, Direction.Y, 0} * (1 / std::max(std::hypot(Direction.X, Direction.Y), 1.0));
	return Found != nullptr;
}

bool GoalBoard::SetNumber(std::string_view Goal, double Value)
{
	Entry* Found = Find(Goal, EGoal::Number);
	if (Found) Found->Number = Value;
	return Found != nullptr;
}

bool GoalBoard::SetChoice(std::string_view Goal, std::string_view Choice)
{
	Entry* Found = Find(Goal, EGoal::Choice);
	if (!Found) return false;
	const std::vector<std::string>& Choices = Found->Spec->Choices;
	const auto Chosen = std::find(Choices.begin(), Choices.end(), Choice);
	if (Chosen != Choices.end()) Found->Number = static_cast<double>(Chosen - Choices.begin());
	return Chosen != Choices.end();
}

bool GoalBoard::Press(std::string_view Goal)
{
	Entry* Found = Find(Goal, EGoal::Button);
	if (Found) Found->Number = 1;
	return Found != nullptr;
}

void GoalBoard::ReleaseButtons()
{
	for (Entry& Goal : Entries)
	{
		if (Goal.Spec->Kind == EGoal::Button) Goal.Number = 0;
	}
}

void GoalBoard::StartAt(Vec PositionCm)
{
	for (Entry& Goal : Entries)
	{
		if (Goal.Spec->Kind == EGoal::Position && !Goal.bGiven) Goal.Vector = PositionCm;
	}
}

void GoalBoard::Write(std::vector<float>& Inputs, Vec OriginCm) const
{
	for (const Entry& Goal : Entries)
	{
		const GoalSpec& Spec = *Goal.Spec;
		float* Slot = &Inputs[Spec.Offset];
		if (Spec.IsVector())
		{
			const Vec Value = FromEngine(Spec.Kind == EGoal::Position ? Goal.Vector - OriginCm : Goal.Vector * CmPerM);
			for (const double Part : {Value.X, Value.Y, Value.Z}) *Slot++ = static_cast<float>(Part);
		}
		else *Slot = static_cast<float>(std::clamp(Goal.Number, Spec.Low, Spec.High));
	}
}

std::vector<std::pair<std::string, Vec>> GoalBoard::NewlyReached(Vec RootCm, bool bCanReach)
{
	std::vector<std::pair<std::string, Vec>> Reached;
	for (Entry& Goal : Entries)
	{
		const double AwayCm = std::hypot(Goal.Vector.X - RootCm.X, Goal.Vector.Y - RootCm.Y);
		if (AwayCm > GoalLeftBeyondCm) Goal.bReached = false;
		if (!bCanReach || !Goal.bGiven || Goal.bReached || !(AwayCm <= GoalReachedWithinCm)) continue;
		Goal.bReached = true;
		Reached.emplace_back(Goal.Spec->Name, Goal.Vector);
	}
	return Reached;
}
} // namespace Footwork
