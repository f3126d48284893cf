"""`footwork eval`: scores the ONNX file itself, with no noise on its actions and no assistance."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from animation.errors import InputError
from env_bridge.editor.presence import EditorOptions
from env_bridge.engine import EngineLostError, GaveUpError
from env_bridge.engines import open_engine
from env_bridge.link.side_channels import engine_configuration
from env_bridge.splats.options import SceneSource
from trainer.config.settings import EngineSettings
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.figures import all_figures
from trainer.evaluation.recording import write_record, write_sheet
from trainer.policies.policy import Policy
from trainer.threads import one_torch_thread

FORMAT_VERSION = 1
# Every step of every episode is kept, at about a kilobyte each.
_MOST_STEPS = 5_000_000


def score_brain(
    brain: Path,
    episodes: int = 100,
    seconds: float | None = None,
    seed: int = 0,
    engine: str = "mujoco",
    push_newtons: float = 0.0,
    record: Path | None = None,
    sheet: Path | None = None,
    editor_port: int | None = None,
    timeout_s: float | None = None,
    difficulty: float | None = None,
    loose_props: int | None = None,
    drills: Sequence[str] = (),
    football: bool | None = None,
    scene: SceneSource | None = None,
    policy: Policy | None = None,
) -> dict[str, Any]:
    """The scorecard of an .onnx file. `seconds` defaults to the recipe's `episode_seconds`.

    `policy` is that file, opened with its config, if it was made elsewhere.
    """
    file = policy or BrainFile(brain)
    skill = file.skill.in_scene(difficulty, loose_props, drills, scene)
    skill = skill.with_football(football)
    seconds = seconds or skill.settings.episode_seconds
    if episodes * seconds * skill.settings.control_hz > _MOST_STEPS:
        raise InputError(
            f"{episodes} episodes of {seconds:g} s are more than {_MOST_STEPS:,} steps. "
            "Lower --episodes or --seconds, and score again with another --seed."
        )
    for output in filter(None, (record, sheet)):
        if output.is_dir():
            raise InputError(f"{output} is a folder. Name a file in it.")
    hurry = engine_configuration(time_scale=EngineSettings().time_scale)
    options = EditorOptions(port=editor_port, timeout_s=timeout_s, configuration=hurry)
    with one_torch_thread(), open_engine(engine, options) as source:
        played = None
        while played is None:
            try:
                played = run_episodes(
                    skill,
                    file.control,
                    episodes,
                    seconds,
                    seed,
                    source,
                    push_newtons,
                )
            except GaveUpError as error:
                raise InputError(str(error)) from None
            except EngineLostError as lost:
                print(f"{lost} The episodes will start again.", flush=True)
        if record:
            write_record(played, skill, record)
        if sheet:
            write_sheet(played, skill, f"{brain.resolve().parent.name}/{brain.name}", sheet)
        return {
            "format_version": FORMAT_VERSION,
            "episodes": episodes,
            "seconds": seconds,
            "seed": seed,
            "engine": engine,
            "push_newtons": push_newtons,
            **(
                {"terrain": terrain.model_dump(include={"kind", "difficulty"})}
                if (terrain := skill.settings.built_terrain)
                else {}
            ),
            **(
                {"scene": {"name": place.name, **place.summary()}} if (place := skill.scene) else {}
            ),
            **({"loose_props": props} if (props := skill.settings.loose_props) else {}),
            **(policy.figures if policy else all_figures)(played, skill),
        }
