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
} // namespace Footwork
