// A brain's two files, and NNE to run it.
#pragma once

#include "CoreMinimal.h"
#include "FootworkCore/Host.h"
#include "NNEModelData.h"
#include "NNERuntimeCPU.h"
#include "UObject/StrongObjectPtr.h"

class FFootworkBrain final : public Footwork::INetwork
{
public:
	/** Null after telling what is wrong. `Imported` may be null. */
	static TSharedPtr<FFootworkBrain> Load(const FString& Name, UNNEModelData* Imported);
	/** Not every folder holds a brain: one of exports/ may have weights alone. */
	static bool Exists(const FString& Name);
	static bool LoadCard(const FString& Name, Footwork::BrainCard& Out);

	virtual bool Run(std::vector<float>& Inputs, std::vector<float>& Memory, std::vector<float>& Targets, std::vector<float>& NextMemory) override;

	Footwork::BrainCard Card;

private:
	/** What is wrong, or nothing. */
	FString OpenModel(const FString& Name, UNNEModelData* Imported);

	TStrongObjectPtr<UNNEModelData> ModelData;
	TSharedPtr<UE::NNE::IModelInstanceCPU> Instance;
	std::vector<std::vector<float>> UnusedOutputs;
};
