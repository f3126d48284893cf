// What the core asks of an engine. Unreal's axes and units throughout.
#pragma once

#include "FootworkCore/Plan.h"

namespace Footwork
{
/** One ragdoll, built from a plan. Called only just before a physics step. */
class IBodies
{
public:
	virtual ~IBodies() = default;
	/** [B] */
	virtual std::vector<EngineBody> Read() = 0;
	virtual void Write(const std::vector<EngineBody>& States) = 0;
	/** A spring on the joint above `Body`, in kg·cm²/s² and kg·cm²/s for each radian. */
	virtual void Drive(size_t Body, Quat Target, double Stiffness, double Damping) = 0;
	/** On the centre of mass, for the coming step only. */
	virtual void Push(size_t Body, Vec Force, Vec Torque) = 0;
	virtual void SetGroundFriction(double Friction) = 0;
	/** Only if the plan has a ball, held or free. */
	virtual EngineBody ReadBall() = 0;
	virtual void WriteBall(const EngineBody& State) = 0;
	/** Only with a free ball. [B]: its force on each body in the last step, in kg·cm/s². */
	virtual std::vector<Vec> ReadBallForces() = 0;
	/** Only with a free ball. From now on it meets this hoop, and no other. */
	virtual void SetHoop(const HoopPlan& Hoop) = 0;
};

/** What a character can stand on: neither characters nor loose props. Called only just before a physics step. */
class IGround
{
public:
	virtual ~IGround() = default;
	/** The Z of the first ground on a ray straight down, which is its start if that is underground. */
	virtual std::optional<double> CastDown(Vec FromCm, double LengthCm) = 0;
};

/** Level ground with ragdolls that never touch each other, stepped at the plan's rate. */
class IStage
{
public:
	virtual ~IStage() = default;
	/** Replaces the ragdolls with one at each offset from the stage's origin. It may finish later. */
	virtual void Build(const RagdollPlan& Plan, const std::vector<Vec>& OffsetsCm, bool bRealTime) = 0;
	/** Null until the last build is done. */
	virtual IBodies* Find(size_t Index) = 0;
	virtual Vec OriginCm() const = 0;
	virtual void ShowMarker(size_t Index, Vec PositionCm) = 0;
};

/** Runs brain.onnx for one character. Every array comes sized as the card declares. */
class INetwork
{
public:
	virtual ~INetwork() = default;
	virtual bool Run(std::vector<float>& Inputs, std::vector<float>& Memory, std::vector<float>& Targets, std::vector<float>& NextMemory) = 0;
};

namespace Tensors
{
constexpr const char* Inputs = "obs_0";
constexpr const char* Memory = "recurrent_in";
constexpr const char* Targets = "deterministic_continuous_actions";
constexpr const char* NextMemory = "recurrent_out";
} // namespace Tensors

/** A connected, blocking byte stream. Either call may move fewer bytes than asked. */
class IByteStream
{
public:
	virtual ~IByteStream() = default;
	/** The bytes moved; 0 when the other side has gone or stays silent. */
	virtual size_t Send(const char* Data, size_t Size) = 0;
	virtual size_t Receive(char* Data, size_t Size) = 0;
};
} // namespace Footwork
