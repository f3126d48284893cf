namespace Footwork.Core
{
    /// <summary>How two things meet. It holds for the pair, whatever their own materials.</summary>
    public readonly struct Meeting
    {
        public readonly double Restitution, Friction;

        public Meeting(double restitution, double friction) => (Restitution, Friction) = (restitution, friction);
    }

    /// <summary>A ball that only gravity, the air and contacts move. See docs/ball.md.</summary>
    public sealed class FreeBallPlan
    {
        public readonly double RadiusM, MassKg, InertiaShare, RollingMS2;
        /// <summary>Multiples of a football's published coefficients.</summary>
        public readonly double Drag, Lift;
        public readonly Meeting OnFloor, OnCharacter;

        public FreeBallPlan(
            double radiusM, double massKg, double inertiaShare, double restitution, double friction, double grip,
            double rollingMS2, double drag = 0, double lift = 0, double bodyRestitution = 0)
        {
            (RadiusM, MassKg, InertiaShare, RollingMS2) = (radiusM, massKg, inertiaShare, rollingMS2);
            (Drag, Lift) = (drag, lift);
            (OnFloor, OnCharacter) = (new Meeting(restitution, friction), new Meeting(bodyRestitution, grip));
            if (!(radiusM > 0 && massKg > 0 && inertiaShare > 0))
                throw new FootworkException("A ball's radius, mass and inertia share must be above 0.");
            if (!(restitution >= 0 && restitution <= 1 && friction >= 0 && grip >= 0 && rollingMS2 >= 0))
                throw new FootworkException(
                    "A ball's restitution must be from 0 to 1, and its friction, grip and rolling 0 or more.");
            if (!(bodyRestitution >= 0 && bodyRestitution <= 1 && drag >= 0 && lift >= 0))
                throw new FootworkException(
                    "A ball's body restitution must be from 0 to 1, and its drag and lift 0 or more.");
        }

        public bool FeelsAir => Drag > 0 || Lift > 0;

        /// <summary>About any axis through its centre.</summary>
        public double InertiaKgM2 => InertiaShare * MassKg * RadiusM * RadiusM;

        /// <param name="ball">The `free_ball` of a character.json or of a setup message.</param>
        internal static FreeBallPlan Read(Json ball) => new FreeBallPlan(
            ball["radius_m"].Number, ball["mass_kg"].Number, ball["inertia_share"].Number, ball["restitution"].Number,
            ball["friction"].Number, ball["grip"].Number, ball["rolling_m_s2"].Number,
            OrZero(ball, "drag"), OrZero(ball, "lift"), OrZero(ball, "body_restitution"));

        static double OrZero(Json ball, string key) => ball.Has(key) && !ball[key].IsNull ? ball[key].Number : 0;
    }
}
