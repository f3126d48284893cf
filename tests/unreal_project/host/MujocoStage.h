// MuJoCo in the place of Chaos, built from the same plan.
//
// Mechanics works alike in a mirror, so Unreal's numbers are simulated as they come, only scaled to
// metres. Nothing here flips an axis, and so nothing here can cancel a wrong sign in the core.
#pragma once

#include "FootworkCore/BallPhysics.h"
#include "FootworkCore/SampleLevels.h"

#include <mujoco/mujoco.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>

using namespace Footwork;

[[noreturn]] inline void Die(const std::string& Problem)
{
	std::fprintf(stderr, "%s\n", Problem.c_str());
	std::exit(2);
}

inline void Store(double* To, Vec V) { To[0] = V.X, To[1] = V.Y, To[2] = V.Z; }
inline void Store(double* To, Quat Q) { To[0] = Q.W, Store(To + 1, Vec{Q.X, Q.Y, Q.Z}); }
inline Vec VecAt(const double* From) { return {From[0], From[1], From[2]}; }
inline Quat QuatAt(const double* From) { return {From[0], From[1], From[2], From[3]}; }

/** Where the ground is, and the ways in which a test can make the engine misbehave. */
struct Conditions
{
	Vec OriginCm;
	double Gain = 1, Gravity = 1, Mass = 1, SpinSign = 1, StepS = 0;
	std::vector<LevelPiece> Level;
	double FloorDepthCm = 0;
	bool bHardFloor = false; // stops a free ball within the step that reaches it, as Chaos does
};

/** Rays see this group of geoms alone. */
constexpr int GroundGroup = 1;

inline mjsGeom* AddShape(mjsBody* Link, const ShapePlan& Shape)
{
	mjsGeom* Geom = mjs_addGeom(Link, nullptr);
	Geom->condim = 1;
	Geom->type = Shape.Kind == EShape::Box ? mjGEOM_BOX : Shape.Kind == EShape::Capsule ? mjGEOM_CAPSULE : mjGEOM_SPHERE;
	Store(Geom->size, Shape.Kind == EShape::Box ? Shape.SizeCm * 0.005 : Vec{Shape.RadiusCm, Shape.LengthCm / 2, 0} * 0.01);
	Store(Geom->pos, Shape.Frame.Position * 0.01);
	Store(Geom->quat, Shape.Frame.Rotation);
	return Geom;
}

inline void MakeGround(mjsGeom* Geom)
{
	Geom->group = GroundGroup;
	Geom->condim = 3;
	Geom->priority = 1;
}

inline mjsBody* AddLoose(mjsBody* Earth, const LevelPiece& Piece)
{
	mjsBody* Link = mjs_addBody(Earth, nullptr);
	mjs_addFreeJoint(Link);
	mjsGeom* Geom = AddShape(Link, Piece.Shape);
	Geom->mass = Piece.MassKg;
	Geom->condim = 3;
	return Link;
}

inline void Exclude(mjSpec* Spec, const BodyPlan& First, const BodyPlan& Second)
{
	mjsExclude* Pair = mjs_addExclude(Spec);
	mjs_setString(Pair->bodyname1, First.Name.c_str());
	mjs_setString(Pair->bodyname2, Second.Name.c_str());
}

inline void AddJoint(mjSpec* Spec, mjsBody* Link, const BodyPlan& Body)
{
	mjsJoint* Joint = mjs_addJoint(Link, nullptr);
	mjsActuator* Drive = mjs_addActuator(Spec, nullptr);
	mjs_setName(Joint->element, Body.Name.c_str());
	mjs_setName(Drive->element, Body.Name.c_str());
	mjs_setString(Drive->target, Body.Name.c_str());
	Drive->trntype = mjTRN_JOINT;
	const bool bHinge = Body.Joint.Kind == EJoint::Hinge;
	Joint->type = bHinge ? mjJNT_HINGE : mjJNT_BALL;
	Joint->limited = mjLIMITED_TRUE;
	Joint->range[0] = bHinge ? -Body.Joint.LimitDeg : 0;
	Joint->range[1] = Body.Joint.LimitDeg;
	Store(Joint->axis, Rotate(Body.Joint.InChild, {1, 0, 0}));
	double Damping = 1;
	if (bHinge) mjs_setToPosition(Drive, 1, &Damping, nullptr, nullptr, 0);
	else mjs_setToOrientation(Drive, 1, &Damping, nullptr, mjCHART_QUAT);
}

