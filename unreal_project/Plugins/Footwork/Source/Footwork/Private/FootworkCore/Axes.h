// Between the trainer's frame (metres, Y left) and Unreal's (centimetres, Y right).
#pragma once

#include "FootworkCore/Geometry.h"

namespace Footwork
{
constexpr double CmPerM = 100.0;
/** For torques, gains and moments of inertia. */
constexpr double SquareCmPerSquareM = CmPerM * CmPerM;

/** In the trainer's frame. All four are of the body frame's origin, in the world's axes. */
struct BodyState
{
	Vec Position;
	Quat Rotation;
	Vec Velocity;
	Vec Spin;
};
constexpr size_t BodyStateSize = 13;

/** As Chaos holds a body: in Unreal's world, with the velocity of the centre of mass. */
struct EngineBody
{
	Vec PositionCm;
	Quat Rotation;
	Vec CentreVelocityCmS;
	Vec SpinRadS;
};

/** For positions, velocities and forces. */
inline Vec ToEngine(Vec V) { return Vec{V.X, -V.Y, V.Z} * CmPerM; }
inline Vec FromEngine(Vec V) { return Vec{V.X, -V.Y, V.Z} * (1 / CmPerM); }

/** For spins, hinge axes and rotations. Each is its own inverse. */
inline Vec MirrorAxis(Vec V) { return {-V.X, V.Y, -V.Z}; }
inline Quat Mirror(Quat Q) { return {Q.W, -Q.X, Q.Y, -Q.Z}; }

/** `CentreM` is the body's centre of mass, and `OriginCm` the trainer's origin in the world. */
inline EngineBody ToEngine(const BodyState& Body, Vec CentreM, Vec OriginCm)
{
	const Vec CentreVelocity = Body.Velocity + Cross(Body.Spin, Rotate(Body.Rotation, CentreM));
	return {OriginCm + ToEngine(Body.Position), Mirror(Body.Rotation), ToEngine(CentreVelocity), MirrorAxis(Body.Spin)};
}

inline BodyState FromEngine(const EngineBody& Body, Vec CentreM, Vec OriginCm)
{
	const Quat Rotation = Mirror(Body.Rotation);
	const Vec Spin = MirrorAxis(Body.SpinRadS);
	const Vec Velocity = FromEngine(Body.CentreVelocityCmS) - Cross(Spin, Rotate(Rotation, CentreM));
	return {FromEngine(Body.PositionCm - OriginCm), Rotation, Velocity, Spin};
}

/** Writes `BodyStateSize` floats. */
inline void Pack(const BodyState& Body, float* Out)
{
	const Vec P = Body.Position, V = Body.Velocity, S = Body.Spin;
	const Quat Q = Body.Rotation;
	for (const double Value : {P.X, P.Y, P.Z, Q.W, Q.X, Q.Y, Q.Z, V.X, V.Y, V.Z, S.X, S.Y, S.Z})
	{
		*Out++ = static_cast<float>(Value);
	}
}

/** Reads `BodyStateSize` numbers. */
inline BodyState Unpack(const double* N)
{
	return {{N[0], N[1], N[2]}, Unit(Quat{N[3], N[4], N[5], N[6]}), {N[7], N[8], N[9]}, {N[10], N[11], N[12]}};
}
} // namespace Footwork
