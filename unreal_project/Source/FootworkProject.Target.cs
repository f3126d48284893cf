using UnrealBuildTool;

public class FootworkProjectTarget : TargetRules
{
	public FootworkProjectTarget(TargetInfo Target) : base(Target)
	{
		Type = TargetType.Game;
		DefaultBuildSettings = BuildSettingsVersion.Latest;
		IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
		ExtraModuleNames.Add("FootworkProject");
	}
}
