#include "FootworkCore/Ground.h"

namespace Footwork
{
std::vector<Vec> SampleHeightmap(const HeightmapSpec& Rays, const EngineBody& Root, Vec Facing, IGround& Ground)
{
	if (Length(Facing) <= 0.5)
	{
		const Vec Own = Rotate(Mirror(Root.Rotation), {1, 0, 0});
		const double YawRad = std::atan2(Own.Y, Own.X);
		Facing = {std::cos(YawRad), std::sin(YawRad), 0};
	}
	const Vec Left{-Facing.Y, Facing.X, 0};
	const double LengthCm = (Rays.AboveM + Rays.BelowM) * CmPerM;
	std::vector<Vec> PointsCm;
	for (const double AlongM : Rays.AlongM)
	{
		for (const double LeftM : Rays.LeftM)
		{
			const Vec FromCm = Root.PositionCm + ToEngine(Facing * AlongM + Left * LeftM + Vec{0, 0, Rays.AboveM});
			PointsCm.push_back({FromCm.X, FromCm.Y, Ground.CastDown(FromCm, LengthCm).value_or(FromCm.Z - LengthCm)});
		}
	}
	return PointsCm;
}
} // namespace Footwork
