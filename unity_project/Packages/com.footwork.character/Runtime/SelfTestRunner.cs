using System;
using System.Collections.Generic;
using System.Linq;
using Footwork.Core;
using Unity.InferenceEngine;
using UnityEngine;

namespace Footwork
{
    /// <summary>Runs the self-test on Play. The Footwork menu puts one into an empty scene.</summary>
    [AddComponentMenu("")]
    public sealed class SelfTestRunner : MonoBehaviour
    {
        public TextAsset recorded;
        public ModelAsset brain;
        public TextAsset description;

        /// <summary>Gives whether all passed, and the report.</summary>
        internal static event Action<bool, string> Finished;

        void Start()
        {
            var findings = new List<SelfTest.Finding>();
            string failure = null;
            try
            {
                static IPrivateWorld MakeWorld(Vec3 origin) => new PrivateWorld(origin, null);
                findings.AddRange(SelfTest.Trials(recorded.text, MakeWorld));
                var card = new BrainCard(description.text);
                using var network = new InferenceNetwork(brain, card);
                findings.Add(SelfTest.Walk(card, network, MakeWorld));
            }
            catch (Exception error) // the report must come, whatever the engine throws
            {
                Debug.LogException(error);
                failure = $"OFF  stopped early: {error.Message}";
            }
            bool passed = failure == null && findings.All(finding => finding.Passed);
            string report = $"{string.Join("\n", findings)}\n{failure}".Trim();
            if (passed) Debug.Log($"Footwork's self-test passed.\n{report}");
            else Debug.LogError($"Footwork's self-test failed.\n{report}");
            Finished?.Invoke(passed, report);
        }
    }
}
