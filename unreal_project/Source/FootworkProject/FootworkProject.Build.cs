using UnrealBuildTool;

public class FootworkProject : ModuleRules
{
	public FootworkProject(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PrivateDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "Engine", "Footwork" });
	}
}
