using UnrealBuildTool;

public class FootworkEditor : ModuleRules
{
	public FootworkEditor(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PrivateDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "DeveloperSettings", "Engine", "Footwork", "PhysicsCore", "Slate", "SlateCore", "ToolMenus", "UnrealEd" });
	}
}
