// Between the core's types and Unreal's. The axes are already Unreal's on both sides.
#pragma once

#include "CoreMinimal.h"
#include "FootworkCore/Geometry.h"

#include <string>

DECLARE_LOG_CATEGORY_EXTERN(LogFootwork, Log, All);

namespace Footwork
{
/** The width of each mesh in /Engine/BasicShapes. */
constexpr double BasicShapeSizeCm = 100;

inline FVector ToUnreal(Vec V) { return FVector(V.X, V.Y, V.Z); }
inline FQuat ToUnreal(Quat Q) { return FQuat(Q.X, Q.Y, Q.Z, Q.W); }
inline FTransform ToUnreal(const Pose& Frame) { return FTransform(ToUnreal(Frame.Rotation), ToUnreal(Frame.Position)); }
inline FString ToUnreal(const std::string& Text) { return FString(UTF8_TO_TCHAR(Text.c_str())); }

inline Vec ToCore(const FVector& V) { return {V.X, V.Y, V.Z}; }
inline Quat ToCore(const FQuat& Q) { return {Q.W, Q.X, Q.Y, Q.Z}; }
inline Pose ToCore(const FTransform& Frame) { return {ToCore(Frame.GetLocation()), ToCore(Frame.GetRotation())}; }
inline std::string ToCore(const FString& Text) { return std::string(TCHAR_TO_UTF8(*Text)); }

/** In the log and on the screen. */
void Tell(const FString& Text, bool bProblem);
} // namespace Footwork
