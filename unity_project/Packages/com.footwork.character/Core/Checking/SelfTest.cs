using System;
using System.Collections.Generic;
using System.Linq;

namespace Footwork.Core
{
    /// <summary>Sets an engine against what the trainer's own physics recorded, and names what is off.</summary>
    public static class SelfTest
    {
        const double WalkS = 20, GoalDistanceM = 4;
        // Away from the origin and above it, where a mistake about either would show.
        static readonly Vec3 Ground = new Vec3(30, 5, -20);

        public readonly struct Finding
        {
            public readonly string Name, Detail;
            public readonly bool Passed;

            internal Finding(string name, bool passed, string detail) =>
                (Name, Passed, Detail) = (name, passed, detail);

            public override string ToString() => $"{(Passed ? "ok" : "OFF")}  {Name}: {Detail}";
        }

        /// <summary>Repeats each trial of self-test.json on its small probe ragdoll.</summary>
        public static List<Finding> Trials(string recordedText, Func<Vec3, IPrivateWorld> makeWorld)
        {
            Json recorded = Json.Parse(recordedText, "self-test.json");
            RagdollPlan.RequireVersion(recorded["format_version"], 1);
            var plan = new RagdollPlan(recorded["ragdoll"]);
            return recorded["trials"].Items.Select(trial => Repeat(plan, trial, makeWorld)).ToList();
        }

        /// <summary>Runs a brain for 20 s. One that walks to a position is sent from goal to goal.</summary>
        public static Finding Walk(BrainCard card, INetwork network, Func<Vec3, IPrivateWorld> makeWorld)
        {
            using IPrivateWorld world = makeWorld(Ground);
            using var character = new Character(card, network, world);
            world.SetGroundFriction(card.Plan.GroundFriction);
            character.Enter(card.Start(Ground, headingRad: 1));
            int reached = 0, footsteps = 0;
            string fallen = null;
            string goal = card.Aims ? null : card.Goals.FirstOrDefault(each => each.Kind == GoalKind.Position)?.Name;
            if (card.Goals.Any(each => each.Kind == GoalKind.Direction))
                character.Goals.SetDirection(null, Vec3.Forward);
            void NextGoal() => character.Goals.Set(
                goal, Ground + Quat.FromRotationVector(Vec3.Up * reached * Math.PI / 2) * Vec3.Forward * GoalDistanceM);
            if (goal != null) NextGoal();
            character.Events.Fell += body => fallen = body;
            character.Events.KnockedDown += () => fallen = card.Plan.Links[0].Name;
            character.Events.Footstep += (foot, position) => footsteps++;
            character.Events.GoalReached += name => { reached++; NextGoal(); };

            double stepS = 1.0 / card.Plan.PhysicsHz;
            for (int step = 0; step < WalkS * card.Plan.PhysicsHz; step++)
            {
                try { character.BeforePhysicsStep(stepS); }
                catch (FootworkException error) { return new Finding("walk", false, error.Message); }
                if (fallen != null)
                    return new Finding("walk", false,
                        $"'{fallen}' hit the ground after {step * stepS:0.0} s. If all else passed, " +
                        "suspect the solver: run Footwork > Check Physics Settings.");
                world.Step(stepS);
            }
            bool arrived = goal == null || reached > 0;
            return new Finding("walk", arrived,
                $"{WalkS} s without a fall, {footsteps} footsteps, {reached} goals reached." +
                (arrived ? "" : " If all else passed, suspect friction."));
        }

        static Finding Repeat(RagdollPlan plan, Json trial, Func<Vec3, IPrivateWorld> makeWorld)
        {
            using IPrivateWorld world = makeWorld(Ground);
            using var ragdoll = new Ragdoll(plan, world, Placement.Read(plan, trial["start"], Ground, 0));
            ragdoll.ScaleDrives(trial["gain_scale"].Number, trial["gain_scale"].Number);
            ragdoll.SetTargets(trial["targets"].Numbers(plan.DofCount));
            for (int step = 0; step < trial["steps"].Int; step++)
            {
                ragdoll.BeginStep();
                world.Step(1.0 / plan.PhysicsHz);
            }
            BodyState[] measured = ragdoll.Read();
            BodyState[] expected =
                trial["bodies"].Items.Select(body => BodyState.Read(body.Numbers(BodyState.Size), Ground)).ToArray();
            string field = trial["field"].Text;
            Vec3 Value(BodyState body) => field switch
            {
                "position" => body.Position - Ground,
                "rotation" => body.Rotation.RotationVector,
                "linear_velocity" => body.Velocity,
                _ => body.SpinRadS,
            };
            double Error(int i) => (Value(measured[i]) - Value(expected[i])).Length;
            int worst = Enumerable.Range(0, measured.Length)
                .OrderBy(i => double.IsNaN(Error(i)) ? double.MaxValue : Error(i)).Last();
            Vec3 got = Value(measured[worst]), wanted = Value(expected[worst]);
            string name = trial["name"].Text;
            string detail = $"the {field} of '{plan.Links[worst].Name}' is {got}; recorded {wanted}.";
            return Error(worst) <= trial["tolerance"].Number
                ? new Finding(name, true, detail)
                : new Finding(name, false,
                    $"{detail} That is {got.Length / wanted.Length:0.##} times the size. {trial["advice"].Text}");
        }
    }
}
