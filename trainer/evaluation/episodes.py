"""Runs a controller for whole episodes from the clip's first frame, and keeps what happened."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields, replace

import torch
from torch import Tensor

from env_bridge.engine import BODY_STATE_SIZE
from env_bridge.engines import EngineSource
from env_bridge.terrain.terrain import Terrain
from trainer.brain import rotations
from trainer.tasks import judging
from trainer.tasks.skill import Skill
from trainer.tasks.stage import build_stage
from trainer.tasks.world import World

# Gives the joint targets and the next memory.
Controller = Callable[[World], tuple[Tensor, Tensor]]
_UP = rotations.column([0, 0, 1])


@dataclass(frozen=True)
class Episodes:
    """E episodes of T control steps. Each entry is the state that a step began in.

    Once an episode has ended, its last state repeats.
    """

    alive: Tensor  # [E, T]: not yet ended by a fall or by the clip
    fell: Tensor  # [E, T]
    blew_up: Tensor  # [E, T]
    excused: Tensor  # [E, T]: knocked down by the task, and not held to the reference
    attempts: Tensor  # [E, T]: 1 for a success, -1 for a failure
    body_pos: Tensor  # [E, T, B, 3]
    body_quat: Tensor  # [E, T, B, 4]
    goals: Tensor  # [E, T, G]
    phase: Tensor  # [E, T]
    unsteered_phase: Tensor  # [E, T]: as the last step left it, before any change of motion
    command: Tensor  # [E, T, A]
    facing: Tensor  # [E, T, 2]
    reference_vel: Tensor  # [E, T, 3], the root's, in the world
    pose_error_m: Tensor  # [E, T]
    push_n: Tensor  # [E, T, 3], on the root, in the step before
    on_ground: Tensor  # [E, T, B]
    foot_down: Tensor  # [E, T, F]
    foot_slip_m_s: Tensor  # [E, T, F]
    joint_vel_error: Tensor  # [E, T, D]
    effort: Tensor  # [E, T, D]: each joint's torque over its limit
    props: Tensor  # [E, T, P, 13], in the order of `props_of`
    level_m: Tensor  # [E, T]: the height of the ground that the reference stands on
    terrain: Terrain | None = None  # episode k is on its course k
    outcome: dict[str, Tensor] | None = None  # the task's state once all have ended, each [..., E]

    @property
    def following(self) -> Tensor:
        """[E, T]: when it is to keep to the reference."""
        return self.alive & ~self.excused

    def reference_steps(self, step_s: float) -> Tensor:
        """[E, T - 1, 2]: how far the reference's root moved over the ground in each step."""
        velocity = self.reference_vel[..., :2]
        return 0.5 * (velocity[:, 1:] + velocity[:, :-1]) * step_s * self.alive[:, 1:, None]


@torch.inference_mode()
def run_episodes(
    skill: Skill,
    controller: Controller,
    count: int,
    seconds: float,
    seed: int,
    source: EngineSource,
    push_newtons: float,
    most_falls: float = torch.inf,
) -> Episodes:
    """Stops early, with every episode cut short, once there are more than `most_falls`."""
    settings, body = skill.settings, skill.perception.body
    engine = build_stage(skill, source, count, seed, scoring=True)
    world = World(skill, engine, seed, push_newtons, scoring=True)
    world.start(torch.arange(count), anywhere=False)
    foot_slip = judging.FootSlip(skill.kinematics)
    steps = max(2, round(seconds * settings.control_hz))
    running = torch.ones(count, dtype=torch.bool)
    fell, no_props = ~running, torch.zeros(0, BODY_STATE_SIZE, count)
    history: list[Episodes] = []  # one for each step, with the characters last
    for step in range(steps):
        world.look()
        seen = world.seen
        goals = world.task.state["goals"].clone()
        seconds_left = torch.tensor((steps - 1 - step) / settings.control_hz)
        attempts = world.task.advance(seen, world.fell, seconds_left, world.dice) * running
        targets, memory = controller(world)
        fell = fell | (world.fell & running)
        history.append(
            Episodes(
                alive=running & ~world.fell,
                fell=fell,
                blew_up=world.blew_up & running,
                excused=world.excused,
                attempts=attempts,
                body_pos=seen.state.pos + _UP * world.floor_m,
                body_quat=seen.state.quat,
                goals=goals,
                phase=seen.phase,
                unsteered_phase=seen.cue.phase,
                command=seen.command,
                facing=seen.facing,
                reference_vel=rotations.out_of_heading(seen.facing, seen.reference.root_vel),
                pose_error_m=judging.pose_error_m(seen),
                push_n=world.push_n,
                on_ground=world.on_ground,
                foot_down=world.on_ground.index_select(0, body.feet),
                foot_slip_m_s=foot_slip(seen),
                joint_vel_error=seen.joint_vel_error,
                effort=body.effort(body.torque(seen.state, targets.T)),
                props=no_props if world.props is None else world.props.permute(1, 2, 0),
                level_m=seen.footing.level_m if seen.footing else world.floor_m,
            )
        )
        running = running & ~world.fell & ~world.clip_ended
        if not running.any() or fell.sum() > most_falls:
            break
        world.step(targets, memory)
    played = _repeat_last_states(history, steps)
    return replace(played, terrain=engine.terrain, outcome=world.task.state)


def _repeat_last_states(history: list[Episodes], steps: int) -> Episodes:
    columns = {
        field.name: torch.stack([getattr(step, field.name) for step in history]).movedim(-1, 0)
        for field in fields(Episodes)
        if field.default is MISSING
    }
    alive_steps = columns["alive"].sum(dim=1)
    # The state in which a character fell is worth seeing; one in which it blew up is not.
    shows_fall = columns["fell"][:, -1] & ~columns["blew_up"].any(dim=1)
    last = (alive_steps - 1 + shows_fall.long()).clamp(min=0)
    step = torch.arange(steps)
    rows, shown = torch.arange(len(last))[:, None], torch.minimum(step, last[:, None])
    events = {
        name: torch.nn.functional.pad(columns.pop(name), (0, steps - len(history)))
        for name in ("alive", "blew_up", "attempts")
    }
    fell = columns.pop("fell")[:, step.clamp(max=len(history) - 1)]
    events |= {name: column[rows, shown] for name, column in columns.items()}
    return Episodes(fell=fell, terrain=None, outcome=None, **events)
