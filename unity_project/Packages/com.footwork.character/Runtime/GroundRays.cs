using System;
using Footwork.Core;
using Unity.Collections;
using UnityEngine;

namespace Footwork
{
    /// <summary>A heightmap's rays, as one batch on Unity's worker threads, in buffers that are kept.</summary>
    sealed class GroundRays : IGroundRays
    {
        // A ray goes through limbs and loose props on its way to the ground.
        const int MostHits = 8, RaysPerJob = 32;

        readonly World world;
        NativeArray<RaycastCommand> commands;
        NativeArray<RaycastHit> hits;

        public GroundRays(int count, World world)
        {
            this.world = world;
            commands = new NativeArray<RaycastCommand>(count, Allocator.Persistent);
            hits = new NativeArray<RaycastHit>(count * MostHits, Allocator.Persistent);
        }

        public void Cast(Vec3[] starts, double lengthM, double[] heights)
        {
            PhysicsScene scene = world.Scene.GetPhysicsScene();
            var query = new QueryParameters(world.GroundLayers, hitTriggers: QueryTriggerInteraction.Ignore);
            for (int ray = 0; ray < starts.Length; ray++)
                commands[ray] = new RaycastCommand(scene, starts[ray].ToUnity(), Vector3.down, query, (float)lengthM);
            RaycastCommand.ScheduleBatch(commands, hits, RaysPerJob, MostHits).Complete();
            for (int ray = 0; ray < starts.Length; ray++) heights[ray] = Height(ray);
        }

        public void Dispose()
        {
            commands.Dispose();
            hits.Dispose();
        }

        double Height(int ray)
        {
            double highest = double.NegativeInfinity;
            int count = 0;
            // Hits come in no order, and those after the first empty one are stale.
            for (; count < MostHits; count++)
            {
                RaycastHit hit = hits[ray * MostHits + count];
                Collider collider = hit.collider;
                if (collider == null) break;
                if (hit.distance > 0 && world.IsGround(collider)) highest = Math.Max(highest, hit.point.y);
            }
            bool mayHideGround = count == MostHits || (count > 0 && double.IsNegativeInfinity(highest));
            if (!mayHideGround) return highest;
            return world.GroundHeightBelow(commands[ray].from, commands[ray].distance) ?? double.NegativeInfinity;
        }
    }
}
