// Signatures only, of the parts of com.unity.ml-agents that the package uses.
using System;
using System.Collections.Generic;
using UnityEngine;

namespace Unity.MLAgents
{
    public class Academy
    {
        public static Academy Instance => throw null;
        public static bool IsInitialized => throw null;
        public bool IsCommunicatorOn => throw null;
        public bool AutomaticSteppingEnabled { get; set; }
        public void EnvironmentStep() { }
    }
    public class Agent : MonoBehaviour
    {
        public void RequestDecision() { }
        public virtual void OnActionReceived(Actuators.ActionBuffers actions) { }
    }
}

namespace Unity.MLAgents.Actuators
{
    public struct ActionSpec { public static ActionSpec MakeContinuous(int numActions) => throw null; }
    public readonly struct ActionSegment<T> where T : struct { public T this[int index] => throw null; }
    public readonly struct ActionBuffers { public ActionSegment<float> ContinuousActions => throw null; }
}

namespace Unity.MLAgents.Policies
{
    public class BrainParameters
    {
        public int VectorObservationSize;
        public Actuators.ActionSpec ActionSpec { get; set; }
    }
    public class BehaviorParameters : MonoBehaviour
    {
        public string BehaviorName { get; set; }
        public BrainParameters BrainParameters => throw null;
    }
}

namespace Unity.MLAgents.Sensors
{
    public struct ObservationSpec { public static ObservationSpec Vector(int length) => throw null; }
    public struct CompressionSpec { public static CompressionSpec Default() => throw null; }
    public class ObservationWriter { public void AddList(IList<float> data, int writeOffset = 0) { } }
    public abstract class SensorComponent : MonoBehaviour { public abstract ISensor[] CreateSensors(); }
    public interface ISensor
    {
        ObservationSpec GetObservationSpec();
        CompressionSpec GetCompressionSpec();
        byte[] GetCompressedObservation();
        string GetName();
        int Write(ObservationWriter writer);
        void Update();
        void Reset();
    }
}

namespace Unity.MLAgents.SideChannels
{
    public class IncomingMessage { public byte[] GetRawBytes() => throw null; }
    public class OutgoingMessage : IDisposable
    {
        public void SetRawBytes(byte[] data) { }
        public void Dispose() { }
    }
    public abstract class SideChannel
    {
        public Guid ChannelId { get; protected set; }
        protected abstract void OnMessageReceived(IncomingMessage msg);
        protected void QueueMessageToSend(OutgoingMessage msg) { }
    }
    public static class SideChannelManager
    {
        public static void RegisterSideChannel(SideChannel sideChannel) { }
        public static void UnregisterSideChannel(SideChannel sideChannel) { }
    }
}
