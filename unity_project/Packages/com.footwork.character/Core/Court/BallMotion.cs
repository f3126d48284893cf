using System;

namespace Footwork.Core
{
    /// <summary>What the trainer's ball does and a Rigidbody does not. It follows env_bridge/embedded/ball.py.</summary>
    public static class BallMotion
    {
        // Slower than this, up or down, it is rolling rather than bouncing.
        const double SettlingMS = 0.3;
        const double TwirlRadS2 = 6, UntouchedMS = 1e-3, HairM = 1e-4;

        /// <summary>Corrects the physics step that took a ball from `before` to `now`. False if it needs none.</summary>
        public static bool Correct(FreeBallPlan plan, BodyState before, ref BodyState now, Vec3 gravity, double stepS)
        {
            if (now.OnGround && Math.Abs(now.Velocity.Y) < SettlingMS) return Roll(plan, ref now, stepS);
            // The engine moves it at the step's last velocity, which takes 5 cm off the height of a shot.
            Vec3 exact = before.Position + (before.Velocity + now.Velocity) * (stepS / 2);
            bool flew = (now.Velocity - before.Velocity - gravity * stepS).Length < UntouchedMS
                && (now.Position - exact).Length < gravity.Length * stepS * stepS;
            if (!flew) return false;
            if (plan.FeelsAir) now.Velocity = Air.Flown(plan, before.Velocity, before.SpinRadS, gravity, stepS);
            now.Position = before.Position + (before.Velocity + now.Velocity) * (stepS / 2);
            return true;
        }

        /// <summary>One that is placed in mid bounce must start clear of the ground.</summary>
        internal static BodyState ClearOfGround(FreeBallPlan plan, BodyState ball, double groundY)
        {
            if (Math.Abs(ball.Velocity.Y) > SettlingMS)
                ball.Position = ball.Position.AtHeight(Math.Max(ball.Position.Y, groundY + plan.RadiusM + HairM));
            return ball;
        }

        static bool Roll(FreeBallPlan plan, ref BodyState ball, double stepS)
        {
            double speedMS = Math.Max(ball.Velocity.AtHeight(0).Length, plan.RadiusM * ball.SpinRadS.AtHeight(0).Length);
            // Left alone, a ball at rest can fall asleep.
            if (speedMS + plan.RadiusM * Math.Abs(ball.SpinRadS.Y) < 1e-5) return false;
            if (plan.FeelsAir)
                ball.Velocity += Air.AccelerationMS2(plan, ball.Velocity, ball.SpinRadS).AtHeight(0) * stepS;
            double kept = 1 - Math.Min(plan.RollingMS2 * stepS / Math.Max(speedMS, 1e-9), 1);
            double twirl = ball.SpinRadS.Y - Math.Clamp(ball.SpinRadS.Y, -TwirlRadS2 * stepS, TwirlRadS2 * stepS);
            ball.Velocity = (ball.Velocity * kept).AtHeight(ball.Velocity.Y);
            ball.SpinRadS = (ball.SpinRadS * kept).AtHeight(twirl);
            return true;
        }
    }
}
