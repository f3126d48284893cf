"""ML-Agents 1.1.0 needs an older Python than Footwork does, so it gets one of its own."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from animation.errors import InputError
from trainer.tools import Tool, conda_create, find_conda, without_our_python

_FROM_CONDA = ("python=3.10.12", "pytorch=2.8.0=cpu*", "numpy=1.23.5", "pip")
# Later torch exports ONNX in a way that ML-Agents lacks the packages for, and later setuptools
# has no pkg_resources.
_FROM_PYPI = ("mlagents==1.1.0", "torch<2.9", "setuptools<81")
_IS_SUITABLE = "import sys; sys.exit(not (3, 10, 1) <= sys.version_info[:3] <= (3, 10, 12))"
_PYTHONS = (("python3.10",), ("py", "-3.10"), ("python3",), ("python",))
_PLACES = ("bin/python", "python.exe", "Scripts/python.exe")

STOCK = Tool("stock", _FROM_CONDA + _FROM_PYPI)


def stock_python() -> Path | None:
    """None until `set_up_stock` has finished."""
    return _python() if STOCK.is_installed() and _python().is_file() else None


def stock_variables() -> dict[str, str]:
    """The environment variables to run that Python with."""
    variables = without_our_python()
    libraries = STOCK.folder / "Library" / "bin"  # where conda keeps DLLs on Windows
    if libraries.is_dir():
        variables["PATH"] = os.pathsep.join((str(libraries), variables.get("PATH", "")))
    return variables


def set_up_stock(say: Callable[[str], None] = print, afresh: bool = False) -> Path:
    if not afresh and (python := stock_python()):
        return python
    create = _creating_command()
    say(f"Installing ML-Agents 1.1.0 in {STOCK.folder}. That takes minutes, and 2 GB or more.")
    pip = ("-m", "pip", "install", "--disable-pip-version-check", "--no-compile")
    STOCK.install(
        [
            lambda: create,
            lambda: [str(_python()), *pip, *_FROM_PYPI],
            lambda: [str(_python()), "-c", "import mlagents_envs.environment, mlagents.trainers"],
        ],
        afresh=afresh or STOCK.is_installed(),
    )
    return _python()


def _creating_command() -> list[str]:
    if conda := find_conda():
        return conda_create(conda, STOCK.folder, _FROM_CONDA)
    for name, *arguments in _PYTHONS:
        if program := shutil.which(name):
            trial = subprocess.run([program, *arguments, "-c", _IS_SUITABLE], capture_output=True)
            if not trial.returncode:
                return [program, *arguments, "-m", "venv", str(STOCK.folder)]
    raise InputError(
        "ML-Agents 1.1.0 needs Python 3.10.1 to 3.10.12, and there is neither such a Python on "
        "PATH nor a micromamba, mamba or conda to fetch one. Install Python 3.10.11 from "
        "python.org, or Miniforge from conda-forge.org, and run 'footwork setup-stock' again."
    )


def _python() -> Path:
    places = [STOCK.folder / place for place in _PLACES]
    return next((place for place in places if place.is_file()), places[0])
