// A plan, built in Chaos.
//
// Unreal runs an async physics tick on the game thread while physics waits. The core calls the
// `IBodies` half from there, on the solver's own state: no lag, and no locks.
#pragma once

#include "CoreMinimal.h"
#include "FootworkBallComponent.h"
#include "FootworkBodyComponent.h"
#include "FootworkCore/Host.h"
#include "PhysicalMaterials/PhysicalMaterial.h"
#include "PhysicsEngine/ConstraintInstance.h"
#include "UObject/StrongObjectPtr.h"

class FFootworkRagdoll final : public Footwork::IBodies
{
public:
	/**
	 * `Poses` [B] are in the world, and one more follows for a free ball. That is `GivenBall`, or else a new one.
	 * Ragdolls of two different groups above 0 never collide.
	 */
	FFootworkRagdoll(AActor& Owner, const Footwork::RagdollPlan& Plan, const std::vector<Footwork::Pose>& Poses, int32 CollisionGroup, bool bVisible,
		UFootworkBallComponent* GivenBall = nullptr);
	virtual ~FFootworkRagdoll() override;

	/** As drawn, between two physics steps. */
	FTransform BodyTransform(size_t Body) const { return Bodies[Body]->GetComponentTransform(); }
	/** Null unless the plan has one. */
	UPrimitiveComponent* GetBall() const;
	/** The game has destroyed its free ball, so nothing more may be asked about that. */
	bool HasLostBall() const { return bHasFreeBall && !FreeBall.IsValid(); }
	const std::optional<Footwork::HoopPlan>& GetHoop() const { return Hoop; }
	/** Call once a frame. A material can only be changed outside the physics tick. */
	void UpdateMaterial();

	/** Whether the solver has every part yet. Ask in each physics tick, before any of the rest. */
	bool IsInSolver() const;
	virtual std::vector<Footwork::EngineBody> Read() override;
	virtual void Write(const std::vector<Footwork::EngineBody>& States) override;
	virtual void Drive(size_t Body, Footwork::Quat Target, double Stiffness, double Damping) override;
	virtual void Push(size_t Body, Footwork::Vec Force, Footwork::Vec Torque) override;
	virtual void SetGroundFriction(double InFriction) override { Friction = static_cast<float>(InFriction); }
	virtual Footwork::EngineBody ReadBall() override;
	virtual void WriteBall(const Footwork::EngineBody& State) override;
	virtual std::vector<Footwork::Vec> ReadBallForces() override;
	virtual void SetHoop(const Footwork::HoopPlan& InHoop) override;

private:
	FConstraintInstance& NewConstraint();
	void Join(AActor& Owner, size_t Child, const Footwork::BodyPlan& Plan);
	void LetPassThrough(AActor& Owner, UFootworkBodyComponent& First, UFootworkBodyComponent& Second);

	std::vector<TStrongObjectPtr<UFootworkBodyComponent>> Bodies;
	TStrongObjectPtr<UFootworkBodyComponent> Ball; // a held one
	TWeakObjectPtr<UFootworkBallComponent> FreeBall;
	std::optional<Footwork::HoopPlan> Hoop;
	/** The joint above body i is at i - 1. Those that only stop collisions follow. */
	std::vector<TUniquePtr<FConstraintInstance>> Constraints;
	TStrongObjectPtr<UPhysicalMaterial> Material;
	float Friction = 0;
	bool bHasFreeBall = false, bMadeFreeBall = false;
};
