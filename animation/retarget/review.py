"""What will be hard about a finished motion, in figures and in sentences."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter

from animation.characters.kinematics import Kinematics
from animation.characters.mass import GRAVITY_M_S2
from animation.measures.dynamics import joint_torques_nm
from animation.measures.overlap import colliding_pairs, self_overlap_m
from animation.motions.flight import ballistic_shift_m, find_flights, is_leap, leap_height_m
from animation.motions.looping import cropped, unrolled
from animation.motions.motion import Motion
from animation.retarget.ball_review import BallReview, review_ball
from animation.retarget.mapping import Mapping

_FAIR_ERROR_M, _TALL_M = 0.06, 2.0  # a giant may miss by more
_FAIR_SEAM_RAD = 0.6
_FAIR_FROUDE_NUMBER = 0.6  # of a walk; people break into a run at 0.5
_LASTING_S = 0.08  # a shorter peak of torque is an impact, which a body absorbs
# These are in heights of the character: 5 cm/s, 1 cm, 3 mm, 5 cm and 70 cm for a person.
_FAIR_SLIP_PER_S, _FAIR_OVERLAP, _TOUCHING = 0.0286, 0.0057, 0.0017
_FAIR_REFIT, _FAIR_LEAP = 0.03, 0.4
_ENOUGH_FRAMES = 6000


@dataclass(frozen=True)
class Review:
    contacts: dict[str, float]  # the share of the time for which each body is on the ground
    flight_s: float
    foot_slide_cm_s: float
    foot_sink_cm: float
    strength_needed: float
    ball: BallReview | None
    warnings: list[str]


@dataclass(frozen=True)
class _Remedies:
    """Keys take few of a clip's options, and are mended in their own file."""

    sliding: str
    hovering: str
    long_flight: str


_FOR_A_CLIP = _Remedies(
    sliding="If the clip plays on the spot, set 'in_place: true'.",
    hovering="trim that part with 'start_s' and 'end_s'.",
    long_flight="shorten the flight with 'speed'.",
)
_AS_MADE = replace(_FOR_A_CLIP, sliding="'repair: true' plants them, and lifts a foot that scuffs.")
_FOR_KEYS = _Remedies(
    sliding="To plant a foot, give it the same place in two keys, under 'feet'.",
    hovering="lower 'centre_m' there, or give the 'feet' a place.",
    long_flight="shorten the flight in 'flights_s'.",
)


def review(
    kinematics: Kinematics,
    motion: Motion,
    error_m: float = 0.0,
    refit_m: float = 0.0,
    is_authored: bool = False,
    is_as_made: bool = False,
) -> Review:
    """`refit_m` is how far a clip's flights had to be moved to obey gravity."""
    warnings, size_m = [], kinematics.height_m
    remedies = _FOR_KEYS if is_authored else _AS_MADE if is_as_made else _FOR_A_CLIP
    if error_m > _FAIR_ERROR_M * max(size_m / _TALL_M, 1.0):
        warnings.append(
            f"Hands, feet and head are {100 * error_m:.0f} cm from the source's on average. "
            "The character's joint ranges may be too narrow for this clip."
        )
    if (slip_m_s := foot_slip_m_s(kinematics, motion)) > _FAIR_SLIP_PER_S * size_m:
        warnings.append(
            f"The feet slide or pivot on the ground at {100 * slip_m_s:.0f} cm/s on average, "
            f"which is hard to imitate. {remedies.sliding}"
        )
    flights = find_flights(kinematics, motion)
    strength, torque_warnings = _review_torques(kinematics, motion)
    if is_authored:
        warnings += _review_gravity(kinematics, motion, flights)
    warnings += _review_flights(kinematics, motion, flights, refit_m, remedies) + torque_warnings
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    clearance_m = kinematics.clearance(*pose)
    shares = (clearance_m < 2.0 * _TOUCHING * size_m).mean(axis=0)
    return Review(
        contacts={
            name: round(float(share), 2)
            for name, share in zip(kinematics.names, shares, strict=True)
            if share
        },
        flight_s=sum(flight.stop - flight.start - 1 for flight in flights) / motion.fps,
        foot_slide_cm_s=100.0 * slip_m_s,
        foot_sink_cm=100.0 * max(-float(clearance_m[:, kinematics.feet].min()), 0.0),
        strength_needed=strength,
        ball=review_ball(motion),
        warnings=warnings + _review_overlap(kinematics, motion),
    )


def foot_slip_m_s(kinematics: Kinematics, motion: Motion) -> float:
    """The mean horizontal speed of a foot's lowest point, while that is on the ground."""
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    points_m = kinematics.hull_points(*pose)
    heights_m = points_m[..., 2] - kinematics.hull_radii_m
    heights_m = np.maximum(heights_m[1:], heights_m[:-1])
    speeds_m_s = np.linalg.norm(np.diff(points_m[..., :2], axis=0), axis=-1) * motion.fps
    slips: list[float] = []
    for foot in kinematics.feet:
        own_m = np.where(kinematics.hull_body == foot, heights_m, np.inf)
        lowest = np.arange(len(own_m)), own_m.argmin(axis=1)
        slips.extend(speeds_m_s[lowest][own_m[lowest] < _TOUCHING * kinematics.stature_m])
    return float(np.mean(slips)) if slips else 0.0


def review_match(kinematics: Kinematics, mapping: Mapping) -> list[str]:
    moved = {link for body in mapping.joints for link in kinematics.chain(body)}
    idle = [kinematics.names[body] for body in kinematics.jointed if body not in moved]
    if not idle:
        return []
    return [
        f"No joint of the clip was matched to {', '.join(idle)}; they stay at rest. If it has "
        f'such joints, name them, as in --bone "{idle[0]}=JOINT".'
    ]


