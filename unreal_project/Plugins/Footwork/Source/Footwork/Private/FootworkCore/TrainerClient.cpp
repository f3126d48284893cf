#include "FootworkCore/TrainerClient.h"

#include "FootworkCore/JsonFields.h"

namespace Footwork
{
namespace
{
enum ESideKind : uint32_t { SideHello = 1, SideSetup, SidePlace, SideVary, SideMarkers, SideProblem, SidePlaceBall, SidePlaceHoop };
constexpr size_t EditorProtocol = 1;
constexpr int StatusClosing = 400;
constexpr int MostTrainees = 16384;
} // namespace

bool TrainerClient::Step()
{
	if (bEnded || (!bGreeted && !Handshake())) return false;
	if (IsBuilding()) return true;
	if (StepsUntilDecision == 0 && !Decide()) return false;
	// A setup leaves no steps to run, so the next call reports the new characters.
	if (StepsUntilDecision == 0) return true;
	--StepsUntilDecision;
	for (size_t Index = 0; Index < Trainees.size(); ++Index) PuppetOf(Index).PushRoot(Trainees[Index].ForceN);
	return true;
}

void TrainerClient::Leave()
{
	TrainerReply Ignored;
	if (bGreeted && !bEnded) Exchange(EncodeBareStatus(StatusClosing), Ignored);
	bEnded = true;
}

bool TrainerClient::Handshake()
{
	TrainerReply Reply;
	bGreeted = true;
	if (!Exchange(EncodeHandshake(), Reply)) return false;
	if (Reply.Version.substr(0, 2) != std::string_view(CommunicationVersion).substr(0, 2))
	{
		return Refuse("the trainer speaks version '" + Reply.Version + "' and this plugin " + CommunicationVersion + "; run 'footwork export --unreal' again");
	}
	Outbox.push_back(LittleEndian(SideHello) + "{\"protocol\":" + std::to_string(EditorProtocol) + ",\"engine\":\"unreal\",\"features\":[\"ball\",\"hoop\",\"football\"],\"package_version\":" + QuoteJson(PluginVersion) + "}");
	return Exchange(EncodeBareStatus(StatusOk), Reply) && Obey(Reply);
}

bool TrainerClient::Decide()
{
	TrainerReply Reply;
	if (!Exchange(EncodeRequest(Observe()), Reply) || !Obey(Reply)) return false;
	if (!bAnnounced) return true;

	const size_t Dofs = Ragdoll.DofCount;
	if (!Reply.Actions.empty() && Reply.Actions.size() != Trainees.size()) return Refuse("the trainer sent actions for the wrong number of characters");
	// As in ML-Agents, no actions mean zeros.
	Reply.Actions.resize(Trainees.size(), std::vector<double>(Dofs + 3));
	for (size_t Index = 0; Index < Trainees.size(); ++Index)
	{
		const std::vector<double>& Action = Reply.Actions[Index];
		if (Action.size() != Dofs + 3) return Refuse("the trainer sent actions of the wrong size");
		if (!std::all_of(Action.begin(), Action.end(), [](double Value) { return std::isfinite(Value); })) return Refuse("the trainer sent an action that is not a number");
		Trainee& Character = Trainees[Index];
		const Puppet Body = PuppetOf(Index);
		if (Character.NewFriction) Body.Bodies.SetGroundFriction(*Character.NewFriction);
		Character.NewFriction.reset();
		Character.ForceN = {Action[Dofs], Action[Dofs + 1], Action[Dofs + 2]};
		Body.Drive(Action, Character.GainScale, Character.GainScale);
	}
	StepsUntilDecision = Ragdoll.PhysicsHz / Ragdoll.ControlHz;
	return true;
}

EditorRequest TrainerClient::Observe()
{
	EditorRequest Request{Behavior, 0, FirstAgentId, {}, std::exchange(Outbox, {})};
	if (!Trainees.empty() && !std::exchange(bAnnounced, true)) Request.ActionSize = Ragdoll.DofCount + 3;
	for (size_t Index = 0; Index < Trainees.size(); ++Index) Request.Observations.push_back(Observe(Index));
	return Request;
}

std::vector<float> TrainerClient::Observe(size_t Index)
{
	Trainee& Character = Trainees[Index];
	const Puppet Body = PuppetOf(Index);
	const bool bPlaced = Character.Placement || Character.BallPlacement;
	if (const auto State = std::exchange(Character.Placement, std::nullopt)) Body.Place(*State);
	if (const auto State = std::exchange(Character.BallPlacement, std::nullopt)) Body.PlaceBall(*State);
	if (const auto Frame = std::exchange(Character.HoopPlacement, std::nullopt))
	{
		HoopPlan Own = *Hoop;
		Own.Frame = {Character.OriginCm + Frame->Position, Frame->Rotation};
		Body.Bodies.SetHoop(Own);
	}

	const std::vector<BodyState> States = Body.Read();
	std::vector<float> Values{static_cast<float>(Generation), static_cast<float>(Index)};
	Values.resize(2 + States.size() * BodyStateSize);
	for (size_t Part = 0; Part < States.size(); ++Part)
	{
		Pack(States[Part], &Values[2 + Part * BodyStateSize]);
		Values.push_back(LowestPoint(Ragdoll.Bodies[Part], States[Part]).Z <= TouchingWithinM ? 1.0f : 0.0f);
	}
	if (!Ball) return Values;
	Values.resize(Values.size() + BodyStateSize);
	Pack(Body.ReadBall(), &Values[Values.size() - BodyStateSize]);
	for (const float ForceN : Body.BallForcesN()) Values.push_back(bPlaced ? 0.0f : ForceN);
	return Values;
}

bool TrainerClient::Exchange(const std::string& Message, TrainerReply& Reply)
{
	std::string Answer;
	// After a failed send, the trainer's last words may still wait to be read.
	SendFrame(Stream, Message);
	bEnded = true;
	if (!ReceiveFrame(Stream, Answer, Problem)) return false;
	if (!DecodeReply(Answer, Behavior, Reply)) Problem = "a message from the trainer is damaged";
	else if (Reply.Status != StatusOk) Problem = Reply.StatusText;
	else bEnded = Reply.bQuit;
	return !bEnded;
}

bool TrainerClient::Obey(const TrainerReply& Reply)
{
	for (const std::string& Message : Reply.SideMessages)
	{
		ByteCursor Payload{Message};
		const uint32_t Kind = Payload.Integer();
		std::string Fault;
		if (Kind == SideSetup && !SetUp(Payload.Rest, Fault)) return Refuse("the setup cannot be used: " + Fault);
		if (Kind == SidePlaceBall && !Ball) return Refuse("the trainer placed a ball, but its setup has no 'free_ball'");
		if (Kind == SidePlaceHoop && !Hoop) return Refuse("the trainer placed a hoop, but its setup has no 'hoop'");
		if (Kind >= SidePlace && Kind <= SidePlaceHoop && Kind != SideProblem && !Adjust(Kind, Payload))
		{
			return Refuse("a side message of kind " + std::to_string(Kind) + " is cut off, or names a character that is not there");
		}
	}
	return true;
}

bool TrainerClient::SetUp(std::string_view Text, std::string& Fault)
{
	JsonValue Setup;
	JsonFields Read;
	if (!ParseJson(Text, Setup, Fault)) return false;
	const size_t Protocol = Read.Whole(Setup, "protocol");
	Read.Require(Protocol == EditorProtocol, "the trainer speaks protocol " + std::to_string(Protocol) + " and this plugin "
		+ std::to_string(EditorProtocol) + "; run 'footwork export --unreal' again");
	Generation = Read.Whole(Setup, "generation");
	Behavior = Read.Text(Setup, "behavior") + "?team=0";
	const size_t Count = Read.Whole(Setup, "count", 0, MostTrainees);
	const double SpacingCm = Read.Number(Setup, "spacing_m") * CmPerM;
	Read.Require(Setup["hoop"].IsNull() || !Setup["free_ball"].IsNull(), "a 'hoop' needs a 'free_ball'");
	if (!Read.Finish(Fault) || !ReadRagdoll(Setup["ragdoll"], Ragdoll, Fault)) return false;
	Ball = Setup["free_ball"].IsNull() ? std::nullopt : std::optional(FreeBallSpec{});
	Hoop = Setup["hoop"].IsNull() ? std::nullopt : std::optional(HoopPlan{});
	if ((Ball && !ReadFreeBall(Setup["free_ball"], *Ball, Fault)) || (Hoop && !ReadHoop(Setup["hoop"], *Hoop, Fault))) return false;

	FirstAgentId += static_cast<int>(Trainees.size());
	Trainees.assign(Count, {});
	const size_t Columns = static_cast<size_t>(std::ceil(std::sqrt(static_cast<double>(Count))));
	std::vector<Vec> OffsetsCm;
	for (size_t Index = 0; Index < Count; ++Index)
	{
		OffsetsCm.push_back(Vec{static_cast<double>(Index / Columns), static_cast<double>(Index % Columns), 0} * SpacingCm);
		Trainees[Index].OriginCm = Stage.OriginCm() + OffsetsCm.back();
		Trainees[Index].NewFriction = Ragdoll.GroundFriction;
		Trainees[Index].Placement = RestState(Ragdoll);
		if (Ball) Trainees[Index].BallPlacement = BodyState{{0, UnplacedBallLeftM, Ball->RadiusM}, {}, {}, {}};
		if (Hoop) Trainees[Index].HoopPlacement = Hoop->Frame;
	}
	bAnnounced = false;
	RagdollPlan Plan = PlanRagdoll(Ragdoll);
	Plan.FreeBall = Ball;
	Stage.Build(Plan, OffsetsCm, Setup["real_time"].Number != 0);
	return true;
}

bool TrainerClient::Adjust(uint32_t Kind, ByteCursor Payload)
{
	for (uint32_t Left = Payload.Integer(); Left > 0; --Left)
	{
		const size_t Index = Payload.Integer();
		const size_t Dofs = Ragdoll.DofCount;
		const size_t Size = Kind == SidePlace ? BodyStateSize + 2 * Dofs : Kind == SidePlaceBall ? BodyStateSize : Kind == SidePlaceHoop ? 7 : Kind == SideVary ? 2 : 3;
		const std::vector<double> Values = Payload.Floats(Size);
		if (Payload.bOverran || Index >= Trainees.size()) return false;
		Trainee& Character = Trainees[Index];
		if (Kind == SidePlace)
		{
			const double* Joints = Values.data() + BodyStateSize;
			Character.Placement = StartState{Unpack(Values.data()), {Joints, Joints + Dofs}, {Joints + Dofs, Joints + 2 * Dofs}};
		}
		else if (Kind == SidePlaceBall) Character.BallPlacement = Unpack(Values.data());
		else if (Kind == SidePlaceHoop)
		{
			Character.HoopPlacement = Pose{ToEngine(Vec{Values[0], Values[1], Values[2]}), Mirror(Unit(Quat{Values[3], Values[4], Values[5], Values[6]}))};
		}
		else if (Kind == SideVary)
		{
			Character.GainScale = Values[0];
			Character.NewFriction = Values[1];
		}
		else Stage.ShowMarker(Index, Character.OriginCm + ToEngine(Vec{Values[0], Values[1], Values[2]}));
	}
	return !Payload.bOverran;
}

bool TrainerClient::Refuse(const std::string& Fault)
{
	EditorRequest Request;
	TrainerReply Ignored;
	Request.SideMessages = std::exchange(Outbox, {});
	Request.SideMessages.push_back(LittleEndian(SideProblem) + "{\"message\":" + QuoteJson(Fault) + "}");
	Exchange(EncodeRequest(Request), Ignored);
	Leave();
	Problem = Fault;
	return false;
}
} // namespace Footwork
