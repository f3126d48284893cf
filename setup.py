"""Adds the recipes, brains and editor code to the wheel. The rest is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

BUNDLED = (
    "configs",
    "exports",
    "unity_project/Packages/com.footwork.character",
    "unreal_project/Plugins/Footwork",
)


class BuildWithBundledFolders(build_py):
    """Puts them inside a package, where `trainer.bundled` looks, so their names clash with none."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        bundle = Path(self.build_lib, "trainer", "_bundled")
        shutil.rmtree(bundle, ignore_errors=True)
        built_by_unreal = shutil.ignore_patterns("Binaries", "Intermediate")
        for folder in map(Path, BUNDLED):
            if folder.is_dir():
                shutil.copytree(folder, bundle / folder, ignore=built_by_unreal)


setup(cmdclass={"build_py": BuildWithBundledFolders})
