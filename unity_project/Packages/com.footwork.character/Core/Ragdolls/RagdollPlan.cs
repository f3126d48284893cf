using System;
using System.Collections.Generic;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>A character description, worked out into what Unity's articulation takes.</summary>
    public sealed class RagdollPlan
    {
        const int FormatVersion = 1, MostLinks = 64;

        public readonly string Name;
        /// <summary>It was rigged from a model, and rests in that model's bind pose.</summary>
        public readonly bool HasModel;
        public readonly int ControlHz, PhysicsHz;
        public readonly double GravityMS2, GroundFriction, StandingRootHeightM;
        /// <summary>Parents first; the root is the first.</summary>
        public readonly LinkPlan[] Links;
        public readonly int[] Feet;
        /// <summary>The left one first. It may have none.</summary>
        public readonly int[] Hands;
        public readonly int DofCount;
        readonly HashSet<(int, int)> colliding = new HashSet<(int, int)>();

        /// <param name="ragdoll">A brain's character.json, or the `ragdoll` of a setup message.</param>
        public RagdollPlan(Json ragdoll)
        {
            Json character = ragdoll["character"];
            RequireVersion(character["format_version"], FormatVersion);
            (Name, HasModel) = (character["name"].Text, character.Has("model"));
            (ControlHz, PhysicsHz) = (ragdoll["control_hz"].Int, ragdoll["physics_hz"].Int);
            if (ControlHz < 1 || PhysicsHz < ControlHz || PhysicsHz % ControlHz != 0)
                throw ragdoll["physics_hz"].Wrong("must be a multiple of control_hz");
            GravityMS2 = ragdoll["gravity_m_s2"].Number;
            GroundFriction = ragdoll["ground_friction"].Number;
            StandingRootHeightM = ragdoll["standing_root_height_m"].Number;

            IReadOnlyList<Json> bodies = character["bodies"].Items, inertias = ragdoll["inertias"].Items;
            if (bodies.Count < 1 || bodies.Count > MostLinks)
                throw character["bodies"].Wrong(
                    $"has {bodies.Count} bodies, but Unity's articulations take 1 to {MostLinks}");
            if (inertias.Count != bodies.Count) throw ragdoll["inertias"].Wrong("must have an entry for each body");
            Links = new LinkPlan[bodies.Count];
            for (int i = 0; i < Links.Length; i++)
            {
                Links[i] = new LinkPlan(bodies[i], inertias[i], i == 0 ? -1 : IndexOf(bodies[i]["parent"]), DofCount);
                DofCount += Links[i].DofCount;
            }
            Feet = character["feet"].Items.Select(IndexOf).ToArray();
            Hands = character.Has("hands") ? character["hands"].Items.Select(IndexOf).ToArray() : new int[0];
            foreach (double[] pair in ragdoll["colliding_pairs"].Items.Select(pair => pair.Numbers(2)))
                colliding.Add(((int)pair.Min(), (int)pair.Max()));
        }

        public bool Collide(int first, int second) =>
            colliding.Contains((Math.Min(first, second), Math.Max(first, second)));

        public int IndexOf(string bodyName)
        {
            int index = Array.FindIndex(Links, link => link.Name == bodyName);
            if (index >= 0) return index;
            string names = string.Join(", ", Links.Select(link => link.Name));
            throw new FootworkException($"'{Name}' has no body named '{bodyName}'. It has: {names}.");
        }

        /// <summary>The trainer's joint angles or speeds [D] as the articulation's, times `scale`.</summary>
        public void ToReduced(ReadOnlySpan<double> trainers, double[] reduced, double scale = 1)
        {
            foreach (LinkPlan link in Links)
            {
                if (link.DofCount == 1) reduced[link.FirstDof] = trainers[link.FirstDof] * scale;
                if (link.DofCount == 3)
                    link.SetCoordinates(reduced, Axes.ReadSpin(trainers.Slice(link.FirstDof)) * scale);
            }
        }

        internal int IndexOf(Json name)
        {
            int index = Array.FindIndex(Links, link => link?.Name == name.Text);
            return index >= 0 ? index : throw name.Wrong($"is '{name.Text}', but no such body is listed before it");
        }

        internal static void RequireVersion(Json version, int newest)
        {
            if (version.Int < 1 || version.Int > newest)
                throw version.Wrong(
                    $"is {version.Int}, but this package reads up to {newest}. " +
                    "Update it with 'footwork export RUN --unity DIR'");
        }
    }
}
