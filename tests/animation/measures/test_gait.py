from dataclasses import astuple

import numpy as np
import pytest

from animation.measures.gait import measure_gait

DT_S = 1 / 30


def walk(
    seconds=20.0,
    stride_s=0.99,
    speed_m_s=1.3,
    turn_rad_s=0.0,
    pace=1.0,
    foot_phases=(0.0, 0.5),
    duty=0.6,
    bobs=2.0,
    sways=1.0,
    phase=0.13,
    sway_m=0.02,
    dt_s=DT_S,
):
    """Root positions and contacts. `turn_rad_s` and `pace` may be functions of time."""
    times_s = np.arange(round(seconds / dt_s)) * dt_s

    def integral(rate):
        return np.cumsum(rate(times_s) if callable(rate) else np.full_like(times_s, rate)) * dt_s

    progress_s = integral(pace)
    cycles = phase + progress_s / stride_s
    ahead = np.exp(1j * (0.7 + integral(turn_rad_s)))
    ground = np.cumsum(speed_m_s * np.diff(progress_s, prepend=0.0) * ahead) + (40 - 25j)
    ground += 1j * sway_m * ahead * np.sin(2 * np.pi * sways * cycles)
    ground += 0.012 * min(speed_m_s, 1.0) * ahead * np.sin(4 * np.pi * cycles)
    height = 0.9 + 0.02 * np.cos(2 * np.pi * bobs * cycles)
    contacts = (cycles[:, None] + foot_phases) % 1.0 < duty
    return np.stack([ground.real, ground.imag, height], axis=1), contacts


def expected(stride_s=0.99, speed_m_s=1.3, feet=2):
    return speed_m_s, stride_s, 60 * feet / stride_s, 2 / stride_s, 1 / stride_s


def measured(root_pos, contacts):
    return astuple(measure_gait(DT_S, root_pos, contacts))[:5]


@pytest.mark.parametrize("turn_rad_s", [0.0, 0.4, -1.2])
@pytest.mark.parametrize(("stride_s", "speed_m_s", "duty"), [(0.99, 1.3, 0.6), (0.61, 5.0, 0.14)])
def test_lines_and_circles_at_a_walk_and_a_sprint(turn_rad_s, stride_s, speed_m_s, duty):
    record = walk(stride_s=stride_s, speed_m_s=speed_m_s, turn_rad_s=turn_rad_s, duty=duty)
    assert measured(*record) == pytest.approx(expected(stride_s, speed_m_s), rel=0.005)


@pytest.mark.parametrize("stride_s", [0.85, 0.99, 1.15])
@pytest.mark.parametrize("turn_rad_s", [0.0, 1.0])
def test_a_short_record_is_resolved_finer_than_a_frame_or_an_fft_bin(stride_s, turn_rad_s):
    for phase in np.linspace(0.0, 1.0, 7):
        record = walk(3.7, stride_s, turn_rad_s=turn_rad_s, phase=phase)
        assert measured(*record) == pytest.approx(expected(stride_s), rel=0.012)


@pytest.mark.parametrize("seed", range(6))
def test_hard_steering_is_not_taken_for_sway(seed):
    rates = np.random.default_rng(seed).choice([-1.2, 0.0, 1.2], size=10)
    record = walk(turn_rad_s=lambda times_s: rates[(times_s / 2.1).astype(int)])
    assert measured(*record) == pytest.approx(expected(), rel=0.04)


def test_frequencies_come_from_the_root_and_not_from_the_stride():
    gait = measure_gait(DT_S, *walk(stride_s=1.0, bobs=2.63, sways=1.37))
    assert (gait.stride_s, gait.bob_hz, gait.sway_hz) == pytest.approx((1.0, 2.63, 1.37), rel=0.01)


def robot_walk(seed, stride_s, bobs=2.0, sways=1.0):
    """3.7 s at 50 Hz. Its 6 mm of sway is lopsided, and lies under a veer, a sag and noise."""
    rng, shared = np.random.default_rng(seed), {"seconds": 3.7, "dt_s": 0.02, "speed_m_s": 0.9}
    shared |= {"stride_s": stride_s, "phase": rng.random(), "bobs": bobs}
    root_pos, contacts = walk(sways=sways, sway_m=0.006, turn_rad_s=lambda s: 0.03 * s, **shared)
    root_pos += walk(sways=3 * sways, sway_m=0.001, **shared)[0] - walk(sway_m=0.0, **shared)[0]
    root_pos[:, 2] = 0.76 + 0.4 * (root_pos[:, 2] - 0.9) - np.linspace(0.0, 0.02, len(root_pos))
    return root_pos + rng.normal(scale=0.0005, size=root_pos.shape), contacts


@pytest.mark.parametrize("stride_s", [0.7, 0.99, 1.3])
@pytest.mark.parametrize(("bobs", "sways"), [(2.0, 1.0), (1.7, 1.0), (2.0, 1.25)])
def test_a_robots_short_walk_with_little_sway(stride_s, bobs, sways):
    for seed in range(4):
        gait = measure_gait(0.02, *robot_walk(seed, stride_s, bobs, sways), hip_height_m=0.76)
        assert gait.bob_hz == pytest.approx(bobs / stride_s, rel=0.01)
        assert gait.sway_hz == pytest.approx(sways / stride_s, rel=0.025)
        assert gait.stride_s == pytest.approx(stride_s, rel=0.01)
        assert gait.distance_m == pytest.approx(0.9 * 3.68, rel=0.01)


