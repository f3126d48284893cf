using System;
using System.Collections.Generic;
using System.Linq;
using Footwork.Core;
using Unity.InferenceEngine;
using UnityEngine;
using UnityEngine.Events;

namespace Footwork
{
    /// <summary>
    /// A ragdoll that a brain drives. It starts where this object stands, facing its +Z, and while
    /// it is in physics this object follows it over the ground.
    /// </summary>
    [AddComponentMenu("Footwork/Footwork Character"), DisallowMultipleComponent]
    public sealed class FootworkCharacter : MonoBehaviour
    {
        const string SkillGoal = "skill";

        [Tooltip("brain.onnx")]
        public ModelAsset brain;
        [Tooltip("The character.json from the same folder.")]
        public TextAsset description;
        [Tooltip("Off leaves the character to its animation until Footwork Skin blends it into physics.")]
        public bool startInPhysics = true;
        [Tooltip("Draws the ragdoll's own shapes. Leave it empty when a mesh is shown instead.")]
        public Material shapeMaterial;
        [Tooltip("Draws the ball that a brain makes for itself. Empty takes Shape Material.")]
        public Material ballMaterial;
        [Tooltip("For a brain that dribbles or shoots: the ball that it plays with, from its next respawn. Empty makes one.")]
        public FootworkBall sceneBall;
        [Tooltip("Off leaves Scene Ball where it is at a respawn, to be picked up or caught.")]
        public bool respawnMovesBall = true;
        [Tooltip("Static and kinematic colliders on these layers are ground, for the feet and for a brain's rays.")]
        public LayerMask groundLayers = Physics.DefaultRaycastLayers;
        [Tooltip("How near a goal counts as reached, in metres.")]
        public float reachedWithinM = 0.5f;

        [Tooltip("Gives the body that hit the ground.")]
        public UnityEvent<string> onFall = new UnityEvent<string>();
        [Tooltip("Gives the foot and its position.")]
        public UnityEvent<string, Vector3> onFootstep = new UnityEvent<string, Vector3>();
        [Tooltip("Gives the goal's name.")]
        public UnityEvent<string> onGoalReached = new UnityEvent<string>();
        [Tooltip("Gives the name of the move that begins, such as a jump.")]
        public UnityEvent<string> onMove = new UnityEvent<string>();
        [Tooltip("For a brain that gets up by itself, in place of On Fall.")]
        public UnityEvent onKnockedDown = new UnityEvent();
        [Tooltip("It is on its feet again.")]
        public UnityEvent onBackUp = new UnityEvent();
        [Tooltip("The ball has left the hand.")]
        public UnityEvent onThrow = new UnityEvent();

        [SerializeField, HideInInspector]
        internal List<GoalSetting> startingGoals = new List<GoalSetting>();

        Character character;
        World world;
        InferenceNetwork network;
        BodyState[] poses;
        bool entersOnEnable;

        /// <summary>What this brain can be told, with each goal's kind and range.</summary>
        public IReadOnlyList<Goal> Goals => Simulated.Card.Goals;
        /// <summary>The names that `SetSkill` takes. Empty for a brain with one skill, or that picks its own.</summary>
        public IReadOnlyList<string> Skills =>
            Goals.FirstOrDefault(goal => goal.Name == SkillGoal)?.Choices ?? Array.Empty<string>();
        public bool InPhysics => character != null && character.InPhysics;
        public bool HasFallen => character != null && character.Events.HasFallen;
        /// <summary>From being knocked down until it has got up by itself.</summary>
        public bool IsDown => character != null && character.Events.IsDown;
        /// <summary>The names that `Move` can have.</summary>
        public IReadOnlyList<string> Moves => Simulated.Card.Moves;
        /// <summary>The move under way. Null while it stands, walks, runs or lies.</summary>
        public string Move => character?.Events.Move;
        public bool IsHoldingBall => character != null && character.Events.IsHoldingBall;
        /// <summary>The ball that it throws or plays with, else null. Its own is made anew at each respawn.</summary>
        public Rigidbody Ball => !InPhysics ? null : world.FreeBall != null ? world.FreeBall.Body : world.Ball?.Body;
        /// <summary>While limp, the joints give no force.</summary>
        public bool IsLimp { get => Simulated.IsLimp; set => Simulated.IsLimp = value; }
        /// <summary>A factor on every joint's torque. The brain learnt at 1.</summary>
        public float Strength { get => (float)Simulated.Strength; set => Simulated.Strength = value; }

        /// <summary>From this object to beneath the ragdoll's root, in its own axes. A skin sets it.</summary>
        internal Vec3 RootOffset { get; set; }

        // Made on first use, so that a script can add this component and then fill in its fields.
        internal Character Simulated => character ??= Create();

        public void SetGoal(string goalName, Vector3 worldPosition) =>
            Simulated.Goals.Set(goalName, worldPosition.ToCore());
        public void SetGoal(string goalName, float number) => Simulated.Goals.Set(goalName, number);
        public void SetGoal(string goalName, string choice) => Simulated.Goals.Set(goalName, choice);

        /// <summary>Names one of `Skills`. The brain changes to it as soon as it can.</summary>
        public void SetSkill(string skill) => SetGoal(SkillGoal, skill);

