#include "FootworkTrainingField.h"

#include "FootworkCore/TrainerClient.h"
#include "FootworkGlue.h"
#include "FootworkSocket.h"
#include "FootworkStage.h"
#include "Misc/CommandLine.h"
#include "Misc/Parse.h"

struct FFootworkTraining
{
	explicit FFootworkTraining(AFootworkScene& Scene) : Stage(Scene), Client(Socket, Stage) {}

	FFootworkSocket Socket;
	FFootworkStage Stage;
	Footwork::TrainerClient Client;
	bool bRunning = true;
};

void AFootworkTrainingField::BeginPlay()
{
	Super::BeginPlay();
	bLaunchedByTrainer = FParse::Value(FCommandLine::Get(), TEXT("mlagents-port "), Port);
	// Any fixed step will do to reach the trainer, which then names its own.
	UseFixedPhysicsSteps(60);
	Training = MakeShared<FFootworkTraining>(*this);
	if (!Training->Socket.Connect(Port))
	{
		End(FString::Printf(TEXT("No trainer listens on port %d. Start mlagents-learn, then press Play again."), Port), true);
	}
}

void AFootworkTrainingField::EndPlay(const EEndPlayReason::Type Reason)
{
	if (Training.IsValid())
	{
		Training->Socket.PatienceS = 2;
		Training->Client.Leave();
	}
	Training.Reset();
	Super::EndPlay(Reason);
}

void AFootworkTrainingField::AsyncPhysicsTickActor(float DeltaTime, float SimTime)
{
	Super::AsyncPhysicsTickActor(DeltaTime, SimTime);
	if (Training.IsValid()) Training->bRunning = Training->Client.Step();
}

void AFootworkTrainingField::Tick(float DeltaTime)
{
	Super::Tick(DeltaTime);
	if (!Training.IsValid()) return;
	const FString Problem = Footwork::ToUnreal(Training->Client.Problem);
	if (Training->bRunning) Training->Stage.Tick(DeltaTime);
	else End(Problem.IsEmpty() ? FString(TEXT("The run has ended.")) : TEXT("The link has ended: ") + Problem, !Problem.IsEmpty());
}

void AFootworkTrainingField::End(const FString& Why, bool bProblem)
{
	Footwork::Tell(Why, bProblem);
	Training.Reset();
	if (bLaunchedByTrainer) FPlatformMisc::RequestExit(false);
}
