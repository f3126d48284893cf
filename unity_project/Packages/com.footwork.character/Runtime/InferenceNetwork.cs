using System;
using System.Linq;
using Footwork.Core;
using Unity.InferenceEngine;

namespace Footwork
{
    /// <summary>A brain's graph in Unity's inference engine. On the CPU, where one row is quickest.</summary>
    sealed class InferenceNetwork : INetwork, IDisposable
    {
        const string Input = "obs_0", MemoryIn = "recurrent_in";
        const string Targets = "deterministic_continuous_actions", MemoryOut = "recurrent_out";

        readonly Worker worker;
        readonly Tensor<float> inputTensor, memoryTensor;

        public InferenceNetwork(ModelAsset brain, BrainCard card)
        {
            Model model = ModelLoader.Load(brain);
            var inputShape = new TensorShape(1, card.InputSize);
            var memoryShape = new TensorShape(1, 1, card.MemorySize);
            bool Takes(string name, int axis, int size) =>
                model.inputs.Any(
                    input => input.name == name && input.shape.rank > axis && input.shape.Get(axis) == size);
            if (!Takes(Input, 1, card.InputSize) || !Takes(MemoryIn, 2, card.MemorySize))
                throw new FootworkException(
                    "brain.onnx and character.json are of different brains. Take both from one folder.");
            worker = new Worker(model, BackendType.CPU);
            (inputTensor, memoryTensor) = (new Tensor<float>(inputShape), new Tensor<float>(memoryShape));
        }

        public (float[] Targets, float[] Memory) Run(float[] input, float[] memory)
        {
            inputTensor.Upload(input);
            memoryTensor.Upload(memory);
            worker.SetInput(Input, inputTensor);
            worker.SetInput(MemoryIn, memoryTensor);
            worker.Schedule();
            return (Output(Targets), Output(MemoryOut));
        }

        public void Dispose()
        {
            worker.Dispose();
            inputTensor.Dispose();
            memoryTensor.Dispose();
        }

        float[] Output(string name) => ((Tensor<float>)worker.PeekOutput(name)).DownloadToArray();
    }
}
