using System.IO;
using UnrealBuildTool;

public class Footwork : ModuleRules
{
	public Footwork(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "Engine" });
		PrivateDependencyModuleNames.AddRange(new[] { "Chaos", "ChaosCore", "InputCore", "Networking", "NNE", "PhysicsCore", "Projects", "Sockets" });
		RuntimeDependencies.Add("$(PluginDir)/Resources/SelfTest.json", StagedFileType.UFS);
		if (Target.ProjectFile != null && Target.Type != TargetType.Editor)
		{
			StageBrains(Target.ProjectFile.Directory.FullName);
		}
	}

	// Brains are loose files, which a build would otherwise leave behind.
	private void StageBrains(string Project)
	{
		string Brains = Path.Combine(Project, "Content", "Footwork", "Brains");
		// Footwork's own project has no copy of the brains that lie beside it.
		string Exports = Path.GetFullPath(Path.Combine(Project, "..", "exports"));
		if (!Directory.Exists(Brains) && Directory.Exists(Exports))
		{
			foreach (string Model in Directory.GetFiles(Exports, "brain.onnx", SearchOption.AllDirectories))
			{
				string Folder = Path.GetDirectoryName(Model);
				foreach (string Name in new[] { "brain.onnx", "character.json" })
				{
					RuntimeDependencies.Add(Path.Combine(Brains, Path.GetFileName(Folder), Name), Path.Combine(Folder, Name), StagedFileType.UFS);
				}
			}
		}
		else if (Directory.Exists(Brains))
		{
			RuntimeDependencies.Add(Path.Combine(Brains, "....onnx"), StagedFileType.UFS);
			RuntimeDependencies.Add(Path.Combine(Brains, "....json"), StagedFileType.UFS);
		}
	}
}
