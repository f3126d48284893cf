// The plugin's core with no Unreal and no Python: `host COMMAND JSON` prints lines of JSON.
//
//   play      runs `brain` for `seconds`, and obeys a `script` of gameplay calls
//   selftest  runs the self-test of `recording` and `brain`
//   editor    joins the trainer on `port`, and presses Stop after `steps`
//   plan      prints what Chaos would be given for `brain`
//   skin      binds the bones `rest` to `brain`, and takes over from the poses `before` and `now`
//   bones     finds each body of `brain` among `bones`, with `given` over the default table
//   record    saves the `take` of a JSON file as a clip
#include "FootworkCore/BoneNames.h"
#include "FootworkCore/BrainLoop.h"
#include "FootworkCore/JsonFields.h"
#include "FootworkCore/SelfTest.h"
#include "FootworkCore/SkinBinding.h"
#include "FootworkCore/Take.h"
#include "FootworkCore/TrainerClient.h"
#include "LoopbackStream.h"
#include "OnnxNetwork.h"

#include <sys/stat.h>

namespace
{
std::string ReadFile(const std::string& Path)
{
	std::FILE* File = std::fopen(Path.c_str(), "rb");
	if (!File) Die("cannot open " + Path);
	std::string Content;
	char Block[4096];
	while (const size_t Size = std::fread(Block, 1, sizeof(Block), File)) Content.append(Block, Size);
	std::fclose(File);
	return Content;
}

std::string Show(double Value) { return std::to_string(Value); }
std::string Show(const std::string& Text) { return QuoteJson(Text); }

template <class Item>
std::string Show(const std::vector<Item>& Items)
{
	std::string Text;
	for (const Item& Each : Items) Text += (Text.empty() ? "" : ",") + Show(Each);
	return "[" + Text + "]";
}

std::string Show(Vec V) { return Show(std::vector{V.X, V.Y, V.Z}); }
std::string Show(Quat Q) { return Show(std::vector{Q.W, Q.X, Q.Y, Q.Z}); }

/** Prints `[Kind, Values...]`. */
template <class... Types>
void Print(const char* Kind, const Types&... Values)
{
	std::puts(("[" + QuoteJson(Kind) + (("," + Show(Values)) + ...) + "]").c_str());
}

double Option(const JsonValue& Value, double Default) { return Value.IsNull() ? Default : Value.Number; }
Vec VecOf(const JsonValue& List) { return List.IsNull() ? Vec{} : Vec{List.Items[0].Number, List.Items[1].Number, List.Items[2].Number}; }

BrainCard CardOf(const JsonValue& Options)
{
	BrainCard Card;
	std::string Problem;
	if (!ReadCard(ReadFile(Options["brain"].Text + "/character.json"), Card, Problem)) Die(Problem);
	return Card;
}

void Obey(BrainLoop& Loop, const BrainCard& Card, const JsonValue& Call)
{
	const std::string& Goal = Call["goal"].Text;
	if (!Call["position"].IsNull()) Print("accepted", Goal, Loop.SetPosition(Goal, VecOf(Call["position"])));
	if (!Call["number"].IsNull()) Print("accepted", Goal, Loop.SetNumber(Goal, Call["number"].Number));
	if (!Call["choice"].IsNull()) Print("accepted", Goal, Loop.SetChoice(Goal, Call["choice"].Text));
	if (!Call["hit"].IsNull()) Loop.AddHit(Card.Ragdoll.Find(Call["body"].Text), VecOf(Call["hit"]), VecOf(Call["point"]));
	if (!Call["restart"].IsNull()) Loop.Restart(VecOf(Call["restart"]), Call["yaw"].Number);
	Loop.Strength = Option(Call["strength"], Loop.Strength);
	Loop.bLimp = Option(Call["limp"], Loop.bLimp) != 0;
}

void Play(const JsonValue& Options, MujocoStage& Stage)
{
	const BrainCard Card = CardOf(Options);
	OnnxNetwork Network(ReadFile(Options["brain"].Text + "/brain.onnx"));
	BrainLoop Loop(Card, Network);
	Stage.Build(PlanRagdoll(Card.Ragdoll), {Vec{}}, false);
	Stage.Step();
	Loop.Restart(Stage.OriginCm(), 0);
	const std::vector<JsonValue>&Script = Options["script"].Items, &Course = Options["course"].Items;
	size_t NextCall = 0, NextGoal = 0;
	const auto SetNextGoal = [&] { return NextGoal < Course.size() && Loop.SetPosition("goal", Stage.OriginCm() + VecOf(Course[NextGoal++])); };
	SetNextGoal();
	double HeadingRad = 0;
	for (double Seconds = 0; Seconds < Options["seconds"].Number; Seconds += Stage.StepS())
	{
		while (NextCall < Script.size() && Script[NextCall]["at"].Number <= Seconds) Obey(Loop, Card, Script[NextCall++]);
		Loop.Step(*Stage.Find(0), Stage.StepS());
		if (!Loop.Problem.empty()) Die(Loop.Problem);
		const EngineBody Root = Stage.Find(0)->Read()[0];
		Print("root", Root.PositionCm - Stage.OriginCm(), Root.Rotation);
		Print("heading", HeadingRad = SteadyHeading(Root.Rotation, HeadingRad));
		for (const LoopEvent& Event : Loop.TakeEvents())
		{
			const char* Kinds[] = {"fell", "footstep", "reached"};
			Print(Kinds[static_cast<int>(Event.Kind)], Seconds, Event.Name, Event.PositionCm - Stage.OriginCm());
			if (Event.Kind == LoopEvent::EKind::GoalReached) SetNextGoal();
		}
		Stage.Step();
	}
}

void RunSelfTest(const JsonValue& Options, MujocoStage& Stage)
{
	const BrainCard Card = CardOf(Options);
	OnnxNetwork Network(ReadFile(Options["brain"].Text + "/brain.onnx"));
	SelfTest Test(ReadFile(Options["recording"].Text), Stage, Card, Network);
	while (Test.Step(Stage.StepS())) Stage.Step();
	Print("report", Test.bPassed, Test.Report);
}

void BeEditor(const JsonValue& Options, MujocoStage& Stage)
{
	LoopbackStream Stream(static_cast<int>(Options["port"].Number), static_cast<size_t>(Option(Options["most_bytes"], 1 << 30)));
	TrainerClient Client(Stream, Stage);
	for (double Left = Option(Options["steps"], 1e15); Left > 0 && Client.Step(); --Left) Stage.Step();
	Client.Leave();
	if (!Client.Problem.empty()) Die(Client.Problem);
	for (const auto& [Index, PositionCm] : Stage.MarkersCm) Print("marker", static_cast<double>(Index), PositionCm);
}

void PrintPlan(const JsonValue& Options)
{
	const RagdollPlan Plan = PlanRagdoll(CardOf(Options).Ragdoll);
	for (const BodyPlan& Body : Plan.Bodies)
	{
		Print("body", Body.Name, Body.Rest.Position, Body.Rest.Rotation, Body.MassFrame.Position, Body.MassFrame.Rotation, Body.MomentsKgCm2);
		Print("joint", Body.Joint.InParent.Rotation, Body.Joint.InChild, Body.Joint.LimitDeg);
	}
	for (const auto& [First, Second] : Plan.IgnoredPairs) Print("ignored", static_cast<double>(First), static_cast<double>(Second));
}

BonePoses BonesOf(const JsonValue& List)
{
	BonePoses Bones;
	JsonFields Read;
	for (const JsonValue& Bone : List.Items)
	{
		Bones.push_back(Bone.IsNull() ? std::nullopt : std::optional(Pose{Read.Vector(Bone, "position"), Read.Rotation(Bone, "rotation")}));
	}
	return Bones;
}

void PrintSkin(const JsonValue& Options, Vec OriginCm)
{
	const RagdollSpec Ragdoll = CardOf(Options).Ragdoll;
	const SkinBinding Skin(Ragdoll, BonesOf(Options["rest"]));
	const StartState State = StateFromPoses(Ragdoll, Skin.BodyPoses(BonesOf(Options["before"]), OriginCm), Skin.BodyPoses(BonesOf(Options["now"]), OriginCm), Options["seconds"].Number);
	Print("state", State.Root.Position, State.Root.Velocity, State.JointPos, State.JointVel);
	Print("mesh", Skin.RootOffsetCm, TurnToFaceX(VecOf(Options["forward"])));
	size_t Index = 0;
	for (const BodyState& Body : ForwardKinematics(Ragdoll, State))
	{
		const Pose Bone = Skin.BonePose(Index++, {OriginCm + ToEngine(Body.Position), Mirror(Body.Rotation)});
		Print("bone", Bone.Position, Bone.Rotation);
	}
}

void PrintBones(const JsonValue& Options)
{
	std::vector<std::string> Bones;
	for (const JsonValue& Bone : Options["bones"].Items) Bones.push_back(Bone.Text);
	BoneTable Given = MannequinBones();
	for (const std::string& Body : Options["given"].Keys) Given[Body] = Options["given"][Body].Text;
	std::string Problem;
	for (const std::optional<size_t> Bone : FindBones(CardOf(Options).Ragdoll, Bones, Given, Problem)) Print("bone", Bone ? Bones[*Bone] : "");
	if (!Problem.empty()) Die(Problem);
}

struct PosixFiles : IFiles
{
	bool Exists(const std::string& Path) override { return access(Path.c_str(), F_OK) == 0; }
	bool Rename(const std::string& From, const std::string& To) override { return std::rename(From.c_str(), To.c_str()) == 0; }
	void Remove(const std::string& Path) override { std::remove(Path.c_str()); }

