"""The scorecard's figures, as docs/scores.md defines them."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor

from animation.characters.mass import GRAVITY_M_S2
from animation.measures.gait import measure_gait
from env_bridge.court import RIM_HEIGHT_M
from trainer.brain import rotations
from trainer.brain.handling import falling_to
from trainer.evaluation.episodes import Episodes
from trainer.evaluation.flights import kick_figures
from trainer.evaluation.football import football_figures
from trainer.tasks.ball_task import BALL
from trainer.tasks.plays import IN_THE_AIR_M
from trainer.tasks.skill import Skill

FOLLOWING_POSE_ERROR_M = 0.12
FOLLOWING_DISTANCE_SHARE = 0.8
# A reference that covers less ground than this stays in place, and distance is not judged.
_TRAVELLING_M_S = 0.15


def survivors(episodes: Episodes, step_s: float) -> Tensor:
    """[E]: never fell, kept to the reference's poses, and covered its ground."""
    alive = episodes.following
    error_m = (episodes.pose_error_m * alive).sum(dim=1) / alive.sum(dim=1).clamp(min=1)
    kept_up = ~(ground_covered(episodes, step_s) < FOLLOWING_DISTANCE_SHARE)
    return ~episodes.fell[:, -1] & (error_m <= FOLLOWING_POSE_ERROR_M) & kept_up


def ground_covered(episodes: Episodes, step_s: float) -> Tensor:
    """[E]: the share of the reference's distance, along its course. NaN where it stays in place."""
    alive = episodes.following
    own = episodes.body_pos[:, :, 0, :2].diff(dim=1) * alive[:, 1:, None]
    wanted = episodes.reference_steps(step_s) * alive[:, 1:, None]
    # Progress is summed a second at a time, so that sway and shuffling do not count as travel.
    own, wanted = (
        torch.stack([second.sum(dim=1) for second in steps.split(round(1 / step_s), dim=1)], dim=1)
        for steps in (own, wanted)
    )
    wanted_m = wanted.norm(dim=2).sum(dim=1)
    own_m = (own * torch.nn.functional.normalize(wanted, dim=2)).sum(dim=(1, 2))
    travels = wanted_m > _TRAVELLING_M_S * step_s * alive.sum(dim=1)
    return torch.where(travels, own_m / wanted_m, torch.nan)


def core_figures(episodes: Episodes, step_s: float) -> dict[str, Any]:
    """The figures that a quality target can name. One with nothing to measure is None."""
    alive, attempts = episodes.following, episodes.attempts
    touching = episodes.foot_down & alive[..., None]
    return {
        "survival": _mean(survivors(episodes, step_s)),
        "success": _mean(attempts[attempts != 0] > 0),
        "attempts": int(attempts.count_nonzero()),
        "pose_error_cm": _mean(100.0 * episodes.pose_error_m[alive]),
        "foot_slip_cm_s": _mean(100.0 * episodes.foot_slip_m_s[touching]),
        "seconds_upright": _mean(episodes.alive.sum(dim=1) * step_s),
    }


def success_by_kind(episodes: Episodes, names: tuple[str, ...]) -> dict[str, float | None]:
    """The episodes take the kinds of attempt in turn."""
    each = (episodes.attempts[first :: len(names)] for first in range(len(names)))
    return {name: _mean(own[own != 0] > 0) for name, own in zip(names, each, strict=True)}


def shots_miss_m(episodes: Episodes) -> dict[str, float] | None:
    """Medians of where shots are bound for, from the hoop, on their way up past `IN_THE_AIR_M`."""
    ball = episodes.props[:, :, BALL]
    high_enough = ball[..., 9] ** 2 > 2.0 * GRAVITY_M_S2 * (RIM_HEIGHT_M - ball[..., 2])
    rising = (ball[..., 2] > IN_THE_AIR_M) & (ball[..., 9] > 0.0) & high_enough
    rows, steps = rising.any(dim=1).nonzero()[:, 0], rising.int().argmax(dim=1)
    if not len(rows):
        return None
    ball, at = ball[rows, steps[rows]].T, (rows, steps[rows])
    bound_for = ball[:3] + ball[7:10] * falling_to(RIM_HEIGHT_M - ball[2], ball[9])
    miss = rotations.into_heading(episodes.facing[at].T, bound_for - episodes.goals[at].T[:3])
    beyond, left = (round(each.median().item(), 2) for each in miss[:2])
    return {"beyond": beyond, "left": left}


