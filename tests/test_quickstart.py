"""The script's decisions, with its subprocesses recorded in place of being run."""

import contextlib
import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import quickstart


class Machine:
    def __init__(self, root):
        self.root = root
        self.has_environment = False
        self.failing = None

    def start(self, *arguments):
        """The exit status, and the modules that the script ran."""
        self.commands = []
        status = quickstart.main(list(arguments), self.root)
        return status, [command[1] for command in self.commands]

    def create(self, command):
        self.commands.append(command[1:])
        (self.root / ".venv").mkdir(exist_ok=True)
        self.has_environment = True
        return 0

    def launch(self, command, cwd):
        self.commands.append(command[1:])
        return contextlib.nullcontext()

    def run(self, *arguments):
        self.commands.append(arguments)
        if arguments[1] == "trainer":
            (self.root / "results" / arguments[-1]).mkdir(parents=True)
        return int(arguments[1] == self.failing)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text("first")
    machine = Machine(tmp_path)
    monkeypatch.setattr(subprocess, "Popen", machine.launch)
    monkeypatch.setattr(subprocess, "call", machine.create)
    monkeypatch.setattr(quickstart.Environment, "run", machine.run)
    monkeypatch.setattr(quickstart.Environment, "_runs", lambda *_: machine.has_environment)
    return machine


def test_it_installs_once_and_trains_a_fresh_run_each_time(machine, capsys):
    assert machine.start() == (0, ["venv", "pip", "trainer"])
    assert machine.start() == (0, ["trainer"])
    assert "eval results/walk-2" in capsys.readouterr().out
    (machine.root / "pyproject.toml").write_text("second")
    assert machine.start() == (0, ["pip", "trainer"])


def test_tests_get_the_dev_tools_their_arguments_and_their_status(machine):
    programs, tools = "tests.system_programs", "tests.outside_tools"
    machine.start()
    assert machine.start("test") == (0, [programs, "pip", tools, "pip", "pytest"])
    assert machine.commands[3][-1] == ".[dev]"
    machine.failing = "pytest"
    assert machine.start("test", "-k", "walk") == (1, [programs, tools, "pytest"])
    assert machine.commands[-1][-2:] == ("-k", "walk")


def test_the_outside_tools_need_only_what_is_installed_before_them(tmp_path):
    for name in quickstart.OUTSIDE_TOOLS_NEED:
        shutil.copytree(Path(importlib.import_module(name).__file__).parent, tmp_path / name)
    bare_python = [sys.executable, "-S", "-c", "import tests.outside_tools"]
    only_those = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert subprocess.call(bare_python, cwd=quickstart.ROOT, env=only_those) == 0


def test_a_failed_install_and_a_broken_environment_are_redone(machine):
    machine.failing = "pip"
    with pytest.raises(SystemExit, match="install failed"):
        machine.start()
    machine.failing = None
    assert machine.start() == (0, ["pip", "trainer"])
    machine.has_environment = False
    assert machine.start() == (0, ["venv", "pip", "trainer"])


def test_a_typo_or_an_old_python_installs_nothing(machine, monkeypatch):
    assert machine.start("tset") == (2, [])
    with monkeypatch.context() as old, pytest.raises(SystemExit, match=r"Python 3\.11 or newer"):
        old.setattr(sys, "version_info", (3, 10, 12))
        machine.start()
    assert not machine.commands