def test_bob_and_sway_owe_nothing_to_the_feet_or_to_each_other():
    def rates(root_pos, contacts):
        gait = measure_gait(DT_S, root_pos, contacts)
        return gait.bob_hz, gait.sway_hz

    root_pos, contacts = walk(6.0)
    bob_hz, sway_hz = rates(root_pos, contacts)
    assert rates(root_pos, walk(6.0, stride_s=0.6)[1]) == (bob_hz, sway_hz)
    assert rates(walk(6.0, bobs=3.1)[0], contacts)[1] == sway_hz
    assert rates(walk(6.0, sways=0.7)[0], contacts)[0] == bob_hz


@pytest.mark.parametrize(("hip_m", "stride_s"), [(0.1, 0.33), (0.9, 1.7), (8.0, 3.0)])
def test_small_slow_and_giant_walkers(hip_m, stride_s):
    gait = measure_gait(DT_S, *walk(stride_s=stride_s), hip_m)
    assert astuple(gait)[:5] == pytest.approx(expected(stride_s), rel=0.01)


def test_steps_and_distance_are_totals():
    # Feet land at 0.20, 0.69 and so on to 3.66 s. The one that is down at first is no step.
    short = measure_gait(0.02, *walk(3.7, speed_m_s=0.9, phase=0.3, dt_s=0.02))
    assert (short.steps, short.distance_m) == (8, pytest.approx(3.31, abs=0.03))
    # It walks round and round for 14.7 of 20 s.
    pause = {"pace": lambda times_s: 1.0 * ((times_s < 6.0) | (times_s > 11.3))}
    circling = measure_gait(DT_S, *walk(turn_rad_s=lambda s: 0.5 * pause["pace"](s), **pause))
    assert (circling.steps, circling.distance_m) == (29, pytest.approx(1.3 * 14.7, rel=0.01))


def test_a_pause_is_left_out():
    record = walk(pace=lambda times_s: 1.0 * ((times_s < 6.0) | (times_s > 11.3)))
    assert measured(*record) == pytest.approx(expected(), rel=0.02)


def test_a_changing_pace_is_averaged():
    record = walk(pace=lambda times_s: 0.8 + 0.02 * times_s)
    assert measured(*record) == pytest.approx(expected(), rel=0.015)


def test_flicker_scuffs_and_noise_add_no_steps():
    root_pos, contacts = walk()
    rng = np.random.default_rng(0)
    for foot in contacts.T:
        for touchdown in np.flatnonzero(foot[1:] & ~foot[:-1])[1:] + 1:
            foot[touchdown + 1 : touchdown + rng.integers(2, 4)] = False
            foot[touchdown - 8 : touchdown - 8 + rng.integers(1, 5)] = True
    root_pos += rng.normal(scale=0.003, size=root_pos.shape)
    assert measured(root_pos, contacts) == pytest.approx(expected(), rel=0.01)


@pytest.mark.parametrize("foot_phases", [(0.0,), (0.0, 0.25, 0.5, 0.75)])
def test_any_number_of_feet(foot_phases):
    record = walk(foot_phases=foot_phases)
    assert measured(*record) == pytest.approx(expected(feet=len(foot_phases)), rel=0.005)


def test_stepping_on_the_spot_sways_at_no_speed():
    assert measured(*walk(speed_m_s=0.0)) == pytest.approx(expected(speed_m_s=0), 0.005, 0.005)


def test_a_root_that_glides_has_no_bob_or_sway():
    _, contacts = walk()
    root_pos = np.arange(len(contacts))[:, None] * [0.04, 0.01, 0.0] + [0.0, 0.0, 0.9]
    assert measured(root_pos, contacts)[3:] == (0.0, 0.0)


def test_too_few_steps_give_no_gait():
    root_pos, contacts = walk()
    for frames in (0, 1, 50):
        assert measure_gait(DT_S, root_pos[:frames], contacts[:frames]) is None
    assert measure_gait(DT_S, root_pos, np.ones_like(contacts)) is None
    assert measure_gait(DT_S, root_pos, np.zeros_like(contacts)) is None
    assert measure_gait(DT_S, root_pos * np.nan, contacts) is None


def test_random_contacts_never_give_a_figure_that_is_not_finite():
    rng = np.random.default_rng(1)
    gaits = []
    for frames in rng.integers(2, 90, size=200):
        contacts = rng.random((frames, 2)) < rng.random()
        gaits.append(measure_gait(rng.choice([DT_S, 0.1]), rng.random((frames, 3)), contacts))
    figures = [astuple(gait) for gait in gaits if gait]
    assert len(figures) > 50
    assert np.isfinite(figures).all()


def test_mismatched_arrays_are_refused():
    root_pos, contacts = walk()
    with pytest.raises(ValueError, match=r"contacts \[T, feet\]"):
        measure_gait(DT_S, root_pos, contacts[1:])
