// Declarations of the parts of Chaos, and of Unreal's physics classes, that the glue uses.
#pragma once

#include "UnrealCore.h"

namespace Chaos
{
struct FVec3 : FVector { FVec3(const FVector&); explicit FVec3(double); };
struct FRotation3 : FQuat { FRotation3(const FQuat&); };
enum class ESleepType : uint8 { MaterialSleep, NeverSleep };
class FRigidBodyHandle_External { public: void SetPositionSolverIterationCount(uint32); void SetVelocitySolverIterationCount(uint32); void SetSleepType(ESleepType); };
class FRigidBodyHandle_Internal
{
public:
	const FVec3& X() const; FRotation3 R() const; const FVec3 V() const; const FVec3 W() const;
	void SetX(const FVec3&); void SetR(const FRotation3&); void SetV(const FVec3&); void SetW(const FVec3&);
	void AddForce(const FVec3&); void AddTorque(const FVec3&);
};
struct FPBDRigidParticle { void SetCollisionGroup(int32); };
struct FGeometryParticleHandle;
struct FVec3f { float X, Y, Z; };
enum class ECollisionVisitorResult { Stop, Continue };
struct FPBDCollisionConstraint { FVec3f AccumulatedImpulse; bool IsCurrent() const; FGeometryParticleHandle* GetParticle0() const; FGeometryParticleHandle* GetParticle1() const; };
struct FParticleCollisions { ECollisionVisitorResult VisitConstCollisions(std::function<ECollisionVisitorResult(const FPBDCollisionConstraint&)>) const; };
struct FGeometryParticleHandle { const FParticleCollisions& ParticleCollisions() const; };
struct FSingleParticlePhysicsProxy { FGeometryParticleHandle* GetHandle_LowLevel(); FRigidBodyHandle_External& GetGameThreadAPI(); FRigidBodyHandle_Internal* GetPhysicsThreadAPI(); FPBDRigidParticle* GetRigidParticleUnsafe(); };
struct FPBDJointSettings { FRotation3 AngularDrivePositionTarget; FVec3 AngularDriveStiffness, AngularDriveDamping; };
struct FPBDJointConstraintHandle { const FPBDJointSettings& GetSettings() const; void SetSettings(const FPBDJointSettings&); };
struct FJointConstraintPhysicsProxy { FPBDJointConstraintHandle* GetHandle(); };
struct FConstraintBase { template <class T> T* GetProxy(); };
struct FPBDRigidsSolver { void EnableAsyncMode(double FixedDt); double GetAsyncDeltaTime() const; bool IsUsingFixedDt() const; double GetSolverTime() const; };
} // namespace Chaos

using FPhysicsActorHandle = Chaos::FSingleParticlePhysicsProxy*;
struct FPhysicsMaterialHandle;
struct FPhysScene { Chaos::FPBDRigidsSolver* GetSolver(); };
namespace EFrictionCombineMode { enum Type { Average, Min, Multiply, Max }; }

class UPhysicalMaterial : public UObject
{
public:
	float Friction, StaticFriction, Restitution;
	EFrictionCombineMode::Type FrictionCombineMode, RestitutionCombineMode;
	bool bOverrideFrictionCombineMode, bOverrideRestitutionCombineMode;
	FPhysicsMaterialHandle& GetPhysicsMaterial();
};

struct FPhysicsInterface
{
	static bool ExecuteWrite(const FPhysicsActorHandle&, std::function<void(const FPhysicsActorHandle&)>);
	static void SetMass_AssumesLocked(FPhysicsActorHandle&, float);
	static void SetMassSpaceInertiaTensor_AssumesLocked(FPhysicsActorHandle&, const FVector&);
	static void SetComLocalPose_AssumesLocked(const FPhysicsActorHandle&, const FTransform&);
	static void UpdateMaterial(FPhysicsMaterialHandle&, UPhysicalMaterial*);
};
using FPhysicsCommand = FPhysicsInterface;

struct FKSphereElem { FKSphereElem(float Radius); FVector Center; };
struct FKBoxElem { FKBoxElem(float X, float Y, float Z); FVector Center; };
struct FKSphylElem { FKSphylElem(float Radius, float Length); FVector Center; FRotator Rotation; };
struct FKAggregateGeom { TArray<FKSphereElem> SphereElems; TArray<FKBoxElem> BoxElems; TArray<FKSphylElem> SphylElems; FBox CalcAABB(const FTransform&) const; };
enum ECollisionTraceFlag { CTF_UseSimpleAsComplex };

class UBodySetup : public UObject
{
public:
	FKAggregateGeom AggGeom; ECollisionTraceFlag CollisionTraceFlag; TObjectPtr<UPhysicalMaterial> PhysMaterial; uint8 bNeverNeedsCookedCollisionData : 1;
	void CreatePhysicsMeshes();
};

struct FBodyInstanceAsyncPhysicsTickHandle { FPhysicsActorHandle Proxy; };
struct FBodyInstance
{
	uint8 bSimulatePhysics : 1, bUseCCD : 1, bOverrideMaxAngularVelocity : 1;
	float LinearDamping, AngularDamping, MaxAngularVelocity;
	void SetInertiaConditioningEnabled(bool);
	FBodyInstanceAsyncPhysicsTickHandle GetBodyInstanceAsyncPhysicsTickHandle() const;
};

enum ELinearConstraintMotion { LCM_Free, LCM_Limited, LCM_Locked };
enum EAngularConstraintMotion { ACM_Free, ACM_Limited, ACM_Locked };
namespace EConstraintFrame { enum Type { Frame1, Frame2 }; }
namespace EAngularDriveMode { enum Type { SLERP, TwistAndSwing }; }
struct FConstraintBaseParams { uint8 bSoftConstraint : 1; };
struct FConstraintProfileProperties { FConstraintBaseParams ConeLimit, TwistLimit; uint8 bEnableMassConditioning : 1, bEnableProjection : 1; };
struct FPhysicsConstraintHandle { Chaos::FConstraintBase* Constraint; };

struct FConstraintInstance
{
	FPhysicsConstraintHandle ConstraintHandle; FConstraintProfileProperties ProfileInstance;
	void SetRefFrame(EConstraintFrame::Type, const FTransform&);
	void SetLinearLimits(ELinearConstraintMotion, ELinearConstraintMotion, ELinearConstraintMotion, float Size);
	void SetAngularTwistLimit(EAngularConstraintMotion, float); void SetAngularSwing1Limit(EAngularConstraintMotion, float); void SetAngularSwing2Limit(EAngularConstraintMotion, float);
	void SetDisableCollision(bool); void SetAngularDriveMode(EAngularDriveMode::Type); void SetAngularDriveAccelerationMode(bool);
	void SetOrientationDriveSLERP(bool); void SetAngularVelocityDriveSLERP(bool);
	void SetOrientationDriveTwistAndSwing(bool Twist, bool Swing); void SetAngularVelocityDriveTwistAndSwing(bool Twist, bool Swing);
	void SetAngularDriveParams(float Spring, float Damping, float ForceLimit);
	void InitConstraint(FBodyInstance* Child, FBodyInstance* Parent, float Scale, UObject* DebugOwner); void TermConstraint();
};

class UPhysicsSettings : public UObject { public: static UPhysicsSettings* Get(); bool bTickPhysicsAsync; float AsyncFixedTimeStepSize; };
