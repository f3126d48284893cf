// What the editor's menu asks of the runtime module.
#pragma once

#include "CoreMinimal.h"

class UWorld;

namespace Footwork
{
/** Spawns "Hero", "Course", "Throw", "Dribble", "Walker", "TrainingField" or "SelfTest" into a running world, in place of the last one. */
FOOTWORK_API void SpawnSample(UWorld& World, const FString& Name);

/** The slowest rate of physics steps that suits every brain in the project. */
FOOTWORK_API int32 PhysicsHzOfBrains();
/** Likewise for those of `Names` that are there. */
FOOTWORK_API int32 PhysicsHzOfBrains(const TArray<FString>& Names);
} // namespace Footwork
