// The plugin's core with no Unreal and no Python: `host COMMAND JSON` prints lines of JSON.
//
//   play      runs `brain` for `seconds` on a floor, a sample's `level` or a file of `blocks`, and obeys a `script` of gameplay calls
//   toss      flies a regulation ball from each of `tosses` for `seconds`, beside `brain`'s ragdoll and a regulation `hoop`
//   selftest  runs the self-test of `recording` and `brain`
//   editor    joins the trainer on `port`, and presses Stop after `steps`
//   plan      prints what Chaos would be given for `brain`
//   skin      binds the bones `rest` to `brain`, and takes over from the poses `before` and `now`
//   bones     finds each body of `brain` among `bones`, with `given` over the default table
//   record    saves the `take` of a JSON file as a clip
#include "FootworkCore/BoneNames.h"
#include "FootworkCore/JsonFields.h"
#include "FootworkCore/SelfTest.h"
#include "FootworkCore/SkinBinding.h"
#include "FootworkCore/Take.h"
#include "FootworkCore/TrainerClient.h"
#include "LoopbackStream.h"
#include "Play.h"

#include <sys/stat.h>

namespace
{
/** A toss is a `position`, a `velocity` and a `spin`. At its step `moved_at`, the game moves the ball back to that position. */
void Toss(const JsonValue& Options, MujocoStage& Stage)
{
	RagdollPlan Plan = PlanRagdoll(CardOf(Options).Ragdoll);
	Plan.Bodies.resize(1); // the root alone is cheap to step
	Plan.IgnoredPairs.clear();
	Plan.FreeBall = FreeBallSpec{};
	Stage.Build(Plan, {Vec{}}, false);
	Stage.Step();
	MujocoBodies& Scene = *Stage.Find(0);
	if (!Options["hoop"].IsNull()) Scene.SetHoop({PoseOf(Options["hoop"])});
	for (const JsonValue& Each : Options["tosses"].Items)
	{
		const EngineBody Start{VecOf(Each["position"]), {}, VecOf(Each["velocity"]), VecOf(Each["spin"])};
		Scene.WriteBall(Start);
		std::vector<Vec> PathCm;
		for (double Step = 0; Step < std::round(Options["seconds"].Number / Stage.StepS()); ++Step)
		{
			if (Step == Option(Each["moved_at"], -1)) Scene.StoreBall(Start);
			Stage.Step();
			PathCm.push_back(Scene.ReadBall().PositionCm);
		}
		Print("path", PathCm, static_cast<double>(Scene.FreeBall->TakeBaskets().size()));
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
		Option(Options["spin_sign"], 1), Options["step_s"].Number, LevelOf(Options), Options["floor_depth"].Number, Options["hard_floor"].Number != 0});
	const std::string Command = Arguments[1];
	if (Command == "play") Play(Options, Stage);
	else if (Command == "toss") Toss(Options, Stage);
	else if (Command == "selftest") RunSelfTest(Options, Stage);
	else if (Command == "editor") BeEditor(Options, Stage);
	else if (Command == "plan") PrintPlan(Options);
	else if (Command == "skin") PrintSkin(Options, Stage.OriginCm());
	else if (Command == "bones") PrintBones(Options);
	else if (Command == "record") Record(Options);
	else Die("there is no command " + Command);
}
