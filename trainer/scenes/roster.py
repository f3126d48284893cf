"""The behaviours of a run. Each gets a learner when it is first seen, or from its checkpoint."""

import dataclasses
from pathlib import Path
from typing import Any

from animation.errors import InputError
from animation.files.atomic import write_atomically
from env_bridge.link.records import BehaviorSpec
from trainer.config.loading import config_as_yaml, settings_of_unlisted
from trainer.config.settings import RunConfig
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.folder import RunFolder
from trainer.scenes import saving
from trainer.scenes.brain import Layout, layout_of, to_onnx
from trainer.scenes.demos import Demo, read_demos
from trainer.scenes.learner import SceneLearner


class Roster:
    """Making one checks all that can be checked without the scene, and writes nothing."""

    def __init__(self, config: RunConfig) -> None:
        self._config, self._start = config, config.checkpoint_settings
        self.run = RunFolder(self._start.run_path)
        self.learners: dict[str, SceneLearner] = {}
        self.of_the_run: dict[str, Any] = {}  # from the newest checkpoint
        self._fitting: dict[str, BehaviorSpec] = {}
        self._demos: dict[str, list[Demo]] = {}
        self._stores: dict[str, CheckpointStore] = {}
        self._warnings: set[str] = set()
        for name in config.behaviors:
            self._demos_of(name)
            if not (self._start.resume and self._resume(name)):
                self._source_of(name)
        if self._start.initialize_from and not config.behaviors:
            saving.find_start(self._start.initialize_from, Path(self._start.results_dir))

    def store(self, name: str) -> CheckpointStore:
        if name not in self._stores:
            keep = self._config.behaviors[name].keep_checkpoints
            self._stores[name] = CheckpointStore(self.run.behavior_dir(name), name, keep)
        return self._stores[name]

    def warn(self, text: str) -> None:
        """Says each thing once."""
        if text not in self._warnings:
            self._warnings.add(text)
            print(text, flush=True)

    def learner_for(self, name: str, spec: BehaviorSpec) -> SceneLearner:
        if self._fitting.get(name) is spec:
            return self.learners[name]
        if name not in self._config.behaviors:
            self._add_unlisted(name)
        network = self._config.behaviors[name].network_settings
        layout = layout_of(spec, network, f"The behaviour '{name}'")
        if name not in self.learners:
            learner = self._new_learner(name, layout)
            if source := self._source_of(name):
                saving.warm_start(learner, source)
            self.learners[name] = learner
        elif differences := layout.differences(self.learners[name].brain.layout):
            raise InputError(
                f"The behaviour '{name}' no longer fits its network: the scene has {differences}. "
                "Put those back and add --resume, or train under a new --run-id."
            )
        if network.goal_conditioning_type == "hyper" and any(s.is_goal for s in spec.observations):
            self.warn(
                f"The goal signal of '{name}' is taken as an ordinary observation. For "
                "goal_conditioning_type: hyper, train with --stock."
            )
        self._fitting[name] = spec
        return self.learners[name]

    def _add_unlisted(self, name: str) -> None:
        config = self._config
        listed = ", ".join(f"'{each}'" for each in config.behaviors)
        if config.default_settings is None:
            raise InputError(
                f"The scene has the behaviour '{name}', but the config lists {listed}. Make the "
                "Behavior Name in Behavior Parameters match, or add default_settings."
            )
        config.behaviors[name] = settings_of_unlisted(config, name)
        write_atomically(self.run.configuration_path, config_as_yaml(config).encode())
        others = f", which lists {listed}," if listed else ""
        self.warn(f"The config{others} has no entry for '{name}', so that takes the defaults.")

    def _resume(self, name: str) -> bool:
        store = self.store(name)
        if (checkpoint := store.latest()) is None:
            return False
        if not saving.is_of_a_scene(checkpoint):
            raise InputError(f"{self.run.path} trains a skill. Resume it with its own config.")
        stored, network = (
            saving.stored_layout(checkpoint),
            self._config.behaviors[name].network_settings,
        )
        sizes = tuple(network.layer_sizes())
        wanted = dataclasses.replace(stored, layer_sizes=sizes, normalize=network.normalize)
        if differences := wanted.differences(stored):
            raise InputError(
                f"The config no longer fits the network of '{name}': it has {differences}. "
                "Put those back to resume, or train under a new --run-id."
            )
        learner = self.learners[name] = self._new_learner(name, stored)
        saving.restore(learner, checkpoint)
        if store.best() is None:
            learner.best_score = None
        both = self.of_the_run, checkpoint.state["run"]
        self.of_the_run = max(both, key=lambda run: run.get("wall_seconds", -1.0))
        return True

    def _new_learner(self, name: str, layout: Layout) -> SceneLearner:
        behavior, seed = self._config.behaviors[name], self._config.env_settings.seed
        learner = SceneLearner(name, layout, behavior, self._demos_of(name), seed, self.warn)
        to_onnx(learner.brain)  # an export that cannot work should fail now
        return learner

    def _demos_of(self, name: str) -> list[Demo]:
        if name not in self._demos:
            cloning = self._config.behaviors[name].behavioral_cloning
            self._demos[name] = read_demos(Path(cloning.demo_path).expanduser()) if cloning else []
        return self._demos[name]

    def _source_of(self, name: str) -> Path | None:
        text = self._config.behaviors[name].init_path or self._start.initialize_from
        return saving.find_start(text, Path(self._start.results_dir)) if text else None
