"""Sets Footwork up in .venv beside this file, and then trains the walk or runs the tests.

python quickstart.py [FLAGS]       trains configs/walk.yaml; FLAGS are mlagents-learn's
python quickstart.py test [ARGS]   runs the tests; ARGS are pytest's

Where micromamba, mamba or conda is on PATH, the tests also get ML-Agents, dotnet and ONNX Runtime.
As root on Debian or Ubuntu, they get Blender, assimp and Chromium too.
"""

import hashlib
import itertools
import os
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
SIDE_BY_SIDE = (
    "--numprocesses=logical",
    "--maxprocesses=4",
    "--dist=loadgroup",
    "--no-loadscope-reorder",  # tests/conftest.py knows which are slow
)
OUTSIDE_TOOLS_NEED = ("filelock", "platformdirs")
ROOT = Path(__file__).resolve().parent


class Environment:
    """The virtual environment of the checkout at `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".venv"
        self.scripts = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.python = self.scripts / ("python.exe" if os.name == "nt" else "python")
        self._stamp = self.folder / "footwork-installed.txt"

    def is_ready(self, with_dev_tools: bool) -> bool:
        """Whether the last install was complete and is still right."""
        installed = self._stamp.read_text().split() if self._stamp.is_file() else []
        has_enough = "dev" in installed or not with_dev_tools
        return self._fingerprint() in installed and has_enough and self._runs("-c", "")

    def prepare(self, with_dev_tools: bool) -> None:
        if self.is_ready(with_dev_tools):
            return
        self._stamp.unlink(missing_ok=True)
        print("Installing Footwork. The first time takes a few minutes.", flush=True)
        fingerprint = self._fingerprint()
        self.install("--editable", ".[dev]" if with_dev_tools else ".")
        self._stamp.write_text(f"{fingerprint} dev" if with_dev_tools else fingerprint)

    def install(self, *requirements: str) -> None:
        if not self._runs("-m", "pip", "--version"):
            self._create()
        if self.run("-m", "pip", "install", "--disable-pip-version-check", *requirements):
            sys.exit("The install failed; pip's messages above say why. Run this again to retry.")

    def run(self, *arguments: str) -> int:
        """Runs the environment's Python in the checkout, and returns its exit status."""
        process = subprocess.Popen([str(self.python), *arguments], cwd=self.root)
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue  # The child got the Ctrl+C too, and needs time to save.

    def _fingerprint(self) -> str:
        # The path counts too: a checkout that has moved leaves its install pointing nowhere.
        content = (self.root / "pyproject.toml").read_bytes() + os.fsencode(self.root)
        return hashlib.sha256(content).hexdigest()

    def _create(self) -> None:
        print(f"Making a Python environment in {self.folder}", flush=True)
        # This script may itself be running in the environment that it has to replace.
        python = getattr(sys, "_base_executable", sys.executable)
        if subprocess.call([python, "-m", "venv", "--clear", str(self.folder)]):
            sys.exit("Python could not make it. On Debian or Ubuntu, install python3-venv first.")

    def _runs(self, *arguments: str) -> bool:
        try:
            return not subprocess.run(
                [str(self.python), *arguments], capture_output=True
            ).returncode
        except OSError:
            return False


def train_walk(environment: Environment, flags: "list[str]") -> int:
    run_ids = (f"walk-{number}" for number in itertools.count(1))
    run_id = next(name for name in run_ids if not (environment.root / "results" / name).exists())
    status = environment.run(
        "-m", "trainer", "train", "configs/walk.yaml", "--run-id", run_id, *flags
    )
    if status == 0 and (environment.root / "results" / run_id).exists():
        scripts = environment.scripts.relative_to(environment.root)
        footwork, learn = scripts / "footwork", scripts / "mlagents-learn"
        print(f"\nNext, in {environment.root}:")
        print(f"  Score it, and draw it:  {footwork} eval results/{run_id} --sheet walk.png")
        print(f"  Learn your own clip:    {learn} configs/imitate.yaml --run-id mine --clip FILE")
        print(f"  See every command:      {footwork} --help")
    return status


def run_tests(environment: Environment, arguments: "list[str]") -> int:
    """apt, conda and pip install side by side. What cannot be installed, the tests skip."""
    with subprocess.Popen([sys.executable, "-m", "tests.system_programs"], cwd=environment.root):
        if not environment.is_ready(with_dev_tools=True):
            environment.install(*OUTSIDE_TOOLS_NEED)
        tools = [str(environment.python), "-m", "tests.outside_tools"]
        with subprocess.Popen(tools, cwd=environment.root):
            environment.prepare(with_dev_tools=True)
    return environment.run("-m", "pytest", *SIDE_BY_SIDE, *arguments)


def main(arguments: "list[str]", root: Path = ROOT) -> int:
    if sys.version_info < OLDEST_PYTHON:
        needed, found = ".".join(map(str, OLDEST_PYTHON)), sys.version.split()[0]
        sys.exit(f"Footwork needs Python {needed} or newer, and this is {found}.")
    first = arguments[0] if arguments else "--"
    if first in ("-h", "--help"):
        print(__doc__)
        return 0
    if first != "test" and not first.startswith("--"):
        print(f"'{first}' is not a command.\n\n{__doc__}", file=sys.stderr)
        return 2
    environment = Environment(root)
    if first == "test":
        return run_tests(environment, arguments[1:])
    environment.prepare(with_dev_tools=False)
    return train_walk(environment, arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
