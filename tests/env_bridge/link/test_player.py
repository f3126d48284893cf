import json

import psutil
import pytest

from animation.errors import InputError
from env_bridge.link.link import EditorGone, EditorSilent, Link
from env_bridge.link.player import Player, PlayerFailed, RestartLimits, find_executable
from tests.env_bridge.link.bare_editor import PATIENCE_S, BareEditor
from tests.made_players import as_program


@pytest.fixture
def launch(tmp_path):
    players, before = [], set(psutil.Process().children())

    def launch(*env_args, **options):
        program = as_program(tmp_path, BareEditor.__module__)
        players.append(Player(program, Link("grpc", 0), tmp_path / "logs", 2, env_args, **options))
        players[-1].launch()
        return players[-1]

    yield launch
    for player in players:
        player.close()
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("platform", "given", "files"),
    [
        ("linux", "My.Game", ["My.Game.x86_64", "My.Game.x86", "My.Game.exe"]),
        ("linux", "Game.exe", ["Game.x86"]),
        ("linux", "run.sh", ["run.sh"]),
        ("darwin", "Game", ["Game.app/Contents/MacOS/Game", "Game.app/Contents/MacOS/Aid"]),
        ("darwin", "Game.app", ["Game.app/Contents/MacOS/Other Name"]),
        ("win32", "Game.x86_64", ["Game.exe"]),
        ("win32", "Build", ["Build/Zoo.exe", "Build/UnityCrashHandler64.exe"]),
    ],
)
def test_the_executable_is_found_on_each_platform(tmp_path, platform, given, files):
    with pytest.raises(InputError, match="no built player"):
        find_executable(str(tmp_path / given), platform)
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    assert find_executable(str(tmp_path / given), platform) == tmp_path / files[0]


def test_it_gets_ml_agents_arguments_and_a_hung_one_is_replaced(launch, tmp_path):
    player = launch("--level", "hang", no_graphics=True)
    link, log = player.link, tmp_path / "logs" / "Player-2.log"
    assert player.connect(PATIENCE_S)
    port = ["--mlagents-port", str(link.port)]
    expected = ["-nographics", "-batchmode", *port, "-logFile", str(log), "--level", "hang"]
    assert json.loads(log.read_text()) == expected
    link.exchange({}, reset=True)
    with pytest.raises(EditorSilent):
        link.exchange({}, timeout_s=0.1)
    assert player.restart(PATIENCE_S)
    assert link.exchange({}, reset=True).agents


@pytest.mark.parametrize(
    ("limits", "flag"),
    [
        (RestartLimits(1, -1), "--max-lifetime-restarts 1"),
        (RestartLimits(-1, 1, 3600), "--restarts-rate-limit-n 1 in 3600 s"),
    ],
)
def test_restarts_end_at_their_limit(launch, limits, flag):
    player = launch("die", limits=limits)
    for start in (player.connect, player.restart):
        assert start(PATIENCE_S)
        player.link.exchange({}, reset=True)
        with pytest.raises(EditorGone):
            player.link.exchange({}, timeout_s=PATIENCE_S)
    with pytest.raises(PlayerFailed, match=flag):
        player.restart()


def test_one_that_never_connects_says_why(launch):
    player = launch("too-new")
    assert not player.connect(None, lambda: True)
    with pytest.raises(PlayerFailed, match="did not connect within 0 s"):
        player.connect(0)
    with pytest.raises(PlayerFailed, match=r"exited with status 3.*version 2\.0\.0.*Player-2\.log"):
        player.connect(PATIENCE_S)
