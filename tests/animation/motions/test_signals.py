import numpy as np
import pytest

from animation.motions.signals import envelope, fill_gaps, smooth, spans

TIMES_S = np.arange(240) / 60


@pytest.mark.parametrize(("frequency_hz", "gain"), [(2.0, 1.0), (10.0, 0.5), (25.0, 0.02)])
def test_smoothing_has_its_cutoff_and_no_lag(frequency_hz, gain):
    wave = np.sin(2 * np.pi * frequency_hz * TIMES_S)
    np.testing.assert_allclose(smooth(wave, 60, 10)[60:-60], gain * wave[60:-60], atol=0.01)


def test_smoothing_leaves_free_fall_alone():
    height_m = 4.0 * TIMES_S - 4.9 * TIMES_S**2
    np.testing.assert_allclose(smooth(height_m, 60, 3), height_m, atol=1e-7)


def test_gaps_fade_without_a_kink():
    known = TIMES_S < 1.0
    filled = fill_gaps(np.where(known, TIMES_S, 99.0), known, 60, fade_s=0.15)
    np.testing.assert_allclose(filled[known], TIMES_S[known], atol=1e-5)
    assert np.abs(np.diff(filled, 2)).max() < 0.06
    assert abs(filled[-1]) < 1e-3


def test_an_envelope_covers_a_spike_gently_and_locally():
    spike = np.eye(240)[100]
    cover = envelope(spike, 60, 0.2)
    assert (cover >= spike - 1e-12).all()
    assert np.abs(np.diff(cover)).max() < 0.15
    assert np.abs(cover[np.abs(np.arange(240) - 100) > 12]).max() < 1e-12


def test_spans_reach_both_ends():
    assert spans(np.array([True, True, False, True])) == [slice(0, 2), slice(3, 4)]
