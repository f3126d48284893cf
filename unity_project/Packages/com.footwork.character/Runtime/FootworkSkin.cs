using System;
using System.Linq;
using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>
    /// Poses a skinned mesh, which is a child of this object, from the ragdoll. An Animator may go
    /// on playing underneath: its pose is what the blends start from and return to.
    /// </summary>
    [AddComponentMenu("Footwork/Footwork Skin"), RequireComponent(typeof(FootworkCharacter))]
    [DefaultExecutionOrder(100)] // after the character has moved this object
    public sealed class FootworkSkin : MonoBehaviour
    {
        [Serializable]
        public struct Bone
        {
            public string body;
            public Transform bone;
        }

        [Tooltip("Only for bodies that are not found by their name or through a Humanoid avatar.")]
        public Bone[] bones = { };

        /// <summary>0 shows the animation, and 1 the ragdoll.</summary>
        public float PhysicsShare { get; private set; } = 1;

        FootworkCharacter character;
        SkinBinding binding;
        Transform[] boneOfBody;
        BodyState[] animated, animatedBefore, shown;
        float animatedApartS, sharePerS;

        /// <summary>Starts the ragdoll in the animation's present pose and motion, and fades to it.</summary>
        public void BlendToPhysics(float seconds)
        {
            Bind();
            if (!character.InPhysics)
            {
                character.Enter(binding.Match(animatedBefore, animated, animatedApartS));
                PhysicsShare = 0;
            }
            sharePerS = 1 / Mathf.Max(seconds, 1e-6f);
        }

        /// <summary>Fades to the animation, and then takes the ragdoll out of the world.</summary>
        public void BlendToAnimation(float seconds)
        {
            if (character != null && character.InPhysics) sharePerS = -1 / Mathf.Max(seconds, 1e-6f);
        }

        // Before the first frame, while the mesh still stands as it was placed.
        internal void Start()
        {
            try
            {
                Bind();
            }
            catch (FootworkException error)
            {
                Debug.LogError($"Footwork: {error.Message}", this);
                enabled = false;
            }
        }

        void LateUpdate()
        {
            (animatedBefore, animated, animatedApartS) = (animated, animatedBefore, Time.deltaTime);
            ReadBones(animated);
            // With no blend under way, a ragdoll that appears, as by Respawn, shows at once.
            PhysicsShare = sharePerS == 0 ? 1 : Mathf.Clamp01(PhysicsShare + sharePerS * Time.deltaTime);
            if (sharePerS < 0 && PhysicsShare == 0) character.Simulated.Dispose();
            if (!character.InPhysics)
            {
                (PhysicsShare, sharePerS) = (0, 0);
                return;
            }
            animated.CopyTo(shown, 0);
            binding.Blend(character.PosesToDraw(), PhysicsShare, shown);
            boneOfBody[0].position = shown[0].Position.ToUnity();
            for (int i = 0; i < shown.Length; i++)
                if (boneOfBody[i] != null) boneOfBody[i].rotation = shown[i].Rotation.ToUnity();
        }

        void Bind()
        {
            if (binding != null) return;
            character = GetComponent<FootworkCharacter>();
            RagdollPlan plan = character.Simulated.Card.Plan;
            boneOfBody = BoneFinder.Find(transform, plan.Links.Select(link => link.Name).ToArray());
            foreach (Bone given in bones) boneOfBody[plan.IndexOf(given.body)] = given.bone;
            animated = new BodyState[boneOfBody.Length];
            ReadBones(animated);
            (animatedBefore, shown) = (animated.ToArray(), animated.ToArray());
            bool[] bound = boneOfBody.Select(bone => bone != null).ToArray();
            BodyState[] rest = plan.HasModel ? InBindPose() : animated;
            binding = new SkinBinding(plan, bound, rest, transform.position.ToCore(), transform.rotation.ToCore());
            character.RootOffset = binding.RootOffset;
            string missing = string.Join(", ", plan.Links.Where((link, i) => !bound[i]).Select(link => link.Name));
            if (missing != "") Debug.LogWarning($"Footwork: no bone follows {missing}. Name them under Bones.", this);
            // The stored bounds are of the animation, and a fallen body leaves them.
            foreach (SkinnedMeshRenderer mesh in GetComponentsInChildren<SkinnedMeshRenderer>())
                mesh.updateWhenOffscreen = true;
        }

        // A model is often saved in some frame of its animation.
        BodyState[] InBindPose()
        {
            var skeleton = new RigSampler(transform, RigSampler.Placements(transform));
            BodyState[] rest = animated.ToArray();
            for (int i = 0; i < rest.Length; i++)
                if (skeleton.RestOf(boneOfBody[i]) is Frame bind)
                    (rest[i].Position, rest[i].Rotation) = (bind.Position, bind.Rotation);
            return rest;
        }

        void ReadBones(BodyState[] into)
        {
            for (int i = 0; i < into.Length; i++)
                if (boneOfBody[i] != null)
                    (into[i].Position, into[i].Rotation) =
                        (boneOfBody[i].position.ToCore(), boneOfBody[i].rotation.ToCore());
        }
    }
}
