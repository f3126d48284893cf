// The editor's side of a training run. See docs/editor-protocol.md.
#pragma once

#include "FootworkCore/Puppet.h"
#include "FootworkCore/Wire.h"

#include <optional>

namespace Footwork
{
class TrainerClient
{
public:
	/** Both must outlive the client. */
	TrainerClient(IByteStream& InStream, IStage& InStage) : Stream(InStream), Stage(InStage) {}

	/** Call before every physics step; it waits for the trainer. False once the link has ended. */
	bool Step();
	/** Tells the trainer that Stop was pressed. */
	void Leave();

	/** Why the link ended. Empty if either side ended it on purpose. */
	std::string Problem;

private:
	struct Trainee
	{
		Vec OriginCm, ForceN;
		double GainScale = 1;
		std::optional<double> NewFriction;
		std::optional<StartState> Placement;
		std::optional<BodyState> BallPlacement;
		std::optional<Pose> HoopPlacement; // from its origin, in Unreal's axes and units
	};

	bool Handshake();
	bool Decide();
	EditorRequest Observe();
	/** Carries out the placements that wait, and gives the character's observation. */
	std::vector<float> Observe(size_t Index);
	bool Exchange(const std::string& Message, TrainerReply& Reply);
	bool Obey(const TrainerReply& Reply);
	bool SetUp(std::string_view Text, std::string& Fault);
	bool Adjust(uint32_t Kind, ByteCursor Payload);
	bool Refuse(const std::string& Fault);
	Puppet PuppetOf(size_t Index) { return {Ragdoll, *Stage.Find(Index), Trainees[Index].OriginCm}; }
	bool IsBuilding() { return !Trainees.empty() && !Stage.Find(Trainees.size() - 1); }

	IByteStream& Stream;
	IStage& Stage;
	RagdollSpec Ragdoll;
	std::optional<FreeBallSpec> Ball;
	std::optional<HoopPlan> Hoop;
	std::vector<Trainee> Trainees;
	std::vector<std::string> Outbox;
	std::string Behavior;
	size_t Generation = 0;
	int FirstAgentId = 0, StepsUntilDecision = 0;
	bool bGreeted = false, bAnnounced = false, bEnded = false;
};
} // namespace Footwork
