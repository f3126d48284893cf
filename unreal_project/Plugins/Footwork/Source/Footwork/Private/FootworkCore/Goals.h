// What the game has asked of a brain. Unreal's axes and units.
#pragma once

#include "FootworkCore/Card.h"

namespace Footwork
{
class GoalBoard
{
public:
	/** They must outlive the board. */
	explicit GoalBoard(const std::vector<GoalSpec>& Specs);

	/** Each is false if the brain has no goal of that name and kind. */
	bool SetPosition(std::string_view Goal, Vec PositionCm);
	/** Along the ground. A length of 1 is a stick pushed right over, and 0 is one let go. */
	bool SetDirection(std::string_view Goal, Vec Direction);
	bool SetNumber(std::string_view Goal, double Value);
	bool SetChoice(std::string_view Goal, std::string_view Choice);
	/** Down until `ReleaseButtons`, so that a press between two decisions is not lost. */
	bool Press(std::string_view Goal);

	void ReleaseButtons();
	/** A position that the game has never given stays where the character starts. */
	void StartAt(Vec PositionCm);
	/** Into their spans of the brain's `Inputs`, with the trainer's origin at `OriginCm`. */
	void Write(std::vector<float>& Inputs, Vec OriginCm) const;
	/** The names and places of the positions that the root has newly come near to, if it `bCanReach` any. */
	std::vector<std::pair<std::string, Vec>> NewlyReached(Vec RootCm, bool bCanReach);

private:
	struct Entry
	{
		const GoalSpec* Spec;
		double Number;
		Vec Vector;
		bool bGiven = false, bReached = false;
	};

	Entry* Find(std::string_view Name, EGoal Kind);

	std::vector<Entry> Entries;
};
} // namespace Footwork
