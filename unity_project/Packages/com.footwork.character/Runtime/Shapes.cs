using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>Makes a ragdoll's colliders, and plain meshes that show them.</summary>
    static class Shapes
    {
        /// <param name="look">Null draws nothing.</param>
        public static Collider Add(ShapePlan shape, GameObject body, PhysicsMaterial surface, Material look)
        {
            var holder = new GameObject(shape.Kind.ToString()) { layer = body.layer };
            holder.transform.SetParent(body.transform, false);
            holder.transform.SetLocalPositionAndRotation(shape.Centre.ToUnity(), shape.Rotation.ToUnity());
            Collider collider = AddCollider(shape, holder);
            collider.sharedMaterial = surface;
            if (look == null) return collider;

            Vector3 size = shape.Size.ToUnity();
            if (shape.Kind == ShapeKind.Capsule)
            {
                // Unity's capsule mesh cannot be stretched without squashing its ends.
                float half = (size.y - size.x) / 2;
                Draw(PrimitiveType.Cylinder, holder.transform, Vector3.zero, new Vector3(size.x, half, size.z), look);
                Draw(PrimitiveType.Sphere, holder.transform, Vector3.up * half, Vector3.one * size.x, look);
                Draw(PrimitiveType.Sphere, holder.transform, Vector3.up * -half, Vector3.one * size.x, look);
            }
            else
            {
                PrimitiveType type = shape.Kind == ShapeKind.Box ? PrimitiveType.Cube : PrimitiveType.Sphere;
                Draw(type, holder.transform, Vector3.zero, size, look);
            }
            return collider;
        }

        /// <summary>A primitive with no collider.</summary>
        public static Transform Draw(
            PrimitiveType type, Transform parent, Vector3 position, Vector3 scale, Material look)
        {
            GameObject drawn = GameObject.CreatePrimitive(type);
            // Not DestroyImmediate, which Unity refuses when a collision callback starts a ragdoll.
            var collider = drawn.GetComponent<Collider>();
            collider.enabled = false;
            Object.Destroy(collider);
            drawn.GetComponent<Renderer>().sharedMaterial = look;
            drawn.transform.SetParent(parent, false);
            (drawn.transform.localPosition, drawn.transform.localScale) = (position, scale);
            return drawn.transform;
        }

        static Collider AddCollider(ShapePlan shape, GameObject holder)
        {
            switch (shape.Kind)
            {
                case ShapeKind.Box:
                    var box = holder.AddComponent<BoxCollider>();
                    box.size = shape.Size.ToUnity();
                    return box;
                case ShapeKind.Capsule:
                    var capsule = holder.AddComponent<CapsuleCollider>();
                    (capsule.direction, capsule.radius, capsule.height) = (1, (float)shape.Radius, (float)shape.Size.Y);
                    return capsule;
                default:
                    var sphere = holder.AddComponent<SphereCollider>();
                    sphere.radius = (float)shape.Radius;
                    return sphere;
            }
        }
    }
}
