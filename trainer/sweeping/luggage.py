"""All that a run's config names on this machine, for a machine that has none of it."""

import pickle
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from animation.files.atomic import write_atomically
from trainer.config.settings import RunConfig

if TYPE_CHECKING:
    from trainer.training.run import Loaded

_FIRST_BRAIN, _PLAYER = "first.onnx", "player.onnx"


@dataclass(frozen=True)
class Luggage:
    """Clips and characters may refer to further files, so they travel as the skill they make."""

    skill: bytes  # a pickled `PackedSkill`, which only the process that trains need open
    files: dict[str, bytes]
    scene_file: str | None

    @staticmethod
    def of(config: RunConfig) -> "Luggage":
        """Reads them. The brain that it starts from is already a file's path, as a sweep has it."""
        from trainer.cluster.packing import PackedSkill
        from trainer.tasks.coaching import player_path
        from trainer.tasks.skill import load_skill
        from trainer.tasks.storing import skill_to_text

        (behavior,) = config.behaviors.values()
        assert behavior.skill is not None
        skill, files, scene_file = load_skill(behavior.skill), {}, None
        if first_brain := behavior.init_path or config.checkpoint_settings.initialize_from:
            files[_FIRST_BRAIN] = Path(first_brain).read_bytes()
        if behavior.skill.coach:
            files[_PLAYER] = player_path(behavior.skill).read_bytes()
        if scene := skill.scene:
            from env_bridge.splats.scene import SCENE_SUFFIX, write_scene

            scene_file = f"{scene.name}{SCENE_SUFFIX}"
            with tempfile.TemporaryDirectory() as folder:
                write_scene(scene, Path(folder, scene_file))
                files[scene_file] = Path(folder, scene_file).read_bytes()
        packed = PackedSkill(skill_to_text(skill), skill.settings, skill.skin)
        return Luggage(pickle.dumps(packed), files, scene_file)

    def unpack(self, config: RunConfig, folder: Path) -> "Loaded":
        """Points `config` at the files, which it writes into `folder`."""
        from env_bridge.splats.options import SceneSource
        from trainer.training.run import Loaded

        for name, content in self.files.items():
            write_atomically(folder / name, content)
        (behavior,), packed = config.behaviors.values(), pickle.loads(self.skill)
        assert behavior.skill is not None
        if _FIRST_BRAIN in self.files:
            behavior.init_path = str(folder / _FIRST_BRAIN)
        if self.scene_file:
            here = {"scene": SceneSource(file=str(folder / self.scene_file))}
            behavior.skill = behavior.skill.model_copy(update=here)
            packed = replace(packed, settings=packed.settings.model_copy(update=here))
        return Loaded(packed.unpacked(), folder / _PLAYER if _PLAYER in self.files else None)
