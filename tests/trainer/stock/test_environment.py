"""Installing, with small commands in place of the real installers."""

import sys

import pytest

from animation.errors import InputError
from trainer.cli.main import main
from trainer.stock import environment
from trainer.tools import Tool


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    monkeypatch.setenv("FOOTWORK_TOOLS", str(tmp_path / "tools"))


def making(tool, then="pass"):
    code = f"import os, sys; os.mkdir(sys.argv[1]); {then}"  # fails if the folder is still there
    return [lambda: [sys.executable, "-c", code, str(tool.folder)]]


def test_a_half_made_or_outdated_tool_is_redone_and_a_whole_one_is_kept():
    tool, newer = Tool("a", ("one",)), Tool("a", ("two",))
    with pytest.raises(ChildProcessError, match="the network is down"):
        tool.install(making(tool, "sys.exit('the network is down')"))
    assert tool.folder.is_dir()
    assert not tool.is_installed()
    tool.install(making(tool))
    tool.install(making(tool, "sys.exit('ran again')"))
    assert tool.is_installed()
    assert not newer.is_installed()
    newer.install(making(newer))
    assert newer.is_installed()


def test_a_folder_of_somebody_else_is_left_alone():
    tool = Tool("a", ())
    (tool.folder / "photos").mkdir(parents=True)
    with pytest.raises(InputError, match="not made by Footwork"):
        tool.install(making(tool))
    assert (tool.folder / "photos").is_dir()


def test_with_no_conda_it_takes_a_suitable_python_or_names_the_way_out(
    stock_python, monkeypatch, capsys
):
    ran = []
    monkeypatch.setattr(Tool, "install", lambda _, commands, afresh: ran.append(commands[0]()))
    monkeypatch.setattr("shutil.which", {"python3": sys.executable}.get)
    assert main(["setup-stock"]) == 2
    assert "Install Python 3.10.11" in capsys.readouterr().err
    programs = {"python3": sys.executable, "python": str(stock_python)}
    monkeypatch.setattr("shutil.which", programs.get)
    assert main(["setup-stock"]) == 0
    assert ran == [[str(stock_python), "-m", "venv", str(environment.STOCK.folder)]]
