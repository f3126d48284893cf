using System;

namespace Footwork.Core
{
    /// <summary>
    /// Picks the physics steps at which the brain decides. It counts simulated time, so the frame
    /// rate plays no part, and a physics rate that is no multiple still gives the right mean rate.
    /// </summary>
    public sealed class ControlClock
    {
        readonly double periodS;
        double dueInS;

        public ControlClock(int controlHz) => periodS = 1.0 / controlHz;

        public void Restart() => dueInS = 0;

        /// <summary>Whether to decide before this physics step.</summary>
        public bool Tick(double stepS)
        {
            // A float's 1/60 is a little off; left so, the error would add up to a skipped beat.
            double steps = Math.Round(periodS / stepS);
            if (Math.Abs(steps * stepS / periodS - 1) < 1e-3) stepS = periodS / steps;
            bool due = dueInS < stepS / 2;
            dueInS = Math.Max(dueInS + (due ? periodS : 0) - stepS, -periodS);
            return due;
        }
    }
}
