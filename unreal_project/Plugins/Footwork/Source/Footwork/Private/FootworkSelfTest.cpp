#include "FootworkSelfTest.h"

#include "FootworkBrain.h"
#include "FootworkCore/SelfTest.h"
#include "FootworkGlue.h"
#include "FootworkStage.h"
#include "Interfaces/IPluginManager.h"
#include "Misc/FileHelper.h"

struct FFootworkExam
{
	FFootworkExam(AFootworkScene& Scene, const TSharedPtr<FFootworkBrain>& InBrain, const std::string& Recording)
		: Brain(InBrain), Stage(Scene), Test(Recording, Stage, Brain->Card, *Brain)
	{
	}

	TSharedPtr<FFootworkBrain> Brain;
	FFootworkStage Stage;
	Footwork::SelfTest Test;
	float SecondsStalled = 0;
	bool bRunning = true;
};

void AFootworkSelfTest::BeginPlay()
{
	Super::BeginPlay();
	FString Recording;
	FFileHelper::LoadFileToString(Recording, *(IPluginManager::Get().FindPlugin(TEXT("Footwork"))->GetBaseDir() / TEXT("Resources/SelfTest.json")));
	const TSharedPtr<FFootworkBrain> Brain = FFootworkBrain::Load(BrainName, nullptr);
	if (Brain.IsValid()) Exam = MakeShared<FFootworkExam>(*this, Brain, Footwork::ToCore(Recording));
}

void AFootworkSelfTest::EndPlay(const EEndPlayReason::Type Reason)
{
	Exam.Reset();
	Super::EndPlay(Reason);
}

void AFootworkSelfTest::AsyncPhysicsTickActor(float DeltaTime, float SimTime)
{
	Super::AsyncPhysicsTickActor(DeltaTime, SimTime);
	if (!Exam.IsValid()) return;
	if (Exam->Stage.Find(0)) Exam->SecondsStalled = 0;
	Exam->bRunning = Exam->Test.Step(DeltaTime);
}

void AFootworkSelfTest::Tick(float DeltaTime)
{
	constexpr float LongestStallS = 5;
	Super::Tick(DeltaTime);
	if (!Exam.IsValid()) return;
	Exam->Stage.Tick(DeltaTime);
	for (const std::string& Line : std::exchange(Exam->Test.Report, {})) Footwork::Tell(Footwork::ToUnreal(Line), Line.rfind("OFF", 0) == 0);
	Exam->SecondsStalled += DeltaTime;
	if (Exam->SecondsStalled > LongestStallS) Footwork::Tell(TEXT("OFF solver: no async physics tick comes, or the ragdoll never reached the solver."), true);
	else if (Exam->bRunning) return;
	else Footwork::Tell(Exam->Test.bPassed ? TEXT("The self-test passed.") : TEXT("The self-test failed."), !Exam->Test.bPassed);
	Exam.Reset();
}