/** The settings are those of env_bridge/embedded/model.py. */
inline mjModel* BuildModel(const RagdollPlan& Plan, const Conditions& World)
{
	mjSpec* Spec = mj_makeSpec();
	Spec->memory = 1 << 20;
	Spec->option.timestep = World.StepS > 0 ? World.StepS : 1.0 / Plan.PhysicsHz;
	Spec->option.gravity[2] = -Plan.GravityCmS2 * 0.01 * World.Gravity;
	Spec->option.integrator = mjINT_DISCRETE;
	Spec->option.iterations = 20;
	Spec->option.disableflags = mjDSBL_ISLAND | mjDSBL_MIDPHASE;
	mjsBody* Earth = mjs_findBody(Spec, "world");
	mjsGeom* Ground = mjs_addGeom(Earth, nullptr);
	Ground->type = mjGEOM_PLANE;
	Ground->size[2] = 1;
	Ground->pos[2] = -World.FloorDepthCm * 0.01;
	MakeGround(Ground);

	std::vector<mjsBody*> Links;
	for (const BodyPlan& Body : Plan.Bodies)
	{
		const bool bRoot = Links.empty();
		mjsBody* Link = Links.emplace_back(mjs_addBody(bRoot ? Earth : Links[Body.Parent], nullptr));
		mjs_setName(Link->element, Body.Name.c_str());
		Store(Link->pos, (bRoot ? Body.Rest : Body.Joint.InParent).Position * 0.01);
		Store(Link->quat, Body.Joint.InParent.Rotation * Inverse(Body.Joint.InChild));
		Link->explicitinertial = true;
		Link->mass = Body.MassKg * World.Mass;
		Store(Link->ipos, Body.MassFrame.Position * 0.01);
		Store(Link->iquat, Body.MassFrame.Rotation);
		Store(Link->inertia, Body.MomentsKgCm2 * 1e-4);
		for (const ShapePlan& Shape : Body.Shapes) AddShape(Link, Shape);
		if (bRoot) mjs_addFreeJoint(Link);
		else if (Body.Joint.Kind != EJoint::Weld) AddJoint(Spec, Link, Body);
	}
	for (const auto& [First, Second] : Plan.IgnoredPairs) Exclude(Spec, Plan.Bodies[First], Plan.Bodies[Second]);
	for (const LevelPiece& Piece : World.Level)
	{
		if (Piece.MassKg > 0) AddLoose(Earth, Piece);
		else MakeGround(AddShape(Earth, Piece.Shape));
	}
	if (Plan.Ball) // last, where `ReadBall` looks for it
	{
		const BodyPlan& Ball = Plan.Ball->Body;
		mjs_setName(AddLoose(Earth, {Ball.Shapes[0], Ball.MassKg})->element, Ball.Name.c_str());
		for (const size_t Body : Plan.Ball->PassesThrough) Exclude(Spec, Plan.Bodies[Body], Ball);
	}
	if (Plan.FreeBall) // likewise. As in Chaos, its grip holds on whatever it touches
	{
		const FreeBallSpec& Ball = *Plan.FreeBall;
		mjsBody* Link = mjs_addBody(Earth, nullptr);
		mjs_addFreeJoint(Link);
		Store(Link->pos, Vec{0, -3, Ball.RadiusM});
		Link->explicitinertial = true;
		Link->mass = Ball.MassKg;
		Store(Link->ipos, Vec{});
		Store(Link->inertia, Vec{1, 1, 1} * (Ball.InertiaShare * Ball.MassKg * Ball.RadiusM * Ball.RadiusM));
		mjsGeom* Geom = AddShape(Link, {EShape::Sphere, {}, Ball.RadiusM * 100, 0, {}});
		Geom->condim = 3, Geom->priority = 2, Geom->friction[0] = Ball.Grip;
		Geom->solref[0] = 2 * Spec->option.timestep, Geom->solref[1] = 1;
	}
	mjModel* Model = mj_compile(Spec, nullptr);
	if (!Model) Die(mjs_getError(Spec));
	mj_deleteSpec(Spec);
	return Model;
}

class MujocoBodies final : public IBodies, public IGround
{
public:
	MujocoBodies(const RagdollPlan& InPlan, const Conditions& InWorld)
		: Plan(InPlan), World(InWorld), Model(BuildModel(Plan, World)), Data(mj_makeData(Model))
	{
		for (const BodyPlan& Body : Plan.Bodies)
		{
			Ids.push_back(mj_name2id(Model, mjOBJ_BODY, Body.Name.c_str()));
			DriveIds.push_back(mj_name2id(Model, mjOBJ_ACTUATOR, Body.Name.c_str()));
		}
		if (Plan.FreeBall) FreeBall.emplace(Ballistics{*Plan.FreeBall, -100 * Model->opt.gravity[2]});
	}

