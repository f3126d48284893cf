#include "FootworkRagdoll.h"

#include "Chaos/PBDJointConstraintData.h"
#include "Chaos/PBDJointConstraints.h"
#include "FootworkGlue.h"
#include "GameFramework/Actor.h"
#include "Physics/PhysicsInterfaceCore.h"
#include "PhysicsProxy/JointConstraintProxy.h"
#include "PhysicsProxy/SingleParticlePhysicsProxy.h"

static Chaos::FRigidBodyHandle_Internal* FootworkSolverBody(const TStrongObjectPtr<UFootworkBodyComponent>& Body)
{
	const FPhysicsActorHandle Proxy = Body->BodyInstance.GetBodyInstanceAsyncPhysicsTickHandle().Proxy;
	return Proxy ? Proxy->GetPhysicsThreadAPI() : nullptr;
}

static Footwork::EngineBody FootworkReadBody(const TStrongObjectPtr<UFootworkBodyComponent>& Component)
{
	const Chaos::FRigidBodyHandle_Internal& Body = *FootworkSolverBody(Component);
	return {Footwork::ToCore(FVector(Body.X())), Footwork::ToCore(FQuat(Body.R())), Footwork::ToCore(FVector(Body.V())), Footwork::ToCore(FVector(Body.W()))};
}

static void FootworkWriteBody(const TStrongObjectPtr<UFootworkBodyComponent>& Component, const Footwork::EngineBody& State)
{
	Chaos::FRigidBodyHandle_Internal& Body = *FootworkSolverBody(Component);
	Body.SetX(Footwork::ToUnreal(State.PositionCm));
	Body.SetR(Footwork::ToUnreal(State.Rotation));
	Body.SetV(Footwork::ToUnreal(State.CentreVelocityCmS));
	Body.SetW(Footwork::ToUnreal(State.SpinRadS));
}

static Chaos::FPBDJointConstraintHandle* FootworkSolverJoint(const FConstraintInstance& Joint)
{
	Chaos::FConstraintBase* Constraint = Joint.ConstraintHandle.Constraint;
	Chaos::FJointConstraintPhysicsProxy* Proxy = Constraint ? Constraint->GetProxy<Chaos::FJointConstraintPhysicsProxy>() : nullptr;
	return Proxy ? Proxy->GetHandle() : nullptr;
}

FFootworkRagdoll::FFootworkRagdoll(AActor& Owner, const Footwork::RagdollPlan& Plan, const std::vector<Footwork::Pose>& Poses, int32 CollisionGroup, bool bVisible)
	: Material(NewObject<UPhysicalMaterial>())
{
	// As in training, limbs slide over each other, and on the ground its own friction holds.
	Material->Friction = Material->StaticFriction = Material->Restitution = 0;
	Material->FrictionCombineMode = EFrictionCombineMode::Max;
	Material->RestitutionCombineMode = EFrictionCombineMode::Min;
	Material->bOverrideFrictionCombineMode = Material->bOverrideRestitutionCombineMode = true;
	for (size_t Index = 0; Index < Plan.Bodies.size(); ++Index)
	{
		Bodies.emplace_back(NewObject<UFootworkBodyComponent>(&Owner));
		Bodies.back()->Simulate(Plan.Bodies[Index], Footwork::ToUnreal(Poses[Index]), Material.Get(), CollisionGroup);
		if (bVisible) Bodies.back()->ShowShapes(Plan.Bodies[Index]);
		if (Index > 0) Join(Owner, Index, Plan.Bodies[Index]);
	}
	for (const auto& [First, Second] : Plan.IgnoredPairs) LetPassThrough(Owner, *Bodies[First].Get(), *Bodies[Second].Get());
	if (!Plan.Ball) return;
	const Footwork::BodyPlan& Held = Plan.Ball->Body;
	Ball.Reset(NewObject<UFootworkBodyComponent>(&Owner));
	Ball->BodyInstance.bUseCCD = true; // it flies further than its own width in a step
	Ball->Simulate(Held, Footwork::ToUnreal(Held.Rest) * Footwork::ToUnreal(Poses[Held.Parent]), /*the default material*/ nullptr, CollisionGroup);
	Ball->ShowShapes(Held);
	for (const size_t Body : Plan.Ball->PassesThrough) LetPassThrough(Owner, *Bodies[Body].Get(), *Ball.Get());
}

void FFootworkRagdoll::LetPassThrough(AActor& Owner, UFootworkBodyComponent& First, UFootworkBodyComponent& Second)
{
	FConstraintInstance& Loose = NewConstraint();
	Loose.SetLinearLimits(LCM_Free, LCM_Free, LCM_Free, 0);
	Loose.SetAngularTwistLimit(ACM_Free, 0);
	Loose.SetAngularSwing1Limit(ACM_Free, 0);
	Loose.SetAngularSwing2Limit(ACM_Free, 0);
	Loose.InitConstraint(&Second.BodyInstance, &First.BodyInstance, 1.0f, &Owner);
}

FFootworkRagdoll::~FFootworkRagdoll()
{
	for (const TUniquePtr<FConstraintInstance>& Constraint : Constraints) Constraint->TermConstraint();
	for (const TStrongObjectPtr<UFootworkBodyComponent>& Body : Bodies)
	{
		if (IsValid(Body.Get())) Body->DestroyWithShapes();
	}
	if (IsValid(Ball.Get())) Ball->DestroyWithShapes();
}

