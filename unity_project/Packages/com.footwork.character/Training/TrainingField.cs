using System;
using System.Collections.Generic;
using Footwork.Core;
using Unity.MLAgents;
using Unity.MLAgents.SideChannels;
using UnityEngine;

namespace Footwork
{
    /// <summary>
    /// Joins a Footwork run on Play, and builds the characters that the trainer describes around
    /// the world's origin. It steps ML-Agents itself, so keep other agents out of its scene.
    /// </summary>
    [AddComponentMenu("Footwork/Training Field"), DisallowMultipleComponent]
    public sealed class TrainingField : MonoBehaviour
    {
        // While training flat out, the editor still draws this often.
        const double FrameS = 0.1;
        const string CourierBehavior = "FootworkCourier";

        [Tooltip("Draws the characters. Leave it empty to train a little faster.")]
        public Material shapeMaterial;

        // Agents are kept and used again, because removing one would end an episode.
        readonly Dictionary<(string Behavior, int Index), TraineeAgent> agents =
            new Dictionary<(string, int), TraineeAgent>();
        TrainingSession session;
        Channel channel;

        void Awake()
        {
            session = new TrainingSession(origin => new PrivateWorld(origin, shapeMaterial), Physics.gravity.ToCore());
            session.Problem += problem => Debug.LogError($"Footwork: {problem}", this);
            // Before the first use of the Academy, which connects and receives the setup.
            SideChannelManager.RegisterSideChannel(channel = new Channel(session));
        }

        void Start()
        {
            if (!Academy.Instance.IsCommunicatorOn)
            {
                Debug.LogError(
                    "Footwork: no trainer is listening. Start 'footwork train CONFIG', then press Play again.", this);
                enabled = false;
                return;
            }
            Academy.Instance.AutomaticSteppingEnabled = false;
            Application.runInBackground = true;
            Advance();
        }

        void Update()
        {
            double endS = Time.realtimeSinceStartupAsDouble + FrameS;
            while (Time.realtimeSinceStartupAsDouble < endS && IsConnected
                && session.TakeTurn(Time.realtimeSinceStartupAsDouble))
            {
                for (int i = 0; i < session.Trainees.Count; i++)
                    Ask(session.Behavior, i, session.Trainees[i].Observation, session.Trainees[i].Actions);
                // ML-Agents sends nothing unless some agent asks for a decision.
                if (session.Trainees.Count == 0) Ask(CourierBehavior, 0, new float[1], new double[1]);
                channel.Flush();
                Academy.Instance.EnvironmentStep();
                Advance();
            }
        }

        void OnDestroy()
        {
            if (channel != null) SideChannelManager.UnregisterSideChannel(channel);
        }

        static bool IsConnected => Academy.IsInitialized && Academy.Instance.IsCommunicatorOn;

        void Advance()
        {
            try
            {
                session.Advance();
            }
            catch (Exception error) // the trainer would otherwise wait, with no word of why
            {
                Debug.LogException(error, this);
                session.Dispose();
                session.Report($"The training field failed: {error.Message}");
            }
        }

        void Ask(string behavior, int index, float[] observation, double[] actions)
        {
            if (!agents.TryGetValue((behavior, index), out TraineeAgent agent))
            {
                agent = TraineeAgent.Create(transform, behavior, observation, actions.Length);
                agents[(behavior, index)] = agent;
            }
            agent.Ask(observation, actions);
        }

        sealed class Channel : SideChannel
        {
            readonly TrainingSession session;

            public Channel(TrainingSession session) => (this.session, ChannelId) = (session, Protocol.ChannelId);

            public void Flush()
            {
                while (session.Outbox.Count > 0)
                {
                    using var message = new OutgoingMessage();
                    message.SetRawBytes(session.Outbox.Dequeue());
                    QueueMessageToSend(message);
                }
            }

            protected override void OnMessageReceived(IncomingMessage message) =>
                session.Inbox.Enqueue(message.GetRawBytes());
        }
    }
}
