"""The sweep's own logic, over stand-ins for its processes. test_worker.py has the real ones."""

import csv
import json
import shutil
import signal
from xml.etree import ElementTree

import pytest
from filelock import FileLock

from animation.errors import InputError
from trainer.cli.main import main
from trainer.runs.curves import Curves
from trainer.sweeping import planning, sweep
from trainer.sweeping.grid import read_varied
from trainer.sweeping.ledger import name_for
from trainer.sweeping.plot import spread_of

SVG = "{http://www.w3.org/2000/svg}"


class Bench:
    """A brain's pose error is its strength times its seed. `fates` gives a run another end."""

    def __init__(self, folder):
        self.recipe, self.folder = folder / "recipe.yaml", folder / "results" / "sweep"
        self.recipe.write_text("behaviors: {Doer: {skill: {motions: [stand], damping: 0.5}}}")
        self.jobs, self.fates = [], {}

    def __call__(self, *vary, sets=(), seeds=1, **options):
        self.jobs.clear()
        place = {"results_dir": str(self.folder.parent), "run_id": self.folder.name}
        return sweep.run_sweep(self.recipe, *sets, vary=vary, seeds=seeds, **place, **options)

    @property
    def trained(self):
        return [job.config.checkpoint_settings.run_id for job in self.jobs if job.trains]

    def process(bench):  # noqa: N805
        class Process:
            def __init__(self, job, cores, lease):
                bench.jobs.append(job)
                self.job, self.cores = job, cores

            def outcome(self):
                config = self.job.config
                run = config.checkpoint_settings.run_path
                if fate := bench.fates.pop(run.name, None):
                    return fate()
                error_cm = config.behaviors["Doer"].skill.strength * config.env_settings.seed
                (run / "Doer.onnx").touch()
                curves = Curves(run / "Doer")
                for step in (500, 1000):
                    curves.write(step, {"Exam/survival": step / 1000})
                curves.close()
                ending = "minutes" if self.job.minutes else "target"
                figures = {"survival": 1.0, "success": None, "foot_slip_cm_s": 2.0}
                return {
                    "summary": {"samples": 1000, "wall_seconds": 5.0, "ended_by": ending},
                    "scorecard": figures | {"pose_error_cm": error_cm},
                }

            def close(self):
                pass

        return Process


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    monkeypatch.setattr(sweep, "CellProcess", bench.process())
    monkeypatch.setattr(sweep, "_POLL_S", 0.0)
    return bench


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1, 1.5,2", ["1", "1.5", "2"]),
        ("[64,64],[128, 128]", ["[64,64]", "[128, 128]"]),
        ("false,{steps: 5, x: [1,2]}", ["false", "{steps: 5, x: [1,2]}"]),
        (r"C:\a\bob's.bvh,'b, c.bvh',d's.bvh", [r"C:\a\bob's.bvh", "'b, c.bvh'", "d's.bvh"]),
    ],
)
def test_values_part_at_commas_outside_brackets_and_quotes(text, values):
    assert read_varied([f"key={text}"]) == {"key": values}


def test_folder_names_are_short_safe_and_distinct():
    assert name_for({}, 2, []) == "seed-2"
    assert (
        name_for({"clip": "..\\a/Run.bvh"}, 1, ["clip-run.bvh_seed-1"]) == "clip-Run.bvh_2_seed-1"
    )
    assert len(name_for({"key": "x" * 300}, 1, [])) < 80


def test_the_table_has_each_settings_mean_and_range(bench):
    result = bench("strength=1,2", seeds=3, jobs=2)
    assert [row["pose_error_cm"] for row in result["rows"]] == [
        {"mean": 2.0, "low": 1.0, "high": 3.0},
        {"mean": 4.0, "low": 2.0, "high": 6.0},
    ]
    table = result["files"]["markdown"].read_text("utf-8")
    assert "| 2 | 3 | 100% | 4.0 (2.0 to 6.0) | 2.0 | 1k | 5 |" in table
    rows = list(csv.DictReader(result["files"]["csv"].read_text("utf-8-sig").splitlines()))
    assert (rows[1]["strength"], rows[1]["pose_error_cm_high"]) == ("2", "6.0")
    lines = ElementTree.parse(result["files"]["plot"]).findall(f".//{SVG}polyline")
    assert len({line.get("stroke") for line in lines}) == 2
    assert lines[0].get("points").split() == ["190.0,95.0", "380.0,0.0"]  # in 380 by 190


def test_a_seed_that_ended_keeps_its_last_value_in_the_spread():
    spread = spread_of([{100: 0.0, 200: 1.0}, {100: 0.2, 300: 0.6}])
    assert spread.mean == pytest.approx({100: 0.1, 200: 0.7, 300: 0.8})
    assert (spread.low[200], spread.high[300]) == pytest.approx((0.4, 1.0))