FConstraintInstance& FFootworkRagdoll::NewConstraint()
{
	FConstraintInstance& Constraint = *Constraints.emplace_back(MakeUnique<FConstraintInstance>());
	Constraint.SetDisableCollision(true);
	FConstraintProfileProperties& Profile = Constraint.ProfileInstance;
	Profile.bEnableMassConditioning = Profile.bEnableProjection = false;
	Profile.ConeLimit.bSoftConstraint = Profile.TwistLimit.bSoftConstraint = false;
	return Constraint;
}

void FFootworkRagdoll::Join(AActor& Owner, size_t Child, const Footwork::BodyPlan& Plan)
{
	const bool bBall = Plan.Joint.Kind == Footwork::EJoint::Ball, bHinge = Plan.Joint.Kind == Footwork::EJoint::Hinge;
	const float LimitDeg = static_cast<float>(Plan.Joint.LimitDeg);
	FConstraintInstance& Joint = NewConstraint();
	// The child comes first. The other way round, every target would be inverted.
	Joint.SetRefFrame(EConstraintFrame::Frame1, Footwork::ToUnreal(Footwork::Pose{{}, Plan.Joint.InChild}));
	Joint.SetRefFrame(EConstraintFrame::Frame2, Footwork::ToUnreal(Plan.Joint.InParent));
	Joint.SetLinearLimits(LCM_Locked, LCM_Locked, LCM_Locked, 0);
	Joint.SetAngularTwistLimit(bBall || bHinge ? ACM_Limited : ACM_Locked, LimitDeg);
	Joint.SetAngularSwing1Limit(bBall ? ACM_Limited : ACM_Locked, LimitDeg);
	Joint.SetAngularSwing2Limit(bBall ? ACM_Limited : ACM_Locked, LimitDeg);
	Joint.SetAngularDriveMode(bBall ? EAngularDriveMode::SLERP : EAngularDriveMode::TwistAndSwing);
	Joint.SetOrientationDriveSLERP(bBall);
	Joint.SetAngularVelocityDriveSLERP(bBall);
	Joint.SetOrientationDriveTwistAndSwing(bHinge, false);
	Joint.SetAngularVelocityDriveTwistAndSwing(bHinge, false);
	Joint.SetAngularDriveAccelerationMode(false);
	Joint.SetAngularDriveParams(0, 0, /*no torque limit*/ 0);
	Joint.InitConstraint(&Bodies[Child]->BodyInstance, &Bodies[Plan.Parent]->BodyInstance, 1.0f, &Owner);
}

void FFootworkRagdoll::UpdateMaterial()
{
	if (Material->Friction == Friction) return;
	Material->Friction = Material->StaticFriction = Friction;
	FPhysicsInterface::UpdateMaterial(Material->GetPhysicsMaterial(), Material.Get());
}

bool FFootworkRagdoll::IsInSolver() const
{
	for (size_t Index = 0; Index < Bodies.size(); ++Index)
	{
		if (!FootworkSolverBody(Bodies[Index]) || (Index > 0 && !FootworkSolverJoint(*Constraints[Index - 1]))) return false;
	}
	return !Ball.Get() || FootworkSolverBody(Ball);
}

std::vector<Footwork::EngineBody> FFootworkRagdoll::Read()
{
	std::vector<Footwork::EngineBody> States;
	for (const TStrongObjectPtr<UFootworkBodyComponent>& Body : Bodies) States.push_back(FootworkReadBody(Body));
	return States;
}

void FFootworkRagdoll::Write(const std::vector<Footwork::EngineBody>& States)
{
	for (size_t Index = 0; Index < Bodies.size(); ++Index) FootworkWriteBody(Bodies[Index], States[Index]);
}

Footwork::EngineBody FFootworkRagdoll::ReadBall()
{
	return FootworkReadBody(Ball);
}

void FFootworkRagdoll::WriteBall(const Footwork::EngineBody& State)
{
	FootworkWriteBody(Ball, State);
}

void FFootworkRagdoll::Drive(size_t Body, Footwork::Quat Target, double Stiffness, double Damping)
{
	// Set here, the gains escape the factor of 1.5 that a constraint instance puts on them.
	Chaos::FPBDJointConstraintHandle& Joint = *FootworkSolverJoint(*Constraints[Body - 1]);
	Chaos::FPBDJointSettings Settings = Joint.GetSettings();
	Settings.AngularDrivePositionTarget = Chaos::FRotation3(Footwork::ToUnreal(Target));
	Settings.AngularDriveStiffness = Chaos::FVec3(Stiffness);
	Settings.AngularDriveDamping = Chaos::FVec3(Damping);
	Joint.SetSettings(Settings);
}

void FFootworkRagdoll::Push(size_t Body, Footwork::Vec Force, Footwork::Vec Torque)
{
	FootworkSolverBody(Bodies[Body])->AddForce(Footwork::ToUnreal(Force));
	FootworkSolverBody(Bodies[Body])->AddTorque(Footwork::ToUnreal(Torque));
}
