using System;
using System.Collections.Generic;

namespace Footwork.Core
{
    /// <summary>
    /// Every solver setting of the package. `--engine physx` scores brains at these values, so
    /// change both together. At Unity's defaults, PGS with 6 iterations, a walker falls.
    /// </summary>
    public static class SolverSettings
    {
        /// <summary>The project's Solver Type: 1 is Temporal Gauss-Seidel (TGS).</summary>
        public const int SolverType = 1;
        public const int PositionIterations = 32;
        public const int VelocityIterations = 1;
        public const float MaxSpinRadS = 100f;
        /// <summary>Slower impacts do not bounce. At Unity's 2, no drop under 20 cm does.</summary>
        public const float BounceThresholdMS = 0.2f;

        /// <summary>What is wrong with a project's gravity, or null.</summary>
        public static string GravityProblem(double wantedMS2, Vec3 gravity) =>
            (gravity + Vec3.Up * wantedMS2).Length < 0.02
                ? null
                : $"Gravity is {gravity}, but the character needs {Vec3.Up * -wantedMS2}.";

        /// <summary>What is wrong with a project's time step and gravity, a sentence each.</summary>
        public static List<string> Problems(RagdollPlan plan, double stepS, Vec3 gravity)
        {
            var problems = new List<string>();
            if (Math.Abs(stepS * plan.PhysicsHz - 1) > 0.01)
                problems.Add($"Fixed Timestep is {1 / stepS:0.#} Hz, but the character needs {plan.PhysicsHz} Hz.");
            if (GravityProblem(plan.GravityMS2, gravity) is string problem)
                problems.Add(problem);
            return problems;
        }
    }
}
