"""Commands that are timed by turns."""

import subprocess
import sys

import pytest

from benchmarks.turns import OwnClock, run_by_turns


def test_a_commands_clock_stands_still_between_its_turns():
    clock = OwnClock([(10.0, 11.0), (13.0, 14.5)])
    assert [clock(moment) for moment in (9, 10.5, 12, 14, 20)] == [0, 0.5, 1, 2, 2.5]


def test_every_command_runs_to_its_end_and_a_failure_is_raised(tmp_path):
    program = "import sys, time; time.sleep(0.1); open(sys.argv[1], 'w').close()"
    run_by_turns([[sys.executable, "-c", program, name] for name in "ab"], [0.02, 0.04], tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a", "b"]
    with pytest.raises(subprocess.CalledProcessError):
        run_by_turns([[sys.executable, "-c", "exit(3)"]], [0.02], tmp_path)
