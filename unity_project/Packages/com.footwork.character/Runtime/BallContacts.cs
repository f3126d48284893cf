using System.Collections.Concurrent;
using Footwork.Core;
using Unity.Collections;
using UnityEngine;

namespace Footwork
{
    /// <summary>
    /// Sets each contact of a ball as the trainer does. No pair of physics materials can: the ball must
    /// bounce off any floor and otherwise off a limb. Unity calls in from its physics threads.
    /// </summary>
    static class BallContacts
    {
        // By the collider's instance id. A collider that is in none of these is floor.
        static readonly ConcurrentDictionary<int, FreeBallPlan> balls = new ConcurrentDictionary<int, FreeBallPlan>();
        static readonly ConcurrentDictionary<int, Meeting> hoopParts = new ConcurrentDictionary<int, Meeting>();
        static readonly ConcurrentDictionary<int, bool> limbs = new ConcurrentDictionary<int, bool>();

        static BallContacts()
        {
            Physics.ContactModifyEvent += Modify;
            Physics.ContactModifyEventCCD += Modify;
        }

        public static void AddBall(Collider ball, FreeBallPlan plan) =>
            (balls[ball.GetInstanceID()], ball.hasModifiableContacts) = (plan, true);

        public static void AddHoopPart(Collider part, Meeting meeting) =>
            (hoopParts[part.GetInstanceID()], part.hasModifiableContacts) = (meeting, true);

        public static void AddLimb(Collider limb) => limbs[limb.GetInstanceID()] = true;

        public static bool IsHoopPart(Collider collider) => hoopParts.ContainsKey(collider.GetInstanceID());

        /// <summary>A destroyed collider still knows its id.</summary>
        public static void Remove(Collider collider)
        {
            int id = collider.GetInstanceID();
            _ = balls.TryRemove(id, out _) || hoopParts.TryRemove(id, out _) || limbs.TryRemove(id, out _);
        }

        static void Modify(PhysicsScene scene, NativeArray<ModifiableContactPair> pairs)
        {
            for (int i = 0; i < pairs.Length; i++)
            {
                ModifiableContactPair pair = pairs[i];
                Modify(pair, pair.colliderInstanceID, pair.otherColliderInstanceID);
                Modify(pair, pair.otherColliderInstanceID, pair.colliderInstanceID);
            }
        }

        static void Modify(ModifiableContactPair pair, int own, int other)
        {
            if (hoopParts.ContainsKey(own) && limbs.ContainsKey(other))
                for (int i = 0; i < pair.contactCount; i++) pair.IgnoreContact(i);
            if (!balls.TryGetValue(own, out FreeBallPlan ball)) return;
            if (!hoopParts.TryGetValue(other, out Meeting meeting))
                meeting = limbs.ContainsKey(other) ? ball.OnCharacter : ball.OnFloor;
            for (int i = 0; i < pair.contactCount; i++)
            {
                pair.SetBounciness(i, (float)meeting.Restitution);
                pair.SetStaticFriction(i, (float)meeting.Friction);
                pair.SetDynamicFriction(i, (float)meeting.Friction);
            }
        }
    }
}
