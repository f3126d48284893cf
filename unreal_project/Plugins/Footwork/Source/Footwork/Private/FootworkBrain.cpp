#include "FootworkBrain.h"

#include "FootworkCommands.h"
#include "FootworkGlue.h"
#include "HAL/FileManager.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "NNE.h"

#include <numeric>

static FString FootworkBrainsFolder()
{
	const FString InContent = FPaths::ProjectContentDir() / TEXT("Footwork/Brains");
	// Footwork's own project takes the brains that lie beside it.
	const FString Exports = FPaths::ConvertRelativePathToFull(FPaths::ProjectDir() / TEXT("../exports"));
	return !FPaths::DirectoryExists(InContent) && FPaths::DirectoryExists(Exports) ? Exports : InContent;
}

int32 Footwork::PhysicsHzOfBrains()
{
	TArray<FString> Names;
	IFileManager::Get().FindFiles(Names, *(FootworkBrainsFolder() / TEXT("*")), /*Files*/ false, /*Directories*/ true);
	return PhysicsHzOfBrains(Names);
}

int32 Footwork::PhysicsHzOfBrains(const TArray<FString>& Names)
{
	int32 ControlHz = 1, PhysicsHz = 60;
	for (const FString& Name : Names)
	{
		BrainCard Card;
		if (!FFootworkBrain::Exists(Name) || !FFootworkBrain::LoadCard(Name, Card)) continue;
		ControlHz = std::lcm(ControlHz, Card.Ragdoll.ControlHz);
		PhysicsHz = std::max(PhysicsHz, Card.Ragdoll.PhysicsHz);
	}
	return (PhysicsHz + ControlHz - 1) / ControlHz * ControlHz;
}

bool FFootworkBrain::Exists(const FString& Name)
{
	return IFileManager::Get().FileExists(*(FootworkBrainsFolder() / Name / TEXT("character.json")));
}

bool FFootworkBrain::LoadCard(const FString& Name, Footwork::BrainCard& Out)
{
	const FString Path = FootworkBrainsFolder() / Name / TEXT("character.json");
	FString Text;
	std::string Problem = "it is missing. Put a brain there with 'footwork export --unreal'";
	if (FFileHelper::LoadFileToString(Text, *Path) && Footwork::ReadCard(Footwork::ToCore(Text), Out, Problem)) return true;
	Footwork::Tell(FString::Printf(TEXT("%s cannot be used: %s."), *Path, *Footwork::ToUnreal(Problem)), true);
	return false;
}

TSharedPtr<FFootworkBrain> FFootworkBrain::Load(const FString& Name, UNNEModelData* Imported)
{
	TSharedPtr<FFootworkBrain> Brain = MakeShared<FFootworkBrain>();
	if (!LoadCard(Name, Brain->Card)) return nullptr;
	const FString Problem = Brain->OpenModel(Name, Imported);
	if (Problem.IsEmpty()) return Brain;
	Footwork::Tell(FString::Printf(TEXT("The brain '%s' cannot run: %s."), *Name, *Problem), true);
	return nullptr;
}

FString FFootworkBrain::OpenModel(const FString& Name, UNNEModelData* Imported)
{
	const TWeakInterfacePtr<INNERuntimeCPU> Runtime = UE::NNE::GetRuntime<INNERuntimeCPU>(TEXT("NNERuntimeORTCpu"));
	if (!Runtime.IsValid()) return TEXT("the plugin NNERuntimeORT is off, or does not support this platform");
	ModelData.Reset(Imported ? Imported : NewObject<UNNEModelData>());
	if (!Imported)
	{
		TArray64<uint8> Bytes;
		if (!FFileHelper::LoadFileToArray(Bytes, *(FootworkBrainsFolder() / Name / TEXT("brain.onnx")))) return TEXT("brain.onnx is missing");
		ModelData->Init(TEXT("onnx"), Bytes);
	}
	const TSharedPtr<UE::NNE::IModelCPU> Model = Runtime->CreateModelCPU(ModelData.Get());
	if (Model.IsValid()) Instance = Model->CreateModelInstanceCPU();
	if (!Instance.IsValid()) return TEXT("NNE refused brain.onnx. If that happens only in a build, import the file and set it as Imported Model");

	TArray<UE::NNE::FTensorShape> Shapes;
	for (const UE::NNE::FTensorDesc& Input : Instance->GetInputTensorDescs())
	{
		const std::string Tensor = Footwork::ToCore(Input.GetName());
		if (Tensor == Footwork::Tensors::Inputs) Shapes.Add(UE::NNE::FTensorShape::Make({1u, static_cast<uint32>(Card.InputSize)}));
		else if (Tensor == Footwork::Tensors::Memory) Shapes.Add(UE::NNE::FTensorShape::Make({1u, 1u, static_cast<uint32>(Card.MemorySize)}));
		else return FString::Printf(TEXT("it takes the tensor '%s', which needs a newer plugin"), *Input.GetName());
	}
	if (Instance->SetInputTensorShapes(Shapes) != UE::NNE::EResultStatus::Ok) return TEXT("brain.onnx does not belong to its character.json");

	// NNE wants room for every output. Only the batch is of variable size.
	int32 OutputsFound = 0;
	for (const UE::NNE::FTensorDesc& Output : Instance->GetOutputTensorDescs())
	{
		size_t Size = 1;
		for (const int32 Dimension : Output.GetShape().GetData()) Size *= static_cast<size_t>(std::max(Dimension, 1));
		UnusedOutputs.emplace_back(Size);
		const std::string Tensor = Footwork::ToCore(Output.GetName());
		if (Tensor == Footwork::Tensors::Targets && Size == Card.Ragdoll.DofCount) ++OutputsFound;
		if (Tensor == Footwork::Tensors::NextMemory && Size == Card.MemorySize) ++OutputsFound;
	}
	return OutputsFound == 2 ? TEXT("") : TEXT("the outputs of brain.onnx do not fit its character.json");
}

bool FFootworkBrain::Run(std::vector<float>& Inputs, std::vector<float>& Memory, std::vector<float>& Targets, std::vector<float>& NextMemory)
{
	const auto Bind = [](std::vector<float>& Values) { return UE::NNE::FTensorBindingCPU{Values.data(), Values.size() * sizeof(float)}; };
	TArray<UE::NNE::FTensorBindingCPU> Given, Taken;
	for (const UE::NNE::FTensorDesc& Input : Instance->GetInputTensorDescs())
	{
		Given.Add(Bind(Footwork::ToCore(Input.GetName()) == Footwork::Tensors::Inputs ? Inputs : Memory));
	}
	for (const UE::NNE::FTensorDesc& Output : Instance->GetOutputTensorDescs())
	{
		const std::string Tensor = Footwork::ToCore(Output.GetName());
		std::vector<float>& Unused = UnusedOutputs[static_cast<size_t>(Taken.Num())];
		Taken.Add(Bind(Tensor == Footwork::Tensors::Targets ? Targets : Tensor == Footwork::Tensors::NextMemory ? NextMemory : Unused));
	}
	return Instance->RunSync(Given, Taken) == UE::NNE::EResultStatus::Ok;
}