def review_seam(kinematics: Kinematics, cycle: Motion) -> list[str]:
    """For a cycle that has not been closed yet."""
    gaps_rad = np.abs(cycle.joint_pos[-1] - cycle.joint_pos[0])
    if gaps_rad.max() <= _FAIR_SEAM_RAD:
        return []
    body = kinematics.names[kinematics.dof_body[gaps_rad.argmax()]]
    return [
        f"The loop's first and last poses differ by {np.degrees(gaps_rad.max()):.0f} degrees at "
        f"{body}, and were blended to meet."
    ]


def _review_gravity(kinematics: Kinematics, motion: Motion, flights: list[slice]) -> list[str]:
    """For flights that nothing has put on a parabola."""
    leaps = [flight for flight in flights if is_leap(kinematics, flight, motion.fps)]
    off_m = np.linalg.norm(ballistic_shift_m(kinematics, motion, leaps), axis=1)
    if off_m.max() <= _FAIR_REFIT * kinematics.height_m:
        return []
    return [
        f"At {off_m.argmax() / motion.fps:.2f} s the flight defies gravity: it is "
        f"{100 * off_m.max():.0f} cm off its parabola. List it in 'flights_s', and leave 'speed' "
        "at 1."
    ]


def _review_flights(
    kinematics: Kinematics,
    motion: Motion,
    flights: list[slice],
    refit_m: float,
    remedies: _Remedies,
) -> list[str]:
    warnings, size_m = [], kinematics.height_m
    if refit_m > _FAIR_REFIT * size_m:
        warnings.append(
            f"The clip's flight defies gravity, and was moved by up to {100 * refit_m:.0f} cm "
            "onto a parabola. To keep its height instead, change 'speed'."
        )
    if not flights:
        hips_m = float(motion.root_pos[:, 2].mean())
        natural_m_s = np.sqrt(_FAIR_FROUDE_NUMBER * GRAVITY_M_S2 * max(hips_m, 0.0))
        # What lies does not run at any speed, and four legs trot with no time in the air.
        on_two_legs = len(kinematics.feet) == 2 and hips_m > 0.25 * kinematics.stature_m
        if on_two_legs and motion.speed_m_s > natural_m_s:
            warnings.append(
                f"At {motion.speed_m_s:.1f} m/s a body of this size would run, but the clip never "
                f"leaves the ground. If it does not learn, try 'speed: "
                f"{np.floor(9 * natural_m_s / motion.speed_m_s) / 10:g}'."
            )
        return warnings
    longest = max(flights, key=lambda flight: flight.stop - flight.start)
    start_s, end_s = longest.start / motion.fps, (longest.stop - 1) / motion.fps
    aloft = f"From {start_s:.2f} to {end_s:.2f} s nothing touches the ground"
    if not is_leap(kinematics, longest, motion.fps):
        warnings.append(
            f"{aloft}, which is longer than any leap. A body cannot hover, and Footwork knows of "
            f"no seat, rope or step: {remedies.hovering}"
        )
    elif (height_m := leap_height_m(longest, motion.fps)) > _FAIR_LEAP * size_m:
        warnings.append(
            f"{aloft}, which takes a leap of {100 * height_m:.0f} cm. Raise 'strength', or "
            f"{remedies.long_flight}"
        )
    return warnings


def strength_needed(kinematics: Kinematics, motion: Motion) -> float:
    """The highest lasting torque, over its joint's limit."""
    return _review_torques(kinematics, motion)[0]


def _review_torques(kinematics: Kinematics, motion: Motion) -> tuple[float, list[str]]:
    longer, cycle = unrolled(motion, 0.3)
    lasting = 2 * round(_LASTING_S * motion.fps) - 1
    torques_nm = median_filter(joint_torques_nm(kinematics, longer), (lasting, 1), mode="nearest")
    efforts = torques_nm[cycle, kinematics.dof_body] / kinematics.torque_limit_nm
    frame, worst = np.unravel_index(efforts.argmax(), efforts.shape)
    strength = float(efforts.max())
    if strength <= 1.0:
        return strength, []
    over = {kinematics.names[body]: None for body in kinematics.dof_body[efforts.max(axis=0) > 1]}
    return strength, [
        f"The torque is over the limit at {', '.join(over)}: most at "
        f"{kinematics.names[kinematics.dof_body[worst]]}, {strength:.1f} times at "
        f"{frame / motion.fps:.2f} s. Raise 'strength' by as much, or lower 'speed'."
    ]


def _review_overlap(kinematics: Kinematics, motion: Motion) -> list[str]:
    pairs = colliding_pairs(kinematics)
    if not pairs or not kinematics.character.self_collision:
        return []
    every = 1 + motion.frame_count // _ENOUGH_FRAMES
    some = cropped(motion, slice(None, None, every))
    pose = kinematics.forward(some.root_pos, some.root_quat, some.joint_pos)
    depths_m = self_overlap_m(kinematics, *pose)
    row, pair = divmod(int(depths_m.argmax()), len(pairs))
    depth_m, frame = depths_m.max(), row * every
    if depth_m <= _FAIR_OVERLAP * kinematics.height_m:
        return []
    first, second = (kinematics.names[body] for body in pairs[pair])
    return [
        f"At {frame / motion.fps:.2f} s, {first} and {second} overlap by {100 * depth_m:.0f} cm, "
        "which a body with self-collision cannot follow."
    ]
