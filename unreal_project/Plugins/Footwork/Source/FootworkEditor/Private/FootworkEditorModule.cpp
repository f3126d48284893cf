// The menu Tools > Footwork.
#include "Editor.h"
#include "FootworkCommands.h"
#include "Misc/MessageDialog.h"
#include "Modules/ModuleManager.h"
#include "PhysicsEngine/PhysicsSettings.h"
#include "PlayInEditorDataTypes.h"
#include "ToolMenus.h"

class FFootworkEditorModule final : public IModuleInterface
{
public:
	virtual void StartupModule() override
	{
		UToolMenus::RegisterStartupCallback(FSimpleMulticastDelegate::FDelegate::CreateRaw(this, &FFootworkEditorModule::AddMenu));
		FEditorDelegates::PostPIEStarted.AddRaw(this, &FFootworkEditorModule::SpawnRequestedSample);
	}

	virtual void ShutdownModule() override
	{
		FEditorDelegates::PostPIEStarted.RemoveAll(this);
		UToolMenus::UnRegisterStartupCallback(this);
		UToolMenus::UnregisterOwner(this);
	}

private:
	void AddMenu()
	{
		FToolMenuOwnerScoped Owner(this);
		FToolMenuSection& Section = UToolMenus::Get()->ExtendMenu("LevelEditor.MainMenu.Tools")->AddSection("Footwork", INVTEXT("Footwork"));
		const auto Add = [&Section](FName Name, const FText& Label, auto Action)
		{
			Section.AddMenuEntry(Name, Label, Label, FSlateIcon(), FUIAction(FExecuteAction::CreateLambda(Action)));
		};
		Add("Hero", INVTEXT("Play Hero"), [this] { Play(TEXT("Hero")); });
		Add("Course", INVTEXT("Play Course"), [this] { Play(TEXT("Course")); });
		Add("Throw", INVTEXT("Play Throw"), [this] { Play(TEXT("Throw")); });
		Add("Dribble", INVTEXT("Play Dribble"), [this] { Play(TEXT("Dribble")); });
		Add("Walker", INVTEXT("Play Walker"), [this] { Play(TEXT("Walker")); });
		Add("TrainingField", INVTEXT("Play Training Field"), [this] { Play(TEXT("TrainingField")); });
		Add("SelfTest", INVTEXT("Play Self-Test"), [this] { Play(TEXT("SelfTest")); });
		Add("Physics", INVTEXT("Set Up Physics..."), [] { OfferPhysicsSettings(); });
	}

	/** The sample goes into the running world alone, so the level stays as it is. */
	void Play(const FString& Sample)
	{
		RequestedSample = Sample;
		if (GEditor->PlayWorld) SpawnRequestedSample(false);
		else GEditor->RequestPlaySession(FRequestPlaySessionParams());
	}

	void SpawnRequestedSample(bool /*bSimulating*/)
	{
		if (!RequestedSample.IsEmpty() && GEditor->PlayWorld) Footwork::SpawnSample(*GEditor->PlayWorld, RequestedSample);
		RequestedSample.Empty();
	}

	static void OfferPhysicsSettings()
	{
		const int32 StepsPerSecond = Footwork::PhysicsHzOfBrains();
		const FString Question = FString::Printf(TEXT("This project's brains need %d fixed physics steps a second. ")
			TEXT("Turn on Tick Physics Async with that step, and save it in DefaultEngine.ini?\n\n")
			TEXT("This holds for all physics in the project. Bodies are then drawn a step or two behind the simulation."), StepsPerSecond);
		if (FMessageDialog::Open(EAppMsgType::YesNo, FText::FromString(Question)) != EAppReturnType::Yes) return;
		UPhysicsSettings* Settings = UPhysicsSettings::Get();
		Settings->bTickPhysicsAsync = true;
		Settings->AsyncFixedTimeStepSize = 1.0f / static_cast<float>(StepsPerSecond);
		if (!Settings->TryUpdateDefaultConfigFile())
		{
			FMessageDialog::Open(EAppMsgType::Ok, INVTEXT("DefaultEngine.ini could not be written. Check it out, and try again."));
		}
	}

	FString RequestedSample;
};

IMPLEMENT_MODULE(FFootworkEditorModule, FootworkEditor);
