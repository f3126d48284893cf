using Unity.MLAgents;
using Unity.MLAgents.Actuators;
using Unity.MLAgents.Policies;
using UnityEngine;

namespace Footwork
{
    /// <summary>Carries one character's numbers through ML-Agents, unchanged.</summary>
    [AddComponentMenu("")]
    sealed class TraineeAgent : Agent
    {
        RawSensor sensor;
        double[] wanted;

        public static TraineeAgent Create(Transform parent, string behavior, float[] observation, int actionCount)
        {
            // An agent reads its settings when it is first enabled.
            var holder = new GameObject(behavior);
            holder.SetActive(false);
            holder.transform.SetParent(parent, false);
            var parameters = holder.AddComponent<BehaviorParameters>();
            parameters.BehaviorName = behavior;
            parameters.BrainParameters.VectorObservationSize = 0;
            parameters.BrainParameters.ActionSpec = ActionSpec.MakeContinuous(actionCount);
            var agent = holder.AddComponent<TraineeAgent>();
            agent.sensor = holder.AddComponent<RawSensor>();
            agent.sensor.Values = observation;
            holder.SetActive(true);
            return agent;
        }

        /// <summary>The next step of the Academy sends `observation` and fills `actions`.</summary>
        public void Ask(float[] observation, double[] actions)
        {
            (sensor.Values, wanted) = (observation, actions);
            RequestDecision();
        }

        public override void OnActionReceived(ActionBuffers actions)
        {
            for (int i = 0; i < wanted.Length; i++) wanted[i] = actions.ContinuousActions[i];
        }
    }
}
