"""The flags that stand for a config key. Free of heavy imports, since `--help` lists them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from animation.errors import InputError

MOST_LOOSE_PROPS = 8


class Flag(NamedTuple):
    key: str  # as `--set` takes it
    metavar: str | None  # None for a switch
    help: str = ""
    takes: Literal["one", "many", "pairs", "rest"] = "one"


def spelled(name: str) -> str:
    return "--" + name.replace("_", "-")


def read_pairs(name: str, words: Iterable[str]) -> dict[str, str]:
    """The values of a repeatable flag, each written as A=B."""
    pairs = {}
    for word in words:
        key, _, value = (part.strip() for part in word.partition("="))
        if not (key and value):
            raise InputError(f"{spelled(name)} {word}: write it as {FLAGS[name].metavar}.")
        pairs[key] = value
    return pairs


SKILL_FLAGS = {
    "clip": Flag("skill.motions", "FILE", "learn this animation instead; repeatable", "many"),
    "take": Flag("skill.clips.take", "NAME", "which animation, in a file that holds several"),
    "bone": Flag("skill.clips.bones", "PART=JOINT", "override the bone match; repeatable", "pairs"),
    "ball": Flag("skill.clips.ball", "NODE", "which of the clip's nodes is the ball"),
    "character": Flag("skill.character", "NAME_OR_FILE", "use this character instead"),
    "character_height": Flag("skill.height_m", "M", "resize it to this many metres"),
    "scene": Flag("skill.scene", "FILE", "put it in this .scene file or Gaussian splat"),
    "scene_size": Flag("skill.scene.size_m", "M", "the longer side of that ground, in metres"),
    "engine": Flag(
        "skill.engine", "NAME", "mujoco (the default), warp (on a GPU), physx, unity or unreal"
    ),
}
RUN_FLAGS = {
    "run_id": Flag("checkpoint_settings.run_id", "ID", "the run's folder name (default: ppo)"),
    "results_dir": Flag(
        "checkpoint_settings.results_dir", "DIR", "the folder of all runs (default: results)"
    ),
    "resume": Flag("checkpoint_settings.resume", None, "carry on the run with this id"),
    "force": Flag("checkpoint_settings.force", None, "start the run with this id afresh"),
    "initialize_from": Flag(
        "checkpoint_settings.initialize_from",
        "BRAIN",
        "start from the weights of an .onnx file, a run or a folder of exports/",
    ),
    "seed": Flag("env_settings.seed", "K", "makes the run repeatable (default: -1, random)"),
    "editor_port": Flag(
        "env_settings.editor_port", "N", "the port that the editor dials (Unity 5004, Unreal 5003)"
    ),
    "view_port": Flag("env_settings.view_port", "N", "where the live view listens (default: 8765)"),
    "no_view": Flag("env_settings.no_view", None, "offer no live view in the browser"),
}
_WINDOW_NUMBERS = {
    "width": "of a player's window, in pixels (default: 84)",
    "height": "of a player's window, in pixels (default: 84)",
    "quality_level": "which of Unity's quality levels to draw at (default: 5)",
    "time_scale": "how many times faster than real time to run (default: 20)",
    "target_frame_rate": "the most frames to draw in a second (default: -1, no limit)",
    "capture_frame_rate": "frames to a second of game time (default: 60)",
}
_LINK_NUMBERS = {
    "base_port": "the port that the first player dials (default: 5005)",
    "num_areas": "copies of the training area, in a scene that replicates it (default: 1)",
    "timeout_wait": "give up on an editor or a player after this many seconds",
    "max_lifetime_restarts": "how often to restart a player in all (default: 10; -1: no limit)",
    "restarts_rate_limit_n": "how often to do so within one period (default: 1; -1: no limit)",
    "restarts_rate_limit_period_s": "that period, in seconds (default: 60)",
}
NO_EFFECT_FLAGS = {
    **{name: Flag(f"engine_settings.{name}", "N", does) for name, does in _WINDOW_NUMBERS.items()},
    **{name: Flag(f"env_settings.{name}", "N", does) for name, does in _LINK_NUMBERS.items()},
    "no_graphics": Flag("engine_settings.no_graphics", None, "run players with no window"),
    "no_graphics_monitor": Flag(
        "engine_settings.no_graphics_monitor", None, "the same, for all but a scene's first player"
    ),
    "train": Flag("checkpoint_settings.train_model", None, "does nothing: training is the default"),
}
LIMITED_FLAGS = {
    "load": Flag("checkpoint_settings.load_model", None, "the older name of --resume"),
    "num_envs": Flag("env_settings.num_envs", "N", "how many copies of the player to run"),
    "torch_device": Flag("torch_settings.device", "DEVICE", "only cpu; for a GPU, see --engine"),
    "env": Flag(
        "env_settings.env_path", "PATH", "a built player to train in, instead of the editor"
    ),
    "env_args": Flag("env_settings.env_args", "ARG", "all that follows goes to the player", "rest"),
    "inference": Flag(
        "checkpoint_settings.inference", None, "only with --stock; see footwork eval"
    ),
    "deterministic": Flag("network_settings.deterministic", None, "only with --stock: no noise"),
}
FLAGS = SKILL_FLAGS | RUN_FLAGS | NO_EFFECT_FLAGS | LIMITED_FLAGS
