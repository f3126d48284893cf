// Vectors and quaternions in double precision. The formulas hold in either handedness.
#pragma once

#include <algorithm>
#include <cmath>

namespace Footwork
{
constexpr double HalfTurnRad = 3.14159265358979323846;
constexpr double DegreesPerRad = 180.0 / HalfTurnRad;

struct Vec
{
	double X = 0, Y = 0, Z = 0;
};

struct Quat
{
	double W = 1, X = 0, Y = 0, Z = 0;
};

struct Pose
{
	Vec Position;
	Quat Rotation;
};

inline Vec operator+(Vec A, Vec B) { return {A.X + B.X, A.Y + B.Y, A.Z + B.Z}; }
inline Vec operator-(Vec A, Vec B) { return {A.X - B.X, A.Y - B.Y, A.Z - B.Z}; }
inline Vec operator*(Vec A, double Factor) { return {A.X * Factor, A.Y * Factor, A.Z * Factor}; }
inline double Dot(Vec A, Vec B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z; }
inline double Length(Vec A) { return std::sqrt(Dot(A, A)); }
inline Vec Unit(Vec A) { return A * (1.0 / Length(A)); }

inline Vec Cross(Vec A, Vec B)
{
	return {A.Y * B.Z - A.Z * B.Y, A.Z * B.X - A.X * B.Z, A.X * B.Y - A.Y * B.X};
}

/** Turns by B, then by A. */
inline Quat operator*(Quat A, Quat B)
{
	const Vec U{A.X, A.Y, A.Z}, V{B.X, B.Y, B.Z};
	const Vec Axis = V * A.W + U * B.W + Cross(U, V);
	return {A.W * B.W - Dot(U, V), Axis.X, Axis.Y, Axis.Z};
}

inline Quat Inverse(Quat Q) { return {Q.W, -Q.X, -Q.Y, -Q.Z}; }
inline double Length(Quat Q) { return std::sqrt(Q.W * Q.W + Q.X * Q.X + Q.Y * Q.Y + Q.Z * Q.Z); }

inline Quat Unit(Quat Q)
{
	const double Size = Length(Q);
	return {Q.W / Size, Q.X / Size, Q.Y / Size, Q.Z / Size};
}

inline Vec Rotate(Quat Q, Vec V)
{
	const Vec Axis{Q.X, Q.Y, Q.Z};
	const Vec Twice = Cross(Axis, V) * 2.0;
	return V + Twice * Q.W + Cross(Axis, Twice);
}

inline Quat FromRotationVector(Vec Turn)
{
	const double Angle = Length(Turn);
	const Vec Axis = Turn * (Angle > 1e-9 ? std::sin(Angle / 2) / Angle : 0.5);
	return {std::cos(Angle / 2), Axis.X, Axis.Y, Axis.Z};
}

/** The shorter way round. */
inline Vec ToRotationVector(Quat Q)
{
	const Vec Axis = Vec{Q.X, Q.Y, Q.Z} * (Q.W < 0 ? -1.0 : 1.0);
	const double Sine = Length(Axis);
	return Axis * (Sine > 1e-9 ? 2 * std::atan2(Sine, std::abs(Q.W)) / Sine : 2.0);
}

/** The smallest rotation that takes one direction to another. */
inline Quat Aim(Vec From, Vec To)
{
	const Vec A = Unit(From), B = Unit(To);
	if (Dot(A, B) < -1 + 1e-12)
	{
		const Vec Side = Unit(Cross(A, std::abs(A.Z) < 0.9 ? Vec{0, 0, 1} : Vec{1, 0, 0}));
		return {0, Side.X, Side.Y, Side.Z};
	}
	const Vec Axis = Cross(A, B);
	return Unit(Quat{1 + Dot(A, B), Axis.X, Axis.Y, Axis.Z});
}

/** The twist of a rotation about Z, in radians. */
inline double Heading(Quat Q) { return 2 * std::atan2(Q.Z, Q.W); }

/** `LastRad` holds while a body is upside down, where a wobble would spin its heading round. */
inline double SteadyHeading(Quat Q, double LastRad) { return Rotate(Q, {0, 0, 1}).Z < 0 ? LastRad : Heading(Q); }
} // namespace Footwork
