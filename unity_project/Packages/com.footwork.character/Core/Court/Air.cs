using System;

namespace Footwork.Core
{
    /// <summary>Drag and the Magnus force on a ball. It follows env_bridge/embedded/air.py.</summary>
    static class Air
    {
        const double DensityKgM3 = 1.2, MostLift = 0.3, Tiny = 1e-12;
        const double CrisisMS = 12.19, CrisisWidthMS = 1.309, LeastSpinRatio = 0.05;

        public static Vec3 AccelerationMS2(FreeBallPlan ball, Vec3 velocity, Vec3 spin)
        {
            double speedMS = velocity.Length + Tiny, spinRadS = spin.Length + Tiny;
            double spinRatio = ball.RadiusM * spinRadS / speedMS;
            double drag = speedMS > CrisisMS && spinRatio > LeastSpinRatio
                ? 0.4127 * Math.Pow(spinRatio, 0.3056)
                : 0.155 + 0.346 / (1 + Math.Exp((speedMS - CrisisMS) / CrisisWidthMS));
            double liftS = ball.Lift * Math.Min(spinRatio, MostLift) / spinRadS;
            double perS = DensityKgM3 * Math.PI * ball.RadiusM * ball.RadiusM / (2 * ball.MassKg) * speedMS;
            return (Vec3.Cross(spin, velocity) * liftS - velocity * (ball.Drag * drag)) * perS;
        }

        /// <summary>The velocity after one step of the midpoint rule.</summary>
        public static Vec3 Flown(FreeBallPlan ball, Vec3 velocity, Vec3 spin, Vec3 gravity, double stepS)
        {
            Vec3 halfway = velocity + (gravity + AccelerationMS2(ball, velocity, spin)) * (stepS / 2);
            return velocity + (gravity + AccelerationMS2(ball, halfway, spin)) * stepS;
        }
    }
}