def test_only_new_runs_train(bench):
    bench("strength=1,2")
    bench("strength=2.0,1")
    assert not bench.jobs
    bench("strength=2,3", seeds=2)
    assert bench.trained == ["strength-3_seed-1", "strength-2_seed-2", "strength-3_seed-2"]
    # The first of these was set aside above, and has the recipe's damping.
    bench("strength=1", "damping=0.5,1")
    assert bench.trained == ["strength-1_damping-1_seed-1"]
    shutil.rmtree(bench.folder / "strength-1_seed-1")
    bench("strength=1,2")
    assert bench.trained == ["strength-1_seed-1"]
    bench("strength=1,2", push_newtons=50)
    assert not bench.trained
    assert [job.scoring.push_newtons for job in bench.jobs] == [50, 50]


def test_more_minutes_carry_on_and_fewer_are_refused(bench):
    bench(minutes=1)
    bench(minutes=2)
    assert bench.trained == ["seed-1"]
    assert bench.jobs[0].config.checkpoint_settings.resume
    with pytest.raises(InputError, match="--minutes was 2 and is now 1"):
        bench(minutes=1)


def test_a_changed_base_is_refused_until_forced(bench):
    bench("strength=1,2")
    with pytest.raises(InputError, match=r"skill.randomisation was the default and is now false"):
        bench("strength=3", sets=["randomisation=false"])
    bench.recipe.write_text(bench.recipe.read_text().replace("0.5", "0.7"))
    with pytest.raises(InputError, match=r"(?s)skill.damping was 0.5 and is now 0.7.*--force"):
        bench("strength=1,2")
    (old := bench.folder / "strength-1_seed-1" / "Doer" / "Doer-9.safetensors").touch()
    bench("strength=1,2", force=True)
    assert len(bench.trained) == 2
    assert not old.exists()


def test_a_clip_counts_by_its_content_and_its_name_stays_text(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "load_skill", lambda settings, say: None)
    monkeypatch.chdir(tmp_path)
    (clip := tmp_path / "=a&b.bvh").write_text("one")
    files = bench(f"clip={clip.name},stand")["files"]
    assert bench.jobs[0].config.behaviors["Doer"].skill.motions == [str(clip.resolve())]
    assert "\n'=a&b.bvh," in files["csv"].read_text("utf-8")
    assert "clip==a&b.bvh" in ElementTree.parse(files["plot"]).getroot().itertext()
    clip.write_text("two")
    with pytest.raises(InputError, match=r"skill\.motions was .*checksum"):
        bench(f"clip={clip.name},stand")


def test_a_failure_is_reported_spares_the_rest_and_is_retried(bench, capsys):
    bench.fates["strength-1_seed-1"] = lambda: {"error": "It blew up."}
    place = ["--results-dir", str(bench.folder.parent), "--json"]
    assert main(["sweep", str(bench.recipe), "--vary", "strength=1,2", "--seeds", "1", *place]) == 1
    result = json.loads(capsys.readouterr().out)
    assert [cell["state"] for cell in result["cells"]] == ["failed", "done"]
    table = (bench.folder / "sweep.md").read_text("utf-8")
    assert "| 1 | 0 of 1 (1 failed) | - |" in table
    assert "It blew up." in table
    assert bench("strength=1,2")["failed"] == 0
    assert bench.trained == ["strength-1_seed-1"]


def test_ctrl_c_starts_no_more_and_the_same_command_carries_on(bench):
    bench.fates["strength-2_seed-1"] = lambda: signal.raise_signal(signal.SIGINT) or {}
    result = bench("strength=1,2,3")
    assert [cell["state"] for cell in result["cells"]] == ["done", "started", "waiting"]
    (saved := bench.folder / "strength-2_seed-1" / "Doer" / "Doer-9.safetensors").touch()
    assert bench("strength=1,2,3")["unfinished"] == 0
    assert bench.trained == ["strength-2_seed-1", "strength-3_seed-1"]
    assert saved.exists()


@pytest.mark.parametrize(
    ("vary", "flags", "message"),
    [
        ("strength", {}, "KEY=A,B,C"),
        ("strength=1,,2", {}, "KEY=A,B,C"),
        ("strenght=1,2", {}, "--vary strenght=1.*'strength'"),
        ("strength=1,99", {}, "--vary strength=99"),
        ("strength=1,1.0", {}, "the same config"),
        ("clip=stand,gone.bvh", {}, "With clip=gone.bvh"),
        ("clip=stand,walk", {"clip": ["walk"]}, "--clip would overrule"),
        ("env_settings.seed=1,2", {}, "--seeds"),
        ("engine=mujoco,unity", {}, "cannot wait for Play"),
    ],
)
def test_bad_input_is_refused_before_anything_trains(bench, vary, flags, message):
    with pytest.raises(InputError, match=message):
        bench(vary, **flags)
    assert not bench.folder.exists()


def test_a_folder_that_is_not_free_is_left_alone(bench):
    bench()
    with FileLock(bench.folder / ".lock"), pytest.raises(InputError, match="running right now"):
        bench()
    for file, text, message in (
        ("sweep.json", '{"format_version": 99}', "newer Footwork"),
        ("sweep.json", "[", "damaged"),
        ("configuration.yaml", "{}", "a single run"),
    ):
        (bench.folder / file).write_text(text)
        with pytest.raises(InputError, match=message):
            bench()
