"""Plays one attempt in each of some fixed contexts, and keeps only what physics made of it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from env_bridge.engine import Engine
from trainer.evaluation.episodes import Controller
from trainer.tasks.skill import Skill
from trainer.tasks.world import World


@dataclass(frozen=True)
class Probe:
    """Of N contexts."""

    responses: Tensor  # [C, N], NaN where unmeasured
    reliable: Tensor  # [N]: 1 if the attempt was made in the right way, else 0
    launch: Tensor  # [13, N]: the ball after a reliable strike. [0, N] if the task strikes none
    samples: int  # the steps of the attempts, each until it ended

    @property
    def reliability(self) -> float:
        return float(self.reliable.mean())

    def stored(self) -> dict[str, Tensor]:
        own = {"responses": self.responses, "reliable": self.reliable, "launch": self.launch}
        return own | {"samples": torch.tensor(self.samples)}

    @staticmethod
    def from_stored(tensors: dict[str, Tensor]) -> "Probe":
        samples = int(tensors["samples"])
        return Probe(tensors["responses"], tensors["reliable"], tensors["launch"], samples)

    @staticmethod
    def joined(parts: list["Probe"]) -> "Probe":
        return Probe(
            torch.cat([part.responses for part in parts], dim=1),
            torch.cat([part.reliable for part in parts]),
            torch.cat([part.launch for part in parts], dim=1),
            sum(part.samples for part in parts),
        )


@torch.inference_mode()
def run_probe(skill: Skill, controller: Controller, engine: Engine, seed: int) -> Probe:
    """The start of scoring's episodes. `seed` and the engine's count fix the contexts."""
    world, count = World(skill, engine, seed, 0.0, scoring=True), engine.count
    world.start(torch.arange(count), anywhere=False)
    task, control_hz = world.task, skill.settings.control_hz
    responses = torch.full([len(task.channels), count], torch.nan)
    launch = torch.zeros(len(task.state.get("launch", ())), count)
    reliable, waiting, samples = torch.zeros(count), torch.ones(count, dtype=torch.bool), 0
    for steps_left in reversed(range(round(skill.settings.episode_seconds * control_hz))):
        world.look()
        task.advance(world.seen, world.fell, torch.tensor(steps_left / control_hz), world.dice)
        fresh = waiting & (task.state["responded"] > 0.5)
        responses = task.state["responses"].where(fresh, responses)
        reliable = task.state["reliable"].float().where(fresh, reliable)
        launch = task.state.get("launch", launch).where(fresh, launch)
        waiting = waiting & ~fresh & ~world.fell & ~world.clip_ended
        if not waiting.any():
            break
        samples += int(waiting.sum())
        world.step(*controller(world))
    return Probe(responses, reliable, launch, samples)
