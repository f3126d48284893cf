#include "Engine/DirectionalLight.h"
#include "Engine/Engine.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "FootworkCommands.h"
#include "FootworkCourseSample.h"
#include "FootworkDribbleSample.h"
#include "FootworkGlue.h"
#include "FootworkHeroSample.h"
#include "FootworkSelfTest.h"
#include "FootworkThrowSample.h"
#include "FootworkTrainingField.h"
#include "FootworkWalkerSample.h"
#include "HAL/IConsoleManager.h"
#include "Modules/ModuleManager.h"

DEFINE_LOG_CATEGORY(LogFootwork);
IMPLEMENT_MODULE(FDefaultModuleImpl, Footwork);

static FAutoConsoleCommandWithWorldAndArgs GFootworkPlayCommand(TEXT("Footwork.Play"), TEXT("Spawns a sample: Hero (the default), Course, Throw, Dribble, Walker, TrainingField or SelfTest."),
	FConsoleCommandWithWorldAndArgsDelegate::CreateLambda([](const TArray<FString>& Arguments, UWorld* World)
	{
		if (World) Footwork::SpawnSample(*World, Arguments.Num() > 0 ? Arguments[0] : FString(TEXT("Hero")));
	}));

void Footwork::Tell(const FString& Text, bool bProblem)
{
	if (bProblem)
	{
		UE_LOG(LogFootwork, Error, TEXT("%s"), *Text);
	}
	else
	{
		UE_LOG(LogFootwork, Display, TEXT("%s"), *Text);
	}
	if (GEngine) GEngine->AddOnScreenDebugMessage(INDEX_NONE, 30.0f, bProblem ? FColor::Red : FColor::Green, TEXT("Footwork: ") + Text);
}

void Footwork::SpawnSample(UWorld& World, const FString& Name)
{
	UClass* Class = Name == TEXT("Hero") ? AFootworkHeroSample::StaticClass()
		: Name == TEXT("Course") ? AFootworkCourseSample::StaticClass()
		: Name == TEXT("Throw") ? AFootworkThrowSample::StaticClass()
		: Name == TEXT("Dribble") ? AFootworkDribbleSample::StaticClass()
		: Name == TEXT("Walker") ? AFootworkWalkerSample::StaticClass()
		: Name == TEXT("TrainingField") ? AFootworkTrainingField::StaticClass()
		: Name == TEXT("SelfTest") ? AFootworkSelfTest::StaticClass() : nullptr;
	if (!Class || !World.IsGameWorld())
	{
		Tell(TEXT("Press Play, then enter Footwork.Play and one of Hero, Course, Throw, Dribble, Walker, TrainingField and SelfTest."), true);
		return;
	}
	for (TActorIterator<AFootworkScene> Earlier(&World); Earlier; ++Earlier) Earlier->Destroy();
	const FVector AboveTheLevel(0, 0, 20000);
	if (!TActorIterator<ADirectionalLight>(&World)) World.SpawnActor<ADirectionalLight>(ADirectionalLight::StaticClass(), AboveTheLevel, FRotator(0, 30, 0));
	World.SpawnActor<AFootworkScene>(Class, AboveTheLevel, FRotator(0, 0, 0));
}
