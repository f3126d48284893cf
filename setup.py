"""Adds the recipes and the shipped brains to the wheel. The rest is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithBundledFolders(build_py):
    """Puts them inside a package, where `trainer.bundled` looks, so their names clash with none."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        bundle = Path(self.build_lib, "trainer", "_bundled")
        shutil.rmtree(bundle, ignore_errors=True)
        for folder in (Path("configs"), Path("exports")):
            if folder.is_dir():
                shutil.copytree(folder, bundle / folder)


setup(cmdclass={"build_py": BuildWithBundledFolders})