def all_figures(episodes: Episodes, skill: Skill, gaits: int | None = None) -> dict[str, Any]:
    """Measuring a gait is the slow part, which `gaits` keeps to that many episodes."""
    step_s, kinematics = 1.0 / skill.settings.control_hz, skill.kinematics
    alive = episodes.alive
    shake = episodes.joint_vel_error.diff(dim=1)[alive[:, 1:]] / step_s
    peak_nm = (episodes.effort * alive[..., None]).amax(dim=(0, 1)).numpy()
    peak_nm = peak_nm * kinematics.torque_limit_nm
    names = skill.make_task(1, scoring=True).attempt_names
    each: dict[str, Any] = {"success_by_drill": success_by_kind(episodes, names)} if names else {}
    if skill.settings.football:
        each["football"] = football_figures(episodes, skill, survivors(episodes, step_s))
    if skill.settings.kicks:
        each |= kick_figures(episodes, skill)
    return core_figures(episodes, step_s) | {
        **each,
        **(
            {"miss_m": shots_miss_m(episodes)}
            if skill.settings.task == "basketball_scoring"
            else {}
        ),
        "jitter_rad_s2": _mean(shake.square().mean(dim=1).sqrt()),
        "blow_ups": int(episodes.blew_up.sum()),
        "gait": _gait(episodes, step_s, kinematics.standing_root_height_m, gaits),
        "pace": _pace(episodes, skill),
        "strength": skill.settings.strength,
        "peak_torque_nm": {
            kinematics.names[body]: round(float(peak), 1)
            for body, peak in zip(kinematics.dof_body, peak_nm, strict=True)
        },
    }


def _pace(episodes: Episodes, skill: Skill) -> dict[str, float] | None:
    """None if no episode lasted a step."""
    reached = episodes.unsteered_phase[:, 1:]
    moving = episodes.alive[:, 1:] & (reached > 0.0) & (reached < 1.0)
    if not moving.any():
        return None
    pace = torch.ones(1)
    if skill.perception.adaptive_timing:
        rate_hz = skill.perception.reference.phase_rate_hz(episodes.command[:, :-1][moving].T)
        pace = (
            ((reached - episodes.phase[:, :-1]) % 1.0)[moving] * skill.settings.control_hz / rate_hz
        )
    figures = {"mean": pace.mean(), "low": pace.min(), "high": pace.max()}
    return {name: round(value.item(), 2) for name, value in figures.items()}


def _gait(
    episodes: Episodes, step_s: float, hip_m: float, count: int | None
) -> dict[str, float | None] | None:
    """The median over the episodes. None unless most of them step and travel."""
    gaits = [
        measure_gait(step_s, position[alive, 0].double().numpy(), down[alive].numpy(), hip_m)
        for position, down, alive in zip(
            episodes.body_pos[:count],
            episodes.foot_down[:count],
            episodes.alive[:count],
            strict=True,
        )
    ]
    found = [asdict(gait) for gait in gaits if gait and gait.speed_m_s > _TRAVELLING_M_S]
    if 2 * len(found) < len(gaits):
        return None
    medians = {key: round(float(np.median([gait[key] for gait in found])), 3) for key in found[0]}
    ratios = [gait["bob_hz"] / gait["sway_hz"] for gait in found if gait["sway_hz"]]
    ratio = round(float(np.median(ratios)), 3) if ratios else None
    return {**medians, "steps": int(medians["steps"]), "bob_per_sway": ratio}


def _mean(values: Tensor) -> float | None:
    return round(values.double().mean().item(), 4) if values.numel() else None
