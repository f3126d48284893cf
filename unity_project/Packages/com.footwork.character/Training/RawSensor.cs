using Unity.MLAgents.Sensors;
using UnityEngine;

namespace Footwork
{
    /// <summary>Unlike ML-Agents' own vector sensor, this lets a NaN through, for the trainer to name.</summary>
    [AddComponentMenu("")]
    sealed class RawSensor : SensorComponent, ISensor
    {
        internal float[] Values;

        public override ISensor[] CreateSensors() => new ISensor[] { this };

        int ISensor.Write(ObservationWriter writer)
        {
            writer.AddList(Values);
            return Values.Length;
        }

        ObservationSpec ISensor.GetObservationSpec() => ObservationSpec.Vector(Values.Length);
        CompressionSpec ISensor.GetCompressionSpec() => CompressionSpec.Default();
        byte[] ISensor.GetCompressedObservation() => null;
        string ISensor.GetName() => "Bodies";
        void ISensor.Update() { }
        void ISensor.Reset() { }
    }
}
