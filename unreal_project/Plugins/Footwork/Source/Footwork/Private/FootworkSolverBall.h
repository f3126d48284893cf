// A Footwork Ball as the solver has it, kept by the core to the trainer's bounces. For the async physics tick.
#pragma once

#include "CoreMinimal.h"
#include "FootworkCore/BallPhysics.h"

class UFootworkBallComponent;
class UPrimitiveComponent;

class FFootworkSolverBall
{
public:
	/** It must outlive this. */
	explicit FFootworkSolverBall(const UFootworkBallComponent& InBall) : Physics(Footwork::Ballistics{}), Ball(InBall) {}

	void BeforeStep(double StepS);

	/** Whether the solver has it yet. Ask before any of the rest. */
	bool IsThere() const;
	Footwork::EngineBody Read();
	void Write(const Footwork::EngineBody& State);
	/** In the last step, in kg·cm/s². */
	Footwork::Vec ForceOn(const UPrimitiveComponent& Other) const;

	Footwork::BallPhysics Physics;

private:
	/** Mends the last step, once: its characters' ticks may come before its own, or after. */
	void CatchUp();

	const UFootworkBallComponent& Ball;
	double CaughtUpAtS = -1, LastStepS = 0;
};