	~MujocoBodies() override { mj_deleteData(Data), mj_deleteModel(Model); }

	std::vector<EngineBody> Read() override
	{
		mj_kinematics(Model, Data), mj_comPos(Model, Data), mj_comVel(Model, Data);
		std::vector<EngineBody> States;
		for (const int Id : Ids)
		{
			double Motion[6];
			mj_objectVelocity(Model, Data, mjOBJ_BODY, Id, Motion, 0);
			States.push_back({World.OriginCm + VecAt(Data->xpos + 3 * Id) * 100, QuatAt(Data->xquat + 4 * Id), VecAt(Motion + 3) * 100, VecAt(Motion) * World.SpinSign});
		}
		return States;
	}

	/** MuJoCo takes joint coordinates, so its own kinematics then checks the core's. */
	void Write(const std::vector<EngineBody>& States) override
	{
		const EngineBody& Root = States[0];
		const Vec RootSpin = Root.SpinRadS * World.SpinSign;
		Store(Data->qpos, (Root.PositionCm - World.OriginCm) * 0.01);
		Store(Data->qpos + 3, Root.Rotation);
		Store(Data->qvel, (Root.CentreVelocityCmS - Cross(RootSpin, Rotate(Root.Rotation, Plan.Bodies[0].MassFrame.Position))) * 0.01);
		Store(Data->qvel + 3, Rotate(Inverse(Root.Rotation), RootSpin));
		for (size_t Index = 1; Index < States.size(); ++Index)
		{
			const JointPlan& Joint = Plan.Bodies[Index].Joint;
			if (Joint.Kind == EJoint::Weld) continue;
			const EngineBody &Child = States[Index], &Parent = States[Plan.Bodies[Index].Parent];
			const Quat ChildFrame = Child.Rotation * Joint.InChild;
			const Quat Turn = Inverse(Parent.Rotation * Joint.InParent.Rotation) * ChildFrame;
			const Vec Spin = Rotate(Inverse(ChildFrame), Child.SpinRadS - Parent.SpinRadS) * World.SpinSign;
			double* Position = Data->qpos + Model->jnt_qposadr[Model->body_jntadr[Ids[Index]]];
			double* Velocity = Data->qvel + Model->body_dofadr[Ids[Index]];
			if (Joint.Kind == EJoint::Hinge) *Position = ToRotationVector(Turn).X, *Velocity = Spin.X;
			else Store(Position, Turn), Store(Velocity, Spin);
		}
		mju_zero(Data->qacc_warmstart, static_cast<int>(Model->nv));
		const std::vector<EngineBody> Placed = Read();
		for (size_t Index = 0; Index < States.size() && World.SpinSign > 0; ++Index)
		{
			const EngineBody &Is = Placed[Index], &Asked = States[Index];
			if (Length(Is.PositionCm - Asked.PositionCm) + Length(Is.CentreVelocityCmS - Asked.CentreVelocityCmS) > 1e-3) Die("a placement tears the joint of " + Plan.Bodies[Index].Name);
		}
	}

	void Drive(size_t Body, Quat Target, double Stiffness, double Damping) override
	{
		const int Id = DriveIds[Body];
		double* Control = Data->ctrl + Model->actuator_ctrladr[Id];
		if (Plan.Bodies[Body].Joint.Kind == EJoint::Hinge) *Control = ToRotationVector(Target).X;
		else Store(Control, Target);
		Model->actuator_gainprm[Id * mjNGAIN] = Stiffness * 1e-4 * World.Gain;
		Store(Model->actuator_biasprm + Id * mjNBIAS, Vec{0, Stiffness, Damping} * (-1e-4 * World.Gain));
	}

	void Push(size_t Body, Vec Force, Vec Torque) override
	{
		double* Applied = Data->xfrc_applied + 6 * Ids[Body];
		Store(Applied, VecAt(Applied) + Force * 0.01);
		Store(Applied + 3, VecAt(Applied + 3) + Torque * 1e-4);
	}

	EngineBody ReadBall() override
	{
		const double *Place = Data->qpos + Model->nq - 7, *Motion = Data->qvel + Model->nv - 6;
		return {World.OriginCm + VecAt(Place) * 100, QuatAt(Place + 3), VecAt(Motion) * 100, Rotate(QuatAt(Place + 3), VecAt(Motion + 3))};
	}

	void WriteBall(const EngineBody& State) override { StoreBall(FreeBall ? FreeBall->Placed(State, *this) : State); }
	void SetHoop(const HoopPlan& Hoop) override { FreeBall->Hoops = {Hoop}; }

