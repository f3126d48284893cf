// ONNX Runtime's C library in the place of NNE, which wraps the same library.
#pragma once

#include "MujocoStage.h"

#include <onnxruntime_c_api.h>

class OnnxNetwork final : public INetwork
{
public:
	explicit OnnxNetwork(const std::string& Model)
	{
		OrtSessionOptions* Options = nullptr;
		const bool bOpened = Ok(Api.CreateEnv(ORT_LOGGING_LEVEL_FATAL, "footwork", &Environment)) && Ok(Api.CreateSessionOptions(&Options))
			// Optimising a large brain takes longer than a test then runs it.
			&& Ok(Api.SetSessionGraphOptimizationLevel(Options, ORT_DISABLE_ALL))
			&& Ok(Api.SetIntraOpNumThreads(Options, 1)) && Ok(Api.CreateSessionFromArray(Environment, Model.data(), Model.size(), Options, &Session))
			&& Ok(Api.CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &Cpu));
		if (!bOpened) Die("brain.onnx did not load");
		Api.ReleaseSessionOptions(Options);
	}

	~OnnxNetwork() override { Api.ReleaseMemoryInfo(Cpu), Api.ReleaseSession(Session), Api.ReleaseEnv(Environment); }

	bool Run(std::vector<float>& Inputs, std::vector<float>& Memory, std::vector<float>& Targets, std::vector<float>& NextMemory) override
	{
		const char* Names[] = {Tensors::Inputs, Tensors::Memory, Tensors::Targets, Tensors::NextMemory};
		OrtValue* Values[] = {Wrap(Inputs, 2), Wrap(Memory, 3), Wrap(Targets, 2), Wrap(NextMemory, 3)};
		const bool bRan = Ok(Api.Run(Session, nullptr, Names, Values, 2, Names + 2, 2, Values + 2));
		for (OrtValue* Value : Values) Api.ReleaseValue(Value);
		return bRan;
	}

private:
	bool Ok(OrtStatus* Status) const
	{
		const bool bOk = Status == nullptr;
		Api.ReleaseStatus(Status);
		return bOk;
	}

	OrtValue* Wrap(std::vector<float>& Values, size_t Rank)
	{
		const int64_t Shape[] = {1, 1, static_cast<int64_t>(Values.size())};
		OrtValue* Tensor = nullptr;
		Ok(Api.CreateTensorWithDataAsOrtValue(Cpu, Values.data(), Values.size() * sizeof(float), Shape + 3 - Rank, Rank, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &Tensor));
		return Tensor;
	}

	const OrtApi& Api = *OrtGetApiBase()->GetApi(ORT_API_VERSION);
	OrtEnv* Environment = nullptr;
	OrtSession* Session = nullptr;
	OrtMemoryInfo* Cpu = nullptr;
};
