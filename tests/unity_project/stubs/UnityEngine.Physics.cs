// Signatures only, of the parts of Unity 6's physics API that the package uses. Nothing here runs.
using System;
using Unity.Collections;
using Unity.Jobs;

namespace UnityEngine
{
    public enum ForceMode { Force, Impulse }
    public enum QueryTriggerInteraction { UseGlobal, Ignore }
    public enum CollisionDetectionMode { Discrete, Continuous, ContinuousDynamic }
    public enum RigidbodyInterpolation { None, Interpolate }
    public enum PhysicsMaterialCombine { Average, Multiply, Minimum, Maximum }
    public enum ArticulationJointType { FixedJoint, PrismaticJoint, RevoluteJoint, SphericalJoint }
    public enum ArticulationDofLock { LockedMotion, LimitedMotion, FreeMotion }
    public enum ArticulationDriveType { Force }
    public enum ArticulationDriveAxis { X, Y, Z }

    public class Physics
    {
        public const int DefaultRaycastLayers = -5;
        public static Vector3 gravity { get; set; }
        public static float bounceThreshold { get; set; }
        public static bool improvedPatchFriction { get; set; }
        public static void IgnoreCollision(Collider collider1, Collider collider2) { }
        public static void SyncTransforms() { }
        public static event Action<PhysicsScene, NativeArray<ModifiableContactPair>> ContactModifyEvent
        { add { } remove { } }
        public static event Action<PhysicsScene, NativeArray<ModifiableContactPair>> ContactModifyEventCCD
        { add { } remove { } }
    }
    public struct ModifiableContactPair
    {
        public int colliderInstanceID => throw null;
        public int otherColliderInstanceID => throw null;
        public int contactCount => throw null;
        public void IgnoreContact(int i) { }
        public void SetBounciness(int i, float bounciness) { }
        public void SetStaticFriction(int i, float staticFriction) { }
        public void SetDynamicFriction(int i, float dynamicFriction) { }
    }
    public struct RaycastHit
    {
        public Collider collider => throw null;
        public Vector3 point { get; set; }
        public float distance { get; set; }
    }
    public struct QueryParameters
    {
        public QueryParameters(
            int layerMask = Physics.DefaultRaycastLayers, bool hitMultipleFaces = false,
            QueryTriggerInteraction hitTriggers = QueryTriggerInteraction.UseGlobal, bool hitBackfaces = false) { }
    }
    public struct RaycastCommand
    {
        public RaycastCommand(
            PhysicsScene physicsScene, Vector3 from, Vector3 direction, QueryParameters queryParameters,
            float distance = float.MaxValue) => throw null;
        public Vector3 from { get; set; }
        public float distance { get; set; }
        public static JobHandle ScheduleBatch(
            NativeArray<RaycastCommand> commands, NativeArray<RaycastHit> results, int minCommandsPerJob, int maxHits,
            JobHandle dependsOn = default) => throw null;
    }
    public struct PhysicsScene
    {
        public void Simulate(float step) { }
        public int Raycast(
            Vector3 origin, Vector3 direction, RaycastHit[] raycastHits, float maxDistance, int layerMask,
            QueryTriggerInteraction queryTriggerInteraction) => throw null;
    }
    public static class PhysicsSceneExtensions
    {
        public static PhysicsScene GetPhysicsScene(this SceneManagement.Scene scene) => throw null;
    }
    public class PhysicsMaterial : Object
    {
        public float staticFriction { get; set; }
        public float dynamicFriction { get; set; }
        public float bounciness { get; set; }
        public PhysicsMaterialCombine frictionCombine { get; set; }
        public PhysicsMaterialCombine bounceCombine { get; set; }
    }
    public class Collider : Component
    {
        public bool enabled { get; set; }
        public bool hasModifiableContacts { get; set; }
        public PhysicsMaterial sharedMaterial { get; set; }
        public Rigidbody attachedRigidbody => throw null;
        public ArticulationBody attachedArticulationBody => throw null;
    }
    public class BoxCollider : Collider
    {
        public Vector3 center { get; set; }
        public Vector3 size { get; set; }
    }
    public class SphereCollider : Collider { public float radius { get; set; } }
    public class CapsuleCollider : Collider
    {
        public int direction { get; set; }
        public float radius { get; set; }
        public float height { get; set; }
    }
    public struct ContactPoint
    {
        public Vector3 normal => throw null;
        public Vector3 impulse => throw null;
        public float separation => throw null;
    }
    public class Collision
    {
        public Collider collider => throw null;
        public int contactCount => throw null;
        public ContactPoint GetContact(int index) => throw null;
    }
    public class Rigidbody : Component
    {
        public bool isKinematic { get; set; }
        public bool automaticInertiaTensor { get; set; }
        public float mass { get; set; }
        public float linearDamping { get; set; }
        public float angularDamping { get; set; }
        public float maxAngularVelocity { get; set; }
        public Vector3 position { get; set; }
        public Quaternion rotation { get; set; }
        public Vector3 linearVelocity { get; set; }
        public Vector3 angularVelocity { get; set; }
        public Vector3 inertiaTensor { get; set; }
        public CollisionDetectionMode collisionDetectionMode { get; set; }
        public RigidbodyInterpolation interpolation { get; set; }
    }
    public struct ArticulationDrive
    {
        public float lowerLimit, upperLimit, stiffness, damping, forceLimit;
        public ArticulationDriveType driveType;
    }
    public struct ArticulationReducedSpace
    {
        public ArticulationReducedSpace(float a) { }
        public ArticulationReducedSpace(float a, float b, float c) { }
    }
    public class ArticulationBody : Behaviour
    {
        public ArticulationJointType jointType { get; set; }
        public bool matchAnchors { get; set; }
        public Vector3 anchorPosition { get; set; }
        public Vector3 parentAnchorPosition { get; set; }
        public Quaternion anchorRotation { get; set; }
        public Quaternion parentAnchorRotation { get; set; }
        public ArticulationDofLock twistLock { get; set; }
        public ArticulationDofLock swingYLock { get; set; }
        public ArticulationDofLock swingZLock { get; set; }
        public ArticulationDrive xDrive { get; set; }
        public ArticulationDrive yDrive { get; set; }
        public ArticulationDrive zDrive { get; set; }
        public float mass { get; set; }
        public bool automaticCenterOfMass { get; set; }
        public bool automaticInertiaTensor { get; set; }
        public Vector3 centerOfMass { get; set; }
        public Vector3 inertiaTensor { get; set; }
        public Quaternion inertiaTensorRotation { get; set; }
        public float linearDamping { get; set; }
        public float angularDamping { get; set; }
        public float jointFriction { get; set; }
        public float sleepThreshold { get; set; }
        public float maxAngularVelocity { get; set; }
        public float maxJointVelocity { get; set; }
        public int solverIterations { get; set; }
        public int solverVelocityIterations { get; set; }
        public Vector3 linearVelocity { get; set; }
        public Vector3 angularVelocity { get; set; }
        public ArticulationReducedSpace jointPosition { get; set; }
        public ArticulationReducedSpace jointVelocity { get; set; }
        public void TeleportRoot(Vector3 position, Quaternion rotation) { }
        public void AddForce(Vector3 force) { }
        public void AddForceAtPosition(Vector3 force, Vector3 position, ForceMode mode) { }
        public void SetDriveTarget(ArticulationDriveAxis axis, float value) { }
        public void SetDriveStiffness(ArticulationDriveAxis axis, float value) { }
        public void SetDriveDamping(ArticulationDriveAxis axis, float value) { }
    }
}
