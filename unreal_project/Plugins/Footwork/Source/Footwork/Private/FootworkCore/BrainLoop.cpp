#include "FootworkCore/BrainLoop.h"

namespace Footwork
{
namespace
{
constexpr double GroundSoughtAboveCm = 10, GroundSoughtBelowCm = 500;
// Ground further below the root than this many standing heights is the bottom of a gap.
constexpr double GapBelow = 1.7;
constexpr double FootLiftedAboveM = 0.015;
// At exactly 0, rounding would decide whether a character starts in contact.
constexpr double StartClearanceM = 0.001;
// A little damping keeps a limp body from flailing.
constexpr double LimpDampingScale = 0.02;
} // namespace

int StepsPerDecision(const RagdollSpec& Ragdoll, double StepS)
{
	if (!(StepS > 1e-6) || StepS * Ragdoll.PhysicsHz > 1.01) return 0;
	const double Steps = 1 / (StepS * Ragdoll.ControlHz);
	return std::abs(std::round(Steps) / Steps - 1) < 0.01 ? static_cast<int>(std::round(Steps)) : 0;
}

BrainLoop::BrainLoop(const BrainCard& InCard, INetwork& InNetwork) : Goals(InCard.Goals), Card(InCard), Network(InNetwork)
{
	Restart({}, 0);
}

void BrainLoop::Restart(Vec GroundCm, double YawRad)
{
	const Quat Turn = Mirror(FromRotationVector({0, 0, YawRad}));
	StartState State = Card.Start;
	const BodyState Root = State.Root;
	State.Root = {Rotate(Turn, Root.Position), Turn * Root.Rotation, Rotate(Turn, Root.Velocity), Rotate(Turn, Root.Spin)};
	Restart(GroundCm, std::move(State), 0);
}

void BrainLoop::Restart(Vec GroundCm, StartState State, double Phase)
{
	const RagdollSpec& Ragdoll = Card.Ragdoll;
	const std::vector<BodyState> States = ForwardKinematics(Ragdoll, State);
	double Lowest = 0;
	for (size_t Body = 0; Body < States.size(); ++Body) Lowest = std::min(Lowest, LowestPoint(Ragdoll.Bodies[Body], States[Body]).Z - StartClearanceM);
	State.Root.Position.Z -= Lowest;
	if (Card.FreeBall)
	{
		// Where the first pose has it, as seen from above the root.
		const BodyState &First = Card.Start.Root, &Ball = Card.FreeBall->Start;
		const Quat Turn = FromRotationVector({0, 0, Heading(State.Root.Rotation) - Heading(First.Rotation)});
		const Vec ApartM = Rotate(Turn, Ball.Position - Vec{First.Position.X, First.Position.Y, 0});
		BallPlacement = {Vec{State.Root.Position.X, State.Root.Position.Y, -Lowest} + ApartM, Turn * Ball.Rotation, Rotate(Turn, Ball.Velocity), Rotate(Turn, Ball.Spin)};
	}

	Memory.assign(Card.MemorySize, 0.0f);
	if (const std::optional<size_t> Slot = Card.InMemory("phase")) Memory[*Slot] = static_cast<float>(Phase);
	// A ball brain aims its throws at any target that is off the floor.
	const Vec RootM = State.Root.Position;
	Goals.StartAt(GroundCm + ToEngine(Card.FreeBall ? Vec{RootM.X, RootM.Y, 0} : RootM));
	Goals.ReleaseButtons();
	GroundHeightsCm.assign(States.size(), GroundCm.Z);
	FootingCm = GroundCm.Z;
	FootLifted.assign(Ragdoll.Feet.size(), false);
	TargetsRad = State.JointPos;
	Placement = std::move(State);
	PlacementOriginCm = GroundCm;
	StepsUntilDecision = DecisionsUntilUpright = 0;
	bLimp = bDown = bHolding = false;
	Shoving = {};
	HeightmapPointsCm.clear();
	Hits.clear();
	Events.clear();
	Problem.clear();
}

std::vector<Pose> BrainLoop::StartPoses() const
{
	std::vector<Pose> Poses;
	for (const BodyState& Body : ForwardKinematics(Card.Ragdoll, *Placement)) Poses.push_back({PlacementOriginCm + ToEngine(Body.Position), Mirror(Body.Rotation)});
	if (Card.FreeBall) Poses.push_back({PlacementOriginCm + ToEngine(BallPlacement.Position), Mirror(BallPlacement.Rotation)});
	return Poses;
}

double BrainLoop::Recall(std::string_view Name) const
{
	const std::optional<size_t> Slot = Card.InMemory(Name);
	return Slot ? Memory[*Slot] : 0.0;
}

std::string BrainLoop::Move() const
{
	const double Number = std::round(Recall("move"));
	return Number >= 1 && Number <= static_cast<double>(Card.Moves.size()) ? Card.Moves[static_cast<size_t>(Number) - 1] : std::string();
}

void BrainLoop::Step(IBodies& Bodies, IGround& Ground, double StepS)
{
	const Puppet Placed{Card.Ragdoll, Bodies, PlacementOriginCm};
	if (Placement) Placed.Place(*Placement);
	if (Placement && Card.FreeBall && bPlacesBall && Problem.empty()) Placed.PlaceBall(BallPlacement);

	const int Steps = StepsPerDecision(Card.Ragdoll, StepS);
	if (Steps == 0 && Problem.empty())
	{
		Problem = "this brain needs fixed physics steps of 1/" + std::to_string(Card.Ragdoll.PhysicsHz) + " s, but one took " + std::to_string(StepS) + " s";
	}
	if (--StepsUntilDecision <= 0)
	{
		StepsUntilDecision = Steps;
		Decide(Bodies, Ground);
	}
	Placement.reset();
	for (const PendingHit& Hit : std::exchange(Hits, {})) Land(Hit, Bodies, StepS);
	KeepShoving(Bodies, StepS);
}

void BrainLoop::KeepShoving(IBodies& Bodies, double StepS)
{
	if (!(Length(Shoving.VelocityCmS) > 0)) return;
	double MassKg = 0;
	for (const BodySpec& Body : Card.Ragdoll.Bodies) MassKg += Body.MassKg;
	const Vec NowCmS = Shoving.VelocityCmS * (StepS / std::max(Shoving.Seconds, StepS));
	Bodies.Push(0, NowCmS * (MassKg / StepS), {});
	Shoving = {Shoving.VelocityCmS - NowCmS, Shoving.Seconds - StepS};
}

void BrainLoop::Land(const PendingHit& Hit, IBodies& Bodies, double StepS) const
{
	std::vector<Vec> ArmsCm;
	for (const EngineBody& Body : Bodies.Read())
	{
		const Vec CentreCm = ToEngine(Card.Ragdoll.Bodies[ArmsCm.size()].MassFrame.Position);
		ArmsCm.push_back(Hit.PointCm - Body.PositionCm - Rotate(Body.Rotation, CentreCm));
	}
	const auto Nearest = std::min_element(ArmsCm.begin(), ArmsCm.end(), [](Vec A, Vec B) { return Length(A) < Length(B); });
	const size_t Struck = Hit.Body < ArmsCm.size() ? Hit.Body : static_cast<size_t>(Nearest - ArmsCm.begin());
	const Vec Force = Hit.ImpulseKgCmS * (1 / StepS);
	Bodies.Push(Struck, Force, Cross(ArmsCm[Struck], Force));
}

void BrainLoop::Decide(IBodies& Bodies, IGround& Ground)
{
	const std::vector<EngineBody> Raw = Bodies.Read();
	if (Problem.empty()) FeelGround(Raw, Ground);
	// The origin follows the character, so that the brain's floats stay small anywhere in a world.
	Vec OriginCm{Raw[0].PositionCm.X, Raw[0].PositionCm.Y, 0};
	for (const size_t Foot : Card.Ragdoll.Feet) OriginCm.Z += GroundHeightsCm[Foot] / static_cast<double>(Card.Ragdoll.Feet.size());
	const Puppet Body{Card.Ragdoll, Bodies, OriginCm};
	const std::vector<BodyState> States = Body.Convert(Raw);

	Watch(States, OriginCm);
	if (!bLimp && Problem.empty()) Think(States, Body);
	const bool bAwake = !bLimp && Problem.empty();
	Goals.ReleaseButtons();
	WatchKnockDown(Raw[0].PositionCm);
	if (Card.Ball) Carry(*Card.Ball, States[Card.Ball->Hand], OriginCm, Bodies, bAwake);
	const double Scale = bAwake ? std::max(Strength, 0.0) : 0;
	Body.Drive(TargetsRad, Scale, std::max(Scale, LimpDampingScale));
}

void BrainLoop::FeelGround(const std::vector<EngineBody>& Raw, IGround& Ground)
{
	for (size_t Body = 0; Body < Raw.size(); ++Body)
	{
		// Not under the body's origin: a knee may be over the next stair while its shin is well clear.
		const Vec LowestCm = Raw[Body].PositionCm + ToEngine(LowestPoint(Card.Ragdoll.Bodies[Body], {{}, Mirror(Raw[Body].Rotation), {}, {}}));
		const std::optional<double> HeightCm = Ground.CastDown(LowestCm + Vec{0, 0, GroundSoughtAboveCm}, GroundSoughtAboveCm + GroundSoughtBelowCm);
		// Over a drop the root's last height stands, so that sinking past it counts as a fall.
		GroundHeightsCm[Body] = HeightCm.value_or(GroundHeightsCm[0]);
	}
	const double RootCm = Raw[0].PositionCm.Z;
	const bool bOverGap = RootCm > FootingCm && RootCm - GroundHeightsCm[0] > GapBelow * Card.Ragdoll.StandingRootHeightM * CmPerM;
	if (!bOverGap) FootingCm = GroundHeightsCm[0];
	if (!Card.Heightmap || bLimp) return;
	const float* Facing = &Memory[*Card.InMemory("facing", 2)];
	HeightmapPointsCm = SampleHeightmap(*Card.Heightmap, Raw[0], {Facing[0], Facing[1], 0}, Ground);
}

void BrainLoop::Carry(const BallSpec& Ball, const BodyState& Hand, Vec OriginCm, IBodies& Bodies, bool bAwake)
{
	const bool bWasHolding = std::exchange(bHolding, bAwake && Recall("holding") > 0.5);
	if (bWasHolding && !bHolding && bAwake) Events.push_back({LoopEvent::EKind::Thrown, Card.Ragdoll.Bodies[Ball.Hand].Name, Bodies.ReadBall().PositionCm});
	if (!bHolding) return;
	const Vec ArmM = Rotate(Hand.Rotation, Ball.OffsetM);
	const EngineBody Held = ToEngine({Hand.Position + ArmM, Hand.Rotation, Hand.Velocity + Cross(Hand.Spin, ArmM), Hand.Spin}, {}, OriginCm);
	// The hand bears whatever it takes to bring the ball along.
	if (bWasHolding) AddHit(Ball.Hand, (Bodies.ReadBall().CentreVelocityCmS - Held.CentreVelocityCmS) * Ball.MassKg, Held.PositionCm);
	Bodies.WriteBall(Held);
}

void BrainLoop::Think(const std::vector<BodyState>& States, const Puppet& Body)
{
	const Vec OriginCm = Body.OriginCm;
	std::vector<float> Inputs(Card.InputSize), Targets(Card.Ragdoll.DofCount), NextMemory(Card.MemorySize);
	for (size_t Index = 0; Index < States.size(); ++Index) Pack(States[Index], &Inputs[Card.BodiesOffset + Index * BodyStateSize]);
	if (Card.FreeBall) Pack(Body.ReadBall(), &Inputs[Card.FreeBall->StateOffset]);
	// The last step's contacts say nothing of a character that has just been placed.
	if (Card.FreeBall && !Placement) std::copy_n(Body.BallForcesN().begin(), 2, &Inputs[Card.FreeBall->PalmForcesOffset]);
	Goals.Write(Inputs, OriginCm);
	for (size_t Ray = 0; Ray < HeightmapPointsCm.size(); ++Ray) Inputs[Card.Heightmap->Offset + Ray] = static_cast<float>(FromEngine(HeightmapPointsCm[Ray] - OriginCm).Z);

	if (!Network.Run(Inputs, Memory, Targets, NextMemory)) Problem = "brain.onnx did not run; it may not belong to this character.json";
	else if (!std::all_of(Targets.begin(), Targets.end(), [](float Target) { return std::isfinite(Target); }))
	{
		Problem = "the brain's targets are not numbers; the ragdoll blew up, or a goal is not a number";
	}
	else
	{
		TargetsRad.assign(Targets.begin(), Targets.end());
		Memory = std::move(NextMemory);
	}
}

void BrainLoop::Watch(const std::vector<BodyState>& States, Vec OriginCm)
{
	const RagdollSpec& Ragdoll = Card.Ragdoll;
	const auto Clearance = [&](size_t Body) { return LowestPoint(Ragdoll.Bodies[Body], States[Body]).Z - (GroundHeightsCm[Body] - OriginCm.Z) / CmPerM; };
	const auto Report = [&](LoopEvent::EKind Kind, size_t Body)
	{
		const Vec AtCm = OriginCm + ToEngine(States[Body].Position);
		Events.push_back({Kind, Ragdoll.Bodies[Body].Name, {AtCm.X, AtCm.Y, GroundHeightsCm[Body]}});
	};

	// One fall is one event: the next needs a whole second clear of the ground first.
	DecisionsUntilUpright = std::max(DecisionsUntilUpright - 1, 0);
	for (size_t Body = 0; Body < States.size(); ++Body)
	{
		const bool bMayTouch = std::count(Card.MayTouchGround.begin(), Card.MayTouchGround.end(), Body) > 0;
		if (bMayTouch || Clearance(Body) > TouchingWithinM) continue;
		if (DecisionsUntilUpright == 0) Report(LoopEvent::EKind::Fell, Body);
		DecisionsUntilUpright = Ragdoll.ControlHz;
	}
	const bool bActive = DecisionsUntilUpright == 0 && !bLimp && !bDown;
	for (size_t Foot = 0; Foot < Ragdoll.Feet.size(); ++Foot)
	{
		const double HeightM = Clearance(Ragdoll.Feet[Foot]);
		if (bActive && FootLifted[Foot] && HeightM <= TouchingWithinM) Report(LoopEvent::EKind::Footstep, Ragdoll.Feet[Foot]);
		FootLifted[Foot] = HeightM > (FootLifted[Foot] ? TouchingWithinM : FootLiftedAboveM);
	}
	for (const auto& [Goal, AtCm] : Goals.NewlyReached(OriginCm, bActive)) Events.push_back({LoopEvent::EKind::GoalReached, Goal, AtCm});
}

void BrainLoop::WatchKnockDown(Vec RootCm)
{
	const bool bWasDown = std::exchange(bDown, Recall("down_s") > 0 || Move().rfind("get_up_", 0) == 0);
	if (bDown == bWasDown) return;
	Events.push_back({bDown ? LoopEvent::EKind::KnockedDown : LoopEvent::EKind::BackUp, Card.Ragdoll.Bodies[0].Name, {RootCm.X, RootCm.Y, GroundHeightsCm[0]}});
}
} // namespace Footwork
