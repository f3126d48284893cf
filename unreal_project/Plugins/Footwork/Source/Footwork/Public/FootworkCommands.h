// What the editor's menu asks of the runtime module.
#pragma once

#include "CoreMinimal.h"

class UWorld;

namespace Footwork
{
/** Spawns "Hero", "Course", "Throw", "Walker", "TrainingField" or "SelfTest" into a running world, in place of the last one. */
FOOTWORK_API void SpawnSample(UWorld& World, const FString& Name);

/** The slowest rate of physics steps that suits every brain in the project. */
FOOTWORK_API int32 PhysicsHzOfBrains();
} // namespace Footwork
