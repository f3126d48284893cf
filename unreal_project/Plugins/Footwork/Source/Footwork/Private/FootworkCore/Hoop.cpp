#include "FootworkCore/Hoop.h"

#include "FootworkCore/JsonFields.h"

namespace Footwork
{
namespace
{
constexpr int SweepParts = 12;     // a step's path is tried so often: 2 cm apart at 15 m/s and 60 Hz
constexpr int MostHoopBounces = 2; // in one step; a ball that needs more is rolling or at rest
constexpr int HoopLifts = 3;       // out of the rim may be into the board

struct HoopContact
{
	double GapCm;
	Vec Normal; // in the world
	double Restitution;
};

Vec InHoopFrame(const HoopPlan& Hoop, Vec PointCm) { return Rotate(Inverse(Hoop.Frame.Rotation), PointCm - Hoop.Frame.Position); }

HoopContact NearestPart(const HoopPlan& Hoop, const Ballistics& Flight, Vec CentreCm)
{
	const Vec Own = InHoopFrame(Hoop, CentreCm), FromBoard = Own - Hoop.BoardCentreCm, Half = Hoop.BoardSizeCm * 0.5;
	const double OffAxisCm = std::hypot(Own.X, Own.Y);
	const Vec OffRim = Own - (OffAxisCm > 0 ? Vec{Own.X, Own.Y, 0} * (1 / OffAxisCm) : Vec{1, 0, 0}) * Hoop.RingRadiusCm;
	const Vec OffBoard = FromBoard - Vec{std::clamp(FromBoard.X, -Half.X, Half.X), std::clamp(FromBoard.Y, -Half.Y, Half.Y), std::clamp(FromBoard.Z, -Half.Z, Half.Z)};
	const double RimCm = Length(OffRim) - Hoop.BarRadiusCm, BoardCm = Length(OffBoard);
	const Vec Away = BoardCm < RimCm ? OffBoard : OffRim;
	// A centre that was put inside the board leaves by its face.
	const Vec Normal = Rotate(Hoop.Frame.Rotation, Length(Away) > 0 ? Unit(Away) : Vec{1, 0, 0});
	return {std::min(RimCm, BoardCm) - Flight.RadiusCm(), Normal, BoardCm < RimCm ? Hoop.BoardRestitution : Hoop.RimRestitution};
}

std::optional<double> SecondsToHoop(const HoopPlan& Hoop, const Ballistics& Flight, const EngineBody& State, double WithinS)
{
	double OutCm = std::max(NearestPart(Hoop, Flight, State.PositionCm).GapCm, 0.0);
	if (OutCm > (Length(State.CentreVelocityCmS) + std::abs(Flight.GravityCmS2) * WithinS) * WithinS) return std::nullopt;
	for (int Part = 0; Part < SweepParts; ++Part)
	{
		const double GapCm = NearestPart(Hoop, Flight, Flight.After(State, WithinS * (Part + 1) / SweepParts).PositionCm).GapCm;
		if (GapCm < 0) return WithinS * (Part + OutCm / (OutCm - GapCm)) / SweepParts;
		OutCm = GapCm;
	}
	return std::nullopt;
}

EngineBody LiftedOut(const HoopPlan& Hoop, const Ballistics& Flight, EngineBody State)
{
	// For each kilogram.
	const auto Energy = [&Flight](const EngineBody& Body)
	{
		const double Spinning = Flight.Ball.InertiaShare * std::pow(Flight.RadiusCm() * Length(Body.SpinRadS), 2);
		return (Dot(Body.CentreVelocityCmS, Body.CentreVelocityCmS) + Spinning) / 2 + Flight.GravityCmS2 * Body.PositionCm.Z;
	};
	const double Most = Energy(State);
	for (int Lift = 0; Lift < HoopLifts; ++Lift)
	{
		const HoopContact Contact = NearestPart(Hoop, Flight, State.PositionCm);
		if (Contact.GapCm >= 0) break;
		State = Flight.Bounced(State, Contact.Normal, 0, Hoop.Friction);
		State.PositionCm = State.PositionCm - Contact.Normal * Contact.GapCm;
	}
	// Its speed pays for any height that the lifts gave it for nothing.
	const double Kept = 1 - 2 * std::max(Energy(State) - Most, 0.0) / std::max(Dot(State.CentreVelocityCmS, State.CentreVelocityCmS), 1e-8);
	State.CentreVelocityCmS = State.CentreVelocityCmS * std::sqrt(std::max(Kept, 0.0));
	return State;
}
} // namespace

bool ReadHoop(const JsonValue& Source, HoopPlan& Out, std::string& Problem)
{
	JsonFields Read;
	const Vec SizeM = Read.Vector(Source, "board_size_m");
	Read.Require(std::min({SizeM.X, SizeM.Y, SizeM.Z}) > 0, "'board_size_m' must be above 0");
	Out = {{ToEngine(Read.Vector(Source, "position_m")), {}}, Read.Positive(Source, "ring_radius_m") * CmPerM, Read.Positive(Source, "bar_radius_m") * CmPerM,
		ToEngine(Read.Vector(Source, "board_centre_m")), SizeM * CmPerM,
		Read.Within(Source, "rim_restitution", 0, 1), Read.Within(Source, "board_restitution", 0, 1), Read.Within(Source, "friction", 0, 10)};
	return Read.Finish(Problem);
}

std::optional<EngineBody> OffTheHoop(const HoopPlan& Hoop, const Ballistics& Flight, const EngineBody& Start, double Seconds)
{
	std::optional<double> MeetingS = SecondsToHoop(Hoop, Flight, Start, Seconds);
	if (!MeetingS) return std::nullopt;
	EngineBody State = Start;
	for (int Bounces = 0; MeetingS; ++Bounces)
	{
		State = Flight.After(State, *MeetingS);
		Seconds -= *MeetingS;
		const HoopContact Contact = NearestPart(Hoop, Flight, State.PositionCm);
		State = Flight.Bounced(State, Contact.Normal, Contact.Restitution, Hoop.Friction);
		if (Bounces == MostHoopBounces) return LiftedOut(Hoop, Flight, Flight.After(State, Seconds));
		MeetingS = SecondsToHoop(Hoop, Flight, State, Seconds);
	}
	return Flight.After(State, Seconds);
}

bool WentThrough(const HoopPlan& Hoop, Vec FromCm, Vec ToCm)
{
	const Vec From = InHoopFrame(Hoop, FromCm), To = InHoopFrame(Hoop, ToCm);
	if (!(From.Z > 0 && To.Z <= 0)) return false;
	return Length(From + (To - From) * (From.Z / (From.Z - To.Z))) < Hoop.RingRadiusCm - Hoop.BarRadiusCm;
}
} // namespace Footwork