	std::vector<Vec> ReadBallForces() override
	{
		std::vector<Vec> Forces(Ids.size());
		for (int Index = 0; Index < Data->ncon; ++Index)
		{
			const mjContact& Contact = Data->contact[Index];
			const int First = Model->geom_bodyid[Contact.geom[0]], Second = Model->geom_bodyid[Contact.geom[1]], Ball = static_cast<int>(Model->nbody) - 1;
			const size_t Body = static_cast<size_t>(std::find(Ids.begin(), Ids.end(), First == Ball ? Second : First) - Ids.begin());
			if ((First != Ball && Second != Ball) || Body == Ids.size()) continue;
			double Own[6], OnSecond[3];
			mj_contactForce(Model, Data, Index, Own);
			mju_mulMatTVec3(OnSecond, Contact.frame, Own);
			Forces[Body] = Forces[Body] + VecAt(OnSecond) * (First == Ball ? 100 : -100);
		}
		return Forces;
	}

	std::optional<double> CastDown(Vec FromCm, double LengthCm) override
	{
		double From[3], Down[] = {0, 0, -1}, Normal[3];
		mjtByte Groups[mjNGROUP] = {};
		int Geom = -1;
		Groups[GroundGroup] = 1;
		Store(From, (FromCm - World.OriginCm) * 0.01);
		const double AwayCm = 100 * mj_ray(Model, Data, From, Down, Groups, true, -1, &Geom, Normal);
		if (Geom >= 0 && Normal[2] < 0) return FromCm.Z; // an underside, met from within
		return Geom >= 0 && AwayCm <= LengthCm ? std::optional(FromCm.Z - AwayCm) : std::nullopt;
	}

	void SetGroundFriction(double Friction) override { Model->geom_friction[0] = Friction; }
	double StepS() const { return Model->opt.timestep; }

	void Step()
	{
		mj_step(Model, Data);
		mju_zero(Data->xfrc_applied, static_cast<int>(6 * Model->nbody));
		if (!FreeBall) return;
		const EngineBody Now = ReadBall();
		const double RestingCm = World.OriginCm.Z - World.FloorDepthCm + FreeBall->Flight.RadiusCm();
		if (World.bHardFloor && Now.PositionCm.Z < RestingCm) StoreBall({{Now.PositionCm.X, Now.PositionCm.Y, RestingCm}, Now.Rotation, {}, {}});
		if (const std::optional<EngineBody> Mended = FreeBall->AfterStep(ReadBall(), *this, StepS())) StoreBall(*Mended);
	}

	/** As a game would, unknown to the core. */
	void StoreBall(const EngineBody& State)
	{
		double *Place = Data->qpos + Model->nq - 7, *Motion = Data->qvel + Model->nv - 6;
		Store(Place, (State.PositionCm - World.OriginCm) * 0.01), Store(Place + 3, State.Rotation);
		Store(Motion, State.CentreVelocityCmS * 0.01), Store(Motion + 3, Rotate(Inverse(State.Rotation), State.SpinRadS));
	}

	std::optional<BallPhysics> FreeBall;

private:
	RagdollPlan Plan;
	Conditions World;
	mjModel* Model;
	mjData* Data;
	std::vector<int> Ids, DriveIds;
};

/** Like Unreal's stage, it finishes a build a step after being asked. */
class MujocoStage final : public IStage
{
public:
	explicit MujocoStage(const Conditions& InWorld) : World(InWorld) { mju_user_warning = [](const char*) {}; }

	void Build(const RagdollPlan& Plan, const std::vector<Vec>& OffsetsCm, bool) override
	{
		Ragdolls.clear();
		bBuilt = false;
		for (const Vec Offset : OffsetsCm)
		{
			Conditions Own = World;
			Own.OriginCm = World.OriginCm + Offset;
			Ragdolls.push_back(std::make_unique<MujocoBodies>(Plan, Own));
		}
	}

	MujocoBodies* Find(size_t Index) override { return bBuilt && Index < Ragdolls.size() ? Ragdolls[Index].get() : nullptr; }
	Vec OriginCm() const override { return World.OriginCm; }
	void ShowMarker(size_t Index, Vec PositionCm) override { MarkersCm[Index] = PositionCm; }
	double StepS() const { return Ragdolls.empty() ? 0 : Ragdolls[0]->StepS(); }

	void Step()
	{
		for (const auto& Ragdoll : Ragdolls) Ragdoll->Step();
		bBuilt = true;
	}

	std::map<size_t, Vec> MarkersCm;

private:
	Conditions World;
	std::vector<std::unique_ptr<MujocoBodies>> Ragdolls;
	bool bBuilt = false;
};
