using System.Collections.Generic;
using Footwork.Core;
using UnityEngine;
using UnityEngine.Events;

namespace Footwork
{
    /// <summary>
    /// A regulation rim and board, built on Play. This object stands on the floor beneath the rim's
    /// centre, with its +Z pointing from the board into the court.
    /// </summary>
    [AddComponentMenu("Footwork/Footwork Hoop"), DisallowMultipleComponent]
    public sealed class FootworkHoop : MonoBehaviour
    {
        static readonly List<FootworkHoop> active = new List<FootworkHoop>();

        [Tooltip("Above this object. Brains learnt with 3.05.")]
        public float rimHeightM = (float)HoopPlan.RimHeightM;
        [Tooltip("Leave these empty when a mesh is shown instead. That mesh must have no collider.")]
        public Material rimMaterial, boardMaterial;
        [Tooltip("A Footwork Ball's centre has fallen through the rim. Gives the ball.")]
        public UnityEvent<FootworkBall> onBasket = new UnityEvent<FootworkBall>();

        HoopParts parts;
        (Vec3 Centre, float HeadingDegrees) placed;

        /// <summary>What a brain is told to aim at.</summary>
        public Vector3 RimCentre => transform.position + Vector3.up * rimHeightM;
        /// <summary>Level, from the board towards the rim.</summary>
        public Vector3 IntoCourt => (Rim.Rotation * Vec3.Forward).ToUnity();

        // The rim stays level, however the object leans.
        Frame Rim => new Frame(
            RimCentre.ToCore(), Quat.FromRotationVector(Vec3.Up * (transform.eulerAngles.y * Mathf.Deg2Rad)));

        internal static void Watch(FootworkBall ball, Vec3 before, Vec3 after)
        {
            // By index, since a listener may disable a hoop.
            for (int i = 0; i < active.Count; i++)
                if (HoopPlan.Regulation.WentThrough(active[i].RimCentre.ToCore(), before, after))
                    active[i].onBasket.Invoke(ball);
        }

        void OnEnable() => active.Add(this);

        // Not in OnEnable, so that a script can add this component and then fill in its fields.
        void FixedUpdate()
        {
            var now = (Centre: RimCentre.ToCore(), HeadingDegrees: transform.eulerAngles.y);
            if (parts != null && (now.Centre - placed.Centre).Length == 0 && now.HeadingDegrees == placed.HeadingDegrees)
                return;
            parts ??= new HoopParts(
                HoopPlan.Regulation, new World(gameObject.scene, null, gameObject.layer), rimMaterial, boardMaterial);
            parts.Place(Rim);
            placed = now;
        }

        void OnDisable()
        {
            active.Remove(this);
            parts?.Dispose();
            parts = null;
        }

        void OnDrawGizmos()
        {
            Frame rim = Rim;
            void Line(Vec3 from, Vec3 to) => Gizmos.DrawLine(
                (rim.Position + rim.Rotation * from).ToUnity(), (rim.Position + rim.Rotation * to).ToUnity());
            Gizmos.color = Color.red;
            ShapePlan[] bars = HoopPlan.Regulation.Bars;
            for (int i = 0; i < bars.Length; i++) Line(bars[i].Centre, bars[(i + 1) % bars.Length].Centre);
            ShapePlan board = HoopPlan.Regulation.Board;
            Vec3 Corner(int x, int y) => board.Centre + new Vec3(x * board.Size.X, y * board.Size.Y, board.Size.Z) / 2;
            for (int side = -1; side <= 1; side += 2)
            {
                Line(Corner(-1, side), Corner(1, side));
                Line(Corner(side, -1), Corner(side, 1));
            }
        }
    }
}