        /// <summary>The way to go, in the world, as a stick: 1 long is full speed, and zero is let go.</summary>
        public void SetDirection(Vector3 worldDirection) => SetDirection(null, worldDirection);
        public void SetDirection(string goalName, Vector3 worldDirection) =>
            Simulated.Goals.SetDirection(goalName, worldDirection.ToCore());

        /// <summary>Presses a button once, such as "jump". The brain acts on it as soon as it can.</summary>
        public void Press(string button) => Simulated.Goals.Press(button);

        /// <summary>Strikes the nearest body with an impulse, in newton-seconds.</summary>
        public void AddHit(Vector3 impulse, Vector3 worldPoint) =>
            Simulated.AddHit(impulse.ToCore(), worldPoint.ToCore());

        /// <summary>Stands the character on a point of the ground, in physics. A heading of 0 faces +Z.</summary>
        public void Respawn(Vector3 ground, float headingDegrees)
        {
            double headingRad = headingDegrees * Mathf.Deg2Rad;
            Vec3 beneathRoot = ground.ToCore() + Quat.FromRotationVector(Vec3.Up * headingRad) * RootOffset;
            Enter(Simulated.Card.Start(beneathRoot, headingRad));
        }

        internal void Enter(Placement placement)
        {
            Simulated.PlacesBall = respawnMovesBall || sceneBall == null;
            world.SceneBall = sceneBall;
            Simulated.Enter(placement);
        }

        /// <summary>Each body's pose at this frame's time. The array is used again.</summary>
        internal BodyState[] PosesToDraw()
        {
            character.PoseAt(
                Mathf.Clamp01((float)(Time.timeAsDouble - Time.fixedTimeAsDouble) / Time.fixedDeltaTime), poses);
            return poses;
        }

        void Start()
        {
            try
            {
                RagdollPlan plan = Simulated.Card.Plan;
                foreach (string problem in SolverSettings.Problems(plan, Time.fixedDeltaTime, Physics.gravity.ToCore()))
                    Debug.LogWarning($"Footwork: {problem} Run Footwork > Check Physics Settings.", this);
                var skin = GetComponent<FootworkSkin>();
                if (skin != null && skin.enabled) skin.Start(); // for RootOffset
                if (startInPhysics && !InPhysics) Respawn(transform.position, transform.eulerAngles.y);
            }
            catch (FootworkException error)
            {
                Stop(error);
            }
        }

        void OnEnable()
        {
            if (entersOnEnable) Respawn(transform.position, transform.eulerAngles.y);
        }

        void FixedUpdate()
        {
            if (!InPhysics) return;
            character.Events.ReachedWithinM = reachedWithinM;
            try { character.BeforePhysicsStep(Time.fixedDeltaTime); }
            catch (FootworkException error) { Stop(error); }
        }

        void LateUpdate()
        {
            if (!InPhysics) return;
            var (ground, heading) = character.Footing(PosesToDraw()[0], transform.rotation.ToCore());
            transform.SetPositionAndRotation((ground - heading * RootOffset).ToUnity(), heading.ToUnity());
        }

        void OnDisable()
        {
            entersOnEnable = InPhysics;
            character?.Dispose();
        }

        void OnDestroy() => network?.Dispose();

        void OnDrawGizmosSelected()
        {
            Heightmap seen = character?.Heightmap;
            if (seen == null) return;
            for (int ray = 0; ray < seen.Starts.Length; ray++)
            {
                Color colour = seen.Hit(ray) ? Color.green : Color.red;
                Gizmos.color = colour;
                Gizmos.DrawSphere(seen.End(ray).ToUnity(), 0.02f);
                Gizmos.color = new Color(colour.r, colour.g, colour.b, 0.15f);
                Gizmos.DrawLine(seen.Starts[ray].ToUnity(), seen.End(ray).ToUnity());
            }
        }

        void Stop(FootworkException error)
        {
            Debug.LogError($"Footwork: {error.Message}", this);
            enabled = false;
        }

        Character Create()
        {
            if (brain == null || description == null)
                throw new FootworkException(
                    $"'{name}' needs a brain.onnx in Brain and its character.json in Description.");
            var card = new BrainCard(description.text);
            network = new InferenceNetwork(brain, card);
            poses = new BodyState[card.Plan.Links.Length];
            world = new World(gameObject.scene, shapeMaterial, gameObject.layer, groundLayers);
            world.BallLook = ballMaterial;
            var made = new Character(card, network, world);
            foreach (Goal goal in card.Goals)
                startingGoals.Find(setting => setting.IsFor(goal))?.ApplyTo(made.Goals, goal);
            made.Events.Fell += body => onFall.Invoke(body);
            made.Events.Footstep += (foot, position) => onFootstep.Invoke(foot, position.ToUnity());
            made.Events.GoalReached += goal => onGoalReached.Invoke(goal);
            made.Events.MoveStarted += move => onMove.Invoke(move);
            made.Events.KnockedDown += () => onKnockedDown.Invoke();
            made.Events.BackUp += () => onBackUp.Invoke();
            made.Events.Threw += () => onThrow.Invoke();
            return made;
        }
    }
}
