"""A table of walks and runs by speed and turn rate."""

from collections.abc import Sequence

import numpy as np

from animation.characters.description import Character
from animation.errors import InputError
from animation.motions.flight import find_flights
from animation.motions.motion import Axis, Motion, MotionTable
from animation.rig.analysis import FASTEST_WALK_M_S, analyse, analyse_run
from animation.rig.biped import Biped
from animation.rig.gait import RunStyle
from animation.rig.running import on_own_pelvis, own_run, own_style, plan_run
from animation.rig.synthesis import synthesise

WALKS_M_S = 0.0, 0.5, 1.0, 1.5
RUNS_M_S = 2.0, 2.5, 3.0, 3.5
TIGHTEST_TURN_RAD_S = 2.4
MOST_SIDEWAYS_M_S2 = 4.5
SLOWEST_RUN_M_S = 1.0
LONGEST_RUNNING_FLIGHT_S = 0.35

_WAY_OUT = "Give the control rig a looping walk, a looping run, or one of each."


def build_gait_table(
    cycles: Sequence[Motion], character: Character, slowest_m_s: float = 0.0
) -> MotionTable:
    """Loops in the style of `cycles`: a walk, a run, or one of each in either order.

    All have the same frame count and begin with the left foot's strike. Rows that are slower than
    `slowest_m_s` are left out. A cell whose turn would take more than MOST_SIDEWAYS_M_S2 turns
    more slowly than its place on the axis says.
    """
    biped = Biped(character)
    walk, run = _walk_and_run(cycles, biped)
    offered_m_s = biped.time_scale * np.array(
        [*(WALKS_M_S if walk else ()), *(RUNS_M_S if run else ())]
    )
    speeds_m_s = offered_m_s[offered_m_s > slowest_m_s - 1e-6]
    if len(speeds_m_s) < 2:
        raise InputError(
            f"A slowest speed of {slowest_m_s:g} m/s leaves no range of speeds: these gaits reach "
            f"{offered_m_s[-1]:.2f} m/s. Lower it to {np.floor(100 * offered_m_s[-2]) / 100:g} or "
            f"less{'' if run else ', or add a run'}."
        )
    speed = Axis("speed_m_s", float(speeds_m_s[0]), float(speeds_m_s[-1]), len(speeds_m_s))
    tightest_rad_s = TIGHTEST_TURN_RAD_S / biped.time_scale
    turn = Axis("turn_rad_s", -tightest_rad_s, tightest_rad_s, 5)
    most_rad_s = MOST_SIDEWAYS_M_S2 / np.maximum(speeds_m_s[:, None], 1e-6)
    turns_rad_s = np.clip(turn.values, -most_rad_s, most_rad_s)
    walking = speeds_m_s < RUNS_M_S[0] * biped.time_scale

    motions: list[Motion] = []
    if walk:
        gait, cells_m_s = analyse(walk, biped), np.repeat(speeds_m_s[walking], turn.count)
        if walking.any():
            motions += synthesise(gait, biped, cells_m_s, turns_rad_s[walking].ravel())
    if run:
        style = _style_of(run, biped)
        for speed_m_s, row_rad_s in zip(speeds_m_s[~walking], turns_rad_s[~walking], strict=True):
            motions += plan_run(style, biped, speed_m_s, row_rad_s).solve()
    return MotionTable((speed, turn), tuple(motions))


def _walk_and_run(cycles: Sequence[Motion], biped: Biped) -> tuple[Motion | None, Motion | None]:
    if not cycles:
        raise InputError(f"There is no motion to take a gait from. {_WAY_OUT}")
    found: dict[str, Motion] = {}
    for cycle in cycles:
        kind = _kind_of(cycle, biped)
        if kind in found:
            raise InputError(
                f"The motions '{found[kind].name}' and '{cycle.name}' are both {kind}s. {_WAY_OUT}"
            )
        found[kind] = cycle
    return found.get("walk"), found.get("run")


def _kind_of(cycle: Motion, biped: Biped) -> str:
    speed_m_s = cycle.speed_m_s / biped.time_scale
    flights = find_flights(biped.kinematics, cycle)
    longest_s = max((flight.stop - flight.start - 1 for flight in flights), default=0) / cycle.fps
    if not cycle.loops:
        raise InputError(f"The motion '{cycle.name}' does not loop. {_WAY_OUT}")
    if longest_s > LONGEST_RUNNING_FLIGHT_S * biped.time_scale or (
        flights and speed_m_s < SLOWEST_RUN_M_S
    ):
        raise InputError(f"The motion '{cycle.name}' is a jump, not a walk or a run. {_WAY_OUT}")
    # A shuffling jog barely leaves the ground.
    return "run" if flights or speed_m_s > FASTEST_WALK_M_S else "walk"


def _style_of(run: Motion, biped: Biped) -> RunStyle:
    if run.name == "run":
        own = own_run(biped)
        if own.fps == run.fps and np.array_equal(own.joint_pos, run.joint_pos):
            return own_style(biped)
    return on_own_pelvis(analyse_run(run, biped), biped)
