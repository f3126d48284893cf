namespace Footwork.Core
{
    /// <summary>How two things meet. It holds for the pair, whatever their own materials.</summary>
    public readonly struct Meeting
    {
        public readonly double Restitution, Friction;

        public Meeting(double restitution, double friction) => (Restitution, Friction) = (restitution, friction);
    }

    /// <summary>A ball that only gravity and contacts move. See docs/ball.md.</summary>
    public sealed class FreeBallPlan
    {
        public readonly double RadiusM, MassKg, InertiaShare, RollingMS2;
        public readonly Meeting OnFloor, OnCharacter;

        public FreeBallPlan(
            double radiusM, double massKg, double inertiaShare, double restitution, double friction, double grip,
            double rollingMS2)
        {
            (RadiusM, MassKg, InertiaShare, RollingMS2) = (radiusM, massKg, inertiaShare, rollingMS2);
            // A hand has to push the ball: it does not bounce off.
            (OnFloor, OnCharacter) = (new Meeting(restitution, friction), new Meeting(0, grip));
            if (!(radiusM > 0 && massKg > 0 && inertiaShare > 0))
                throw new FootworkException("A ball's radius, mass and inertia share must be above 0.");
            if (!(restitution >= 0 && restitution <= 1 && friction >= 0 && grip >= 0 && rollingMS2 >= 0))
                throw new FootworkException(
                    "A ball's restitution must be from 0 to 1, and its friction, grip and rolling 0 or more.");
        }

        /// <summary>About any axis through its centre.</summary>
        public double InertiaKgM2 => InertiaShare * MassKg * RadiusM * RadiusM;

        /// <param name="ball">The `free_ball` of a character.json or of a setup message.</param>
        internal static FreeBallPlan Read(Json ball) => new FreeBallPlan(
            ball["radius_m"].Number, ball["mass_kg"].Number, ball["inertia_share"].Number, ball["restitution"].Number,
            ball["friction"].Number, ball["grip"].Number, ball["rolling_m_s2"].Number);
    }
}
