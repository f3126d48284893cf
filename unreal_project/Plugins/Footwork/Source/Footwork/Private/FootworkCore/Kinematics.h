// Between joint coordinates and body states, in the trainer's frame.
#pragma once

#include "FootworkCore/Card.h"

namespace Footwork
{
/** A joint's part of `Coordinates` [D], as a vector in the body's axes. */
Vec AlongAxes(const BodySpec& Body, const std::vector<double>& Coordinates);

/** Standing still over the origin, in the rest pose. */
StartState RestState(const RagdollSpec& Ragdoll);

/** [B]. Chaos has no joint coordinates, so a placement sets every body. */
std::vector<BodyState> ForwardKinematics(const RagdollSpec& Ragdoll, const StartState& State);

/** The nearest joint coordinates [D] to the bodies' rotations [B]. A hinge keeps what is about its axis. */
std::vector<double> JointPositions(const RagdollSpec& Ragdoll, const std::vector<BodyState>& Bodies);

/** The state that moves from one pose [B] to the next in `Seconds`, kept within the joints' ranges. */
StartState StateFromPoses(const RagdollSpec& Ragdoll, const std::vector<BodyState>& Before, const std::vector<BodyState>& Now, double Seconds);

/** A body's lowest point, in metres. */
Vec LowestPoint(const BodySpec& Body, const BodyState& State);
} // namespace Footwork
