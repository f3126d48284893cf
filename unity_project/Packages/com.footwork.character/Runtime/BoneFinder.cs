using System;
using System.Linq;
using UnityEngine;

namespace Footwork
{
    /// <summary>Finds the bone that a body should move: through a Humanoid avatar, or else by name.</summary>
    static class BoneFinder
    {
        // The built-in humanoid's words, and Unity's. Its other bodies have Unity's names already.
        static readonly (string Ours, string Unitys)[] Synonyms =
        {
            ("pelvis", "hips"), ("chest", "spine"), ("thigh", "upperleg"), ("shin", "lowerleg"),
            ("forearm", "lowerarm"),
        };

        public static Transform Find(Transform owner, string bodyName)
        {
            var animator = owner.GetComponentInChildren<Animator>();
            string humanName =
                Synonyms.Aggregate(Plain(bodyName), (name, pair) => name.Replace(pair.Ours, pair.Unitys));
            bool isWord = humanName.All(char.IsLetter); // TryParse would also take a number
            if (animator != null && animator.isHuman && isWord
                && Enum.TryParse(humanName, true, out HumanBodyBones bone))
                return animator.GetBoneTransform(bone);
            return owner.GetComponentsInChildren<Transform>().Skip(1)
                .FirstOrDefault(each => Plain(each.name) == Plain(bodyName));
        }

        /// <summary>"rig:Left_Foot" becomes "leftfoot".</summary>
        static string Plain(string name) =>
            string.Concat(name.Split(':').Last().Where(char.IsLetterOrDigit)).ToLowerInvariant();
    }
}
