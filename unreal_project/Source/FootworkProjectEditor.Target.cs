using UnrealBuildTool;

public class FootworkProjectEditorTarget : TargetRules
{
	public FootworkProjectEditorTarget(TargetInfo Target) : base(Target)
	{
		Type = TargetType.Editor;
		DefaultBuildSettings = BuildSettingsVersion.Latest;
		IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
		ExtraModuleNames.Add("FootworkProject");
	}
}
