using Footwork.Core;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Footwork
{
    /// <summary>The scene that a ragdoll is built in.</summary>
    class World : IWorld
    {
        const float FarthestGroundM = 100;

        /// <summary>For the ragdoll's shapes. Null draws none.</summary>
        public readonly Material Look;
        protected readonly Scene Scene;
        readonly int layer, groundLayers;
        readonly RaycastHit[] hits = new RaycastHit[64];

        public World(Scene scene, Material look, int layer = 0, int groundLayers = Physics.DefaultRaycastLayers) =>
            (Scene, Look, this.layer, this.groundLayers) = (scene, look, layer, groundLayers);

        public IArticulation Build(RagdollPlan plan, Vec3 position) => new Articulation(plan, position.ToUnity(), this);

        public double? GroundHeightBelow(Vec3 point)
        {
            int count = Scene.GetPhysicsScene().Raycast(
                point.ToUnity(), Vector3.down, hits, FarthestGroundM, groundLayers, QueryTriggerInteraction.Ignore);
            double? highest = null;
            for (int i = 0; i < count; i++)
                if (IsGround(hits[i].collider) && (highest == null || hits[i].point.y > highest))
                    highest = hits[i].point.y;
            return highest;
        }

        /// <summary>Ground is whatever physics does not move, on one of the ground's layers.</summary>
        public bool IsGround(Collider collider) =>
            (groundLayers & (1 << collider.gameObject.layer)) != 0
            && collider.attachedArticulationBody == null
            && (collider.attachedRigidbody == null || collider.attachedRigidbody.isKinematic);

        public GameObject Add(string name)
        {
            var made = new GameObject(name) { layer = layer };
            // An object that outlives scene loads needs a ragdoll that does too.
            if (Scene.name == "DontDestroyOnLoad") Object.DontDestroyOnLoad(made);
            else if (made.scene != Scene) SceneManager.MoveGameObjectToScene(made, Scene);
            return made;
        }

        public static PhysicsMaterial Surface(float friction, PhysicsMaterialCombine combine) => new PhysicsMaterial
        {
            staticFriction = friction, dynamicFriction = friction, frictionCombine = combine, bounciness = 0,
        };
    }
}