	bool Write(const std::string& Path, const std::string& Bytes) override
	{
		mkdir(Path.substr(0, Path.rfind('/')).c_str(), 0777);
		std::FILE* File = std::fopen(Path.c_str(), "wb");
		return File && std::fwrite(Bytes.data(), Bytes.size(), 1, File) == 1 && std::fclose(File) == 0;
	}
};

/** From a position and a rotation in one list. */
Pose PoseOf(const JsonValue& List) { return {VecOf(List), {List.Items[3].Number, List.Items[4].Number, List.Items[5].Number, List.Items[6].Number}}; }

void Record(const JsonValue& Options)
{
	JsonValue Script;
	std::string Report;
	if (!ParseJson(ReadFile(Options["take"].Text), Script, Report)) Die(Report);
	std::vector<RecordedJoint> Joints;
	for (const JsonValue& Joint : Script["joints"].Items) Joints.push_back({Joint["name"].Text, static_cast<size_t>(Joint["parent"].Number), PoseOf(Joint["rest"])});
	Take Recording(Joints, Options["seconds"].Number);
	for (const JsonValue& Frame : Script["frames"].Items)
	{
		BonePoses Poses;
		for (const JsonValue& Joint : Frame["poses"].Items) Poses.push_back(Joint.IsNull() ? std::nullopt : std::optional(PoseOf(Joint)));
		Recording.Add(Frame["clock_s"].Number, Poses);
	}
	std::vector<std::string> Folders;
	for (const JsonValue& Folder : Options["folders"].Items) Folders.push_back(Folder.Text);
	PosixFiles Files;
	const std::string Path = Recording.Save(Files, Options["name"].Text, Folders, Report);
	if (Path.empty()) Die(Report);
	Print("saved", Path, Report);
}
} // namespace

int main(int Count, char** Arguments)
{
	JsonValue Options;
	std::string Problem = "usage: host COMMAND JSON";
	if (Count != 3 || !ParseJson(Arguments[2], Options, Problem)) Die(Problem);
	MujocoStage Stage({VecOf(Options["origin"]), Option(Options["gain"], 1), Option(Options["gravity"], 1), Option(Options["mass"], 1),
		Option(Options["spin_sign"], 1), Options["step_s"].Number});
	const std::string Command = Arguments[1];
	if (Command == "play") Play(Options, Stage);
	else if (Command == "selftest") RunSelfTest(Options, Stage);
	else if (Command == "editor") BeEditor(Options, Stage);
	else if (Command == "plan") PrintPlan(Options);
	else if (Command == "skin") PrintSkin(Options, Stage.OriginCm());
	else if (Command == "bones") PrintBones(Options);
	else if (Command == "record") Record(Options);
	else Die("there is no command " + Command);
}
