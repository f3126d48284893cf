using Footwork.Core;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Footwork
{
    /// <summary>The scene that a ragdoll is built in.</summary>
    class World : IGameWorld, ICourt
    {
        const float FarthestGroundM = 100;

        /// <summary>For the ragdoll's shapes. Null draws none.</summary>
        public readonly Material Look;
        public readonly Scene Scene;
        public readonly int GroundLayers;
        readonly int layer;
        readonly RaycastHit[] hits = new RaycastHit[64];

        public World(Scene scene, Material look, int layer = 0, int groundLayers = Physics.DefaultRaycastLayers) =>
            (Scene, Look, this.layer, GroundLayers) = (scene, look, layer, groundLayers);

        /// <summary>Null takes `Look`.</summary>
        public Material BallLook { get; set; }
        /// <summary>The last that was built.</summary>
        public ThrownBall Ball { get; private set; }
        /// <summary>The free ball to play with. Null makes one.</summary>
        public FootworkBall SceneBall { get; set; }
        /// <summary>The last that was built or taken from the scene.</summary>
        public FootworkBall FreeBall { get; private set; }

        public IArticulation Build(RagdollPlan plan, Vec3 position) => new Articulation(plan, position.ToUnity(), this);

        public IGroundRays BuildRays(int count) => new GroundRays(count, this);

        public IBall BuildBall(BallPlan plan, IArticulation holder) =>
            Ball = new ThrownBall(plan, (Articulation)holder, this);

        public IFreeBall BuildFreeBall(FreeBallPlan plan)
        {
            var played = new PlayedBall(plan, this);
            FreeBall = played.Ball;
            return played;
        }

        public IHoop BuildHoop(HoopPlan plan) => new HoopParts(plan, this, Look, Look);

        public double? GroundHeightBelow(Vec3 point) => GroundHeightBelow(point.ToUnity(), FarthestGroundM);

        public double? GroundHeightBelow(Vector3 point, float withinM)
        {
            int count = Scene.GetPhysicsScene().Raycast(
                point, Vector3.down, hits, withinM, GroundLayers, QueryTriggerInteraction.Ignore);
            double? highest = null;
            for (int i = 0; i < count; i++)
                if (IsGround(hits[i].collider) && (highest == null || hits[i].point.y > highest))
                    highest = hits[i].point.y;
            return highest;
        }

        /// <summary>Ground is whatever physics does not move, on one of the ground's layers, but no hoop.</summary>
        public bool IsGround(Collider collider) =>
            (GroundLayers & (1 << collider.gameObject.layer)) != 0
            && collider.attachedArticulationBody == null
            && (collider.attachedRigidbody == null || collider.attachedRigidbody.isKinematic)
            && !BallContacts.IsHoopPart(collider);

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
