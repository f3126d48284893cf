// Signatures only, of the parts of com.unity.ai.inference 2.2 that the package uses.
using System;
using System.Collections.Generic;

namespace Unity.InferenceEngine
{
    public enum BackendType { GPUCompute, CPU }
    public class ModelAsset : UnityEngine.ScriptableObject { }
    public static class ModelLoader { public static Model Load(ModelAsset modelAsset) => throw null; }
    public struct DynamicTensorShape
    {
        public int rank => throw null;
        public int Get(int axis) => throw null;
    }
    public class Model
    {
        public struct Input
        {
            public string name;
            public DynamicTensorShape shape;
        }
        public List<Input> inputs;
    }
    public struct TensorShape
    {
        public TensorShape(int d1, int d0) { }
        public TensorShape(int d2, int d1, int d0) { }
    }
    public abstract class Tensor : IDisposable { public void Dispose() { } }
    public class Tensor<T> : Tensor where T : unmanaged
    {
        public Tensor(TensorShape shape, bool clearOnInit = true) { }
        public void Upload(T[] srcData) { }
        public T[] DownloadToArray() => throw null;
    }
    public class Worker : IDisposable
    {
        public Worker(Model model, BackendType backendType) { }
        public void SetInput(string name, Tensor input) { }
        public void Schedule() { }
        public Tensor PeekOutput(string name) => throw null;
        public void Dispose() { }
    }
}
