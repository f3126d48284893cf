using System.Collections.Generic;
using Footwork.Core;
using UnityEngine;

namespace Footwork
{
    /// <summary>The colliders of a rim and its board, under an object of their own that no scale reaches.</summary>
    sealed class HoopParts : IHoop
    {
        readonly GameObject holder;
        readonly List<Collider> colliders = new List<Collider>();

        /// <summary>A look that is null draws nothing.</summary>
        public HoopParts(HoopPlan plan, World world, Material rimLook, Material boardLook)
        {
            holder = world.Add("Rim and Board");
            foreach (ShapePlan bar in plan.Bars) Add(bar, plan.OnRim, rimLook);
            Add(plan.Board, plan.OnBoard, boardLook);
        }

        public void Place(Frame rim)
        {
            holder.transform.SetPositionAndRotation(rim.Position.ToUnity(), rim.Rotation.ToUnity());
            // A scene that is stepped by hand would go on with the old place.
            Physics.SyncTransforms();
        }

        public void Dispose()
        {
            foreach (Collider collider in colliders) BallContacts.Remove(collider);
            if (holder == null) return;
            holder.SetActive(false);
            Object.Destroy(holder);
        }

        void Add(ShapePlan shape, Meeting meeting, Material look)
        {
            Collider collider = Shapes.Add(shape, holder, null, look);
            BallContacts.AddHoopPart(collider, meeting);
            colliders.Add(collider);
        }
    }
}
