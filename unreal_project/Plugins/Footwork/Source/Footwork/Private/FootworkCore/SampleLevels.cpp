#include "FootworkCore/SampleLevels.h"

namespace Footwork
{
namespace
{
LevelPiece BoxPiece(Pose Frame, Vec SizeCm, double MassKg = 0) { return {{EShape::Box, Frame, 0, 0, SizeCm}, MassKg}; }

/** A level top with a ramp down from each end, along the X of `Turn`. */
void AddHill(std::vector<LevelPiece>& Level, Vec CentreCm, Quat Turn, double HeightCm)
{
	constexpr double SlopeRad = 10 / DegreesPerRad, TopCm = 300, WidthCm = 600, ThickCm = 100, BuriedCm = 50;
	Level.push_back(BoxPiece({CentreCm + Vec{0, 0, HeightCm / 2}, Turn}, {TopCm, WidthCm, HeightCm}));
	const double RampCm = HeightCm / std::sin(SlopeRad) + BuriedCm;
	for (const double End : {-1.0, 1.0})
	{
		const Quat Tilt = FromRotationVector({0, End * SlopeRad, 0});
		const Vec MiddleCm = Vec{End * TopCm / 2, 0, HeightCm} + Rotate(Tilt, {End * RampCm / 2, 0, -ThickCm / 2});
		Level.push_back(BoxPiece({CentreCm + Rotate(Turn, MiddleCm), Turn * Tilt}, {RampCm, WidthCm, ThickCm}));
	}
}

ShapePlan RodBetween(Vec FromCm, Vec ToCm, double RadiusCm)
{
	return {EShape::Capsule, {(FromCm + ToCm) * 0.5, Aim({0, 0, 1}, ToCm - FromCm)}, RadiusCm, Length(ToCm - FromCm), {}};
}

Vec OnCircle(double RadiusCm, double Turns, double HeightCm) { return {RadiusCm * std::cos(2 * HalfTurnRad * Turns), RadiusCm * std::sin(2 * HalfTurnRad * Turns), HeightCm}; }
} // namespace

std::vector<LevelPiece> HeroLevel()
{
	std::vector<LevelPiece> Level;
	AddHill(Level, {1000, 0, 0}, {}, 100);
	AddHill(Level, {-200, -1100, 0}, FromRotationVector({0, 0, HalfTurnRad / 2}), 70);
	for (const Vec AtCm : {Vec{150, 350, 15}, {150, 385, 15}, {150, 368, 45}, {-100, 500, 15}, {-350, 150, 15}, {1000, 220, 115}})
	{
		Level.push_back(BoxPiece({AtCm, {}}, {30, 30, 30}, 3));
	}
	for (const Vec AtCm : {Vec{0, 250, 12}, {-250, -150, 12}, {200, -200, 12}, {1000, -200, 112}})
	{
		Level.push_back({{EShape::Sphere, {AtCm, {}}, 12, 0, {}}, 0.6});
	}
	return Level;
}

std::vector<LevelPiece> CourseLevel()
{
	struct Stretch
	{
		double FromCm, ToCm, TopCm;
	};
	std::vector<LevelPiece> Level;
	// The lower of two neighbours reaches under the higher, so that no seam can catch a foot.
	for (const Stretch Each : {Stretch{-300, 500, 0}, {540, 1625, 0}, {1050, 1070, 16}, {1600, 2100, 15}, {2075, 3000, 0}})
	{
		const Vec SizeCm{Each.ToCm - Each.FromCm, 800, CourseFloorDepthCm + Each.TopCm};
		Level.push_back(BoxPiece({{Each.FromCm + SizeCm.X / 2, 0, Each.TopCm - SizeCm.Z / 2}, {}}, SizeCm));
	}
	return Level;
}

std::vector<HoopPart> HoopLooks()
{
	constexpr double Sides = 24, Cords = 8, PoleBehindCm = 190, PoleCm = 14, PoleAboveCm = 40, CordCm = 0.4;
	const HoopPlan Hoop;
	const double RingCm = Hoop.RingRadiusCm, FaceCm = Hoop.BoardCentreCm.X + Hoop.BoardSizeCm.X / 2, BackCm = FaceCm - Hoop.BoardSizeCm.X;
	const auto Box = [](Vec CentreCm, Vec SizeCm) { return BoxPiece({CentreCm, {}}, SizeCm).Shape; };
	const Vec Red{0.67, 0.05, 0.01};
	HoopPart Rim{"Rim", Red, {}}, Net{"Net", {0.39, 0.42, 0.5}, {}};
	for (double Side = 0; Side < Sides; ++Side) Rim.Shapes.push_back(RodBetween(OnCircle(RingCm, Side / Sides, 0), OnCircle(RingCm, (Side + 1) / Sides, 0), Hoop.BarRadiusCm));
	for (double Cord = 0; Cord < Cords; ++Cord)
	{
		for (const double Way : {-0.5, 0.5})
		{
			const Vec KnotCm = OnCircle(16, (Cord + Way) / Cords, -20);
			Net.Shapes.push_back(RodBetween(OnCircle(RingCm - Hoop.BarRadiusCm, Cord / Cords, 0), KnotCm, CordCm));
			Net.Shapes.push_back(RodBetween(KnotCm, OnCircle(13.5, (Cord + 2 * Way) / Cords, -40), CordCm));
		}
	}
	const HoopPart Board{"Board", {0.87, 0.9, 0.96}, {Box(Hoop.BoardCentreCm, Hoop.BoardSizeCm)}};
	const HoopPart Marks{"Marks", Red, {Box({(FaceCm - RingCm) / 2, 0, -2.5}, {-FaceCm - RingCm, 10, 5}), // the bracket
		Box({FaceCm, -27, 22.5}, {1, 5, 45}), Box({FaceCm, 27, 22.5}, {1, 5, 45}), Box({FaceCm, 0, 2.5}, {1, 49, 5}), Box({FaceCm, 0, 42.5}, {1, 49, 5})}};
	const HoopPart Stand{"Stand", {0.06, 0.08, 0.12}, {Box({-PoleBehindCm, 0, (PoleAboveCm - RimHeightCm) / 2}, {PoleCm, PoleCm, PoleAboveCm + RimHeightCm}),
		Box({(BackCm - PoleBehindCm) / 2, 0, 30}, {BackCm + PoleBehindCm, 10, 10})}};
	return {Rim, Net, Board, Marks, Stand};
}
} // namespace Footwork
