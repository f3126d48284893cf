// A component's body, as the solver has it. For the async physics tick.
#pragma once

#include "Components/PrimitiveComponent.h"
#include "CoreMinimal.h"
#include "FootworkCore/Axes.h"
#include "FootworkGlue.h"
#include "PhysicsProxy/SingleParticlePhysicsProxy.h"

namespace Footwork
{
inline FPhysicsActorHandle SolverProxy(const UPrimitiveComponent& Component) { return Component.BodyInstance.GetBodyInstanceAsyncPhysicsTickHandle().Proxy; }

/** Null until the solver has it. */
inline Chaos::FRigidBodyHandle_Internal* SolverBody(const UPrimitiveComponent& Component)
{
	const FPhysicsActorHandle Proxy = SolverProxy(Component);
	return Proxy ? Proxy->GetPhysicsThreadAPI() : nullptr;
}

inline EngineBody ReadBody(const UPrimitiveComponent& Component)
{
	const Chaos::FRigidBodyHandle_Internal& Body = *SolverBody(Component);
	return {ToCore(FVector(Body.X())), ToCore(FQuat(Body.R())), ToCore(FVector(Body.V())), ToCore(FVector(Body.W()))};
}

inline void WriteBody(const UPrimitiveComponent& Component, const EngineBody& State)
{
	Chaos::FRigidBodyHandle_Internal& Body = *SolverBody(Component);
	Body.SetX(ToUnreal(State.PositionCm));
	Body.SetR(ToUnreal(State.Rotation));
	Body.SetV(ToUnreal(State.CentreVelocityCmS));
	Body.SetW(ToUnreal(State.SpinRadS));
}
} // namespace Footwork
