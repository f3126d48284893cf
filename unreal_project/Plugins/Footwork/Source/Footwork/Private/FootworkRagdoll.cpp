#include "FootworkRagdoll.h"

#include "Chaos/PBDJointConstraintData.h"
#include "Chaos/PBDJointConstraints.h"
#include "FootworkGlue.h"
#include "FootworkSolverBall.h"
#include "FootworkSolverBody.h"
#include "GameFramework/Actor.h"
#include "Physics/PhysicsInterfaceCore.h"
#include "PhysicsProxy/JointConstraintProxy.h"
#include "PhysicsProxy/SingleParticlePhysicsProxy.h"

static Chaos::FPBDJointConstraintHandle* FootworkSolverJoint(const FConstraintInstance& Joint)
{
	Chaos::FConstraintBase* Constraint = Joint.ConstraintHandle.Constraint;
	Chaos::FJointConstraintPhysicsProxy* Proxy = Constraint ? Constraint->GetProxy<Chaos::FJointConstraintPhysicsProxy>() : nullptr;
	return Proxy ? Proxy->GetHandle() : nullptr;
}

FFootworkRagdoll::FFootworkRagdoll(AActor& Owner, const Footwork::RagdollPlan& Plan, const std::vector<Footwork::Pose>& Poses, int32 CollisionGroup, bool bVisible,
	UFootworkBallComponent* GivenBall)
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
	if (Plan.FreeBall)
	{
		bHasFreeBall = true;
		bMadeFreeBall = !GivenBall;
		FreeBall = GivenBall ? GivenBall : NewObject<UFootworkBallComponent>(&Owner);
		if (bMadeFreeBall) FreeBall->SetWorldTransform(Footwork::ToUnreal(Poses[Plan.Bodies.size()]));
		if (bMadeFreeBall) FreeBall->RegisterComponent();
		FreeBall->BeHandled(*Plan.FreeBall, CollisionGroup);
		const bool bInGame = CollisionGroup == 0; // and not on a stage
		FreeBall->bMeetsLevelHoops = bInGame;
		// A skin hides the ragdoll's shapes, but not its ball.
		if (bMadeFreeBall && (bVisible || bInGame)) FreeBall->Show();
	}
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
	if (!bMadeFreeBall || !FreeBall.IsValid()) return;
	TArray<USceneComponent*> Looks;
	FreeBall->GetChildrenComponents(false, Looks);
	for (USceneComponent* Look : Looks) Look->DestroyComponent();
	FreeBall->DestroyComponent();
}

UPrimitiveComponent* FFootworkRagdoll::GetBall() const
{
	if (bHasFreeBall) return FreeBall.Get();
	return Ball.Get();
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
		if (!Footwork::SolverBody(*Bodies[Index].Get()) || (Index > 0 && !FootworkSolverJoint(*Constraints[Index - 1]))) return false;
	}
	if (FreeBall.IsValid()) return FreeBall->InSolver->IsThere();
	return !Ball.Get() || Footwork::SolverBody(*Ball.Get());
}

std::vector<Footwork::EngineBody> FFootworkRagdoll::Read()
{
	std::vector<Footwork::EngineBody> States;
	for (const TStrongObjectPtr<UFootworkBodyComponent>& Body : Bodies) States.push_back(Footwork::ReadBody(*Body.Get()));
	return States;
}

void FFootworkRagdoll::Write(const std::vector<Footwork::EngineBody>& States)
{
	for (size_t Index = 0; Index < Bodies.size(); ++Index) Footwork::WriteBody(*Bodies[Index].Get(), States[Index]);
}

Footwork::EngineBody FFootworkRagdoll::ReadBall()
{
	return bHasFreeBall ? FreeBall->InSolver->Read() : Footwork::ReadBody(*Ball.Get());
}

void FFootworkRagdoll::WriteBall(const Footwork::EngineBody& State)
{
	if (bHasFreeBall) FreeBall->InSolver->Write(State);
	else Footwork::WriteBody(*Ball.Get(), State);
}

std::vector<Footwork::Vec> FFootworkRagdoll::ReadBallForces()
{
	std::vector<Footwork::Vec> Forces;
	for (const TStrongObjectPtr<UFootworkBodyComponent>& Body : Bodies) Forces.push_back(FreeBall->InSolver->ForceOn(*Body.Get()));
	return Forces;
}

void FFootworkRagdoll::SetHoop(const Footwork::HoopPlan& InHoop)
{
	Hoop = InHoop;
	FreeBall->InSolver->Physics.Hoops = {InHoop};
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
	Footwork::SolverBody(*Bodies[Body].Get())->AddForce(Footwork::ToUnreal(Force));
	Footwork::SolverBody(*Bodies[Body].Get())->AddTorque(Footwork::ToUnreal(Torque));
}
