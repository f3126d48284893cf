#include "FootworkSolverBall.h"

#include "Chaos/Collision/PBDCollisionConstraint.h"
#include "Chaos/ParticleHandle.h"
#include "Engine/World.h"
#include "FootworkBallComponent.h"
#include "FootworkGround.h"
#include "FootworkSolverBody.h"
#include "PBDRigidsSolver.h"
#include "Physics/Experimental/PhysScene_Chaos.h"

bool FFootworkSolverBall::IsThere() const
{
	return Footwork::SolverBody(Ball) != nullptr;
}

void FFootworkSolverBall::BeforeStep(double StepS)
{
	if (!IsThere()) return;
	CatchUp();
	LastStepS = StepS;
}

void FFootworkSolverBall::CatchUp()
{
	const double NowS = Ball.GetWorld()->GetPhysicsScene()->GetSolver()->GetSolverTime();
	// A game may stop its simulation, to carry it.
	if (std::exchange(CaughtUpAtS, NowS) == NowS || !Ball.IsSimulatingPhysics()) return;
	FFootworkGround Ground(*Ball.GetWorld(), Ball.GroundChannel);
	if (const std::optional<Footwork::EngineBody> Mended = Physics.AfterStep(Footwork::ReadBody(Ball), Ground, LastStepS)) Footwork::WriteBody(Ball, *Mended);
}

Footwork::EngineBody FFootworkSolverBall::Read()
{
	CatchUp();
	return Footwork::ReadBody(Ball);
}

void FFootworkSolverBall::Write(const Footwork::EngineBody& State)
{
	CatchUp();
	FFootworkGround Ground(*Ball.GetWorld(), Ball.GroundChannel);
	Footwork::WriteBody(Ball, Physics.Placed(State, Ground));
}

Footwork::Vec FFootworkSolverBall::ForceOn(const UPrimitiveComponent& Other) const
{
	const Chaos::FGeometryParticleHandle *Own = Footwork::SolverProxy(Ball)->GetHandle_LowLevel(), *Theirs = Footwork::SolverProxy(Other)->GetHandle_LowLevel();
	Footwork::Vec Impulse;
	// Hit events come a frame late, but the last step's contacts last until the next step looks for its own.
	Own->ParticleCollisions().VisitConstCollisions([&](const Chaos::FPBDCollisionConstraint& Contact)
	{
		const double Sign = !Contact.IsCurrent() ? 0 : Contact.GetParticle0() == Theirs ? 1 : Contact.GetParticle1() == Theirs ? -1 : 0;
		Impulse = Impulse + Footwork::Vec{Contact.AccumulatedImpulse.X, Contact.AccumulatedImpulse.Y, Contact.AccumulatedImpulse.Z} * Sign;
		return Chaos::ECollisionVisitorResult::Continue;
	});
	return Impulse * (LastStepS > 0 ? 1 / LastStepS : 0);
}
