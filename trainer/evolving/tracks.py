"""The flights of a probe's kicked balls, seen from above."""

import numpy as np

from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from env_bridge.embedded.air import fly_to_landing
from trainer.evolving.probe import Probe

_POINTS = 24


def tracks_from_above(ball: FreeBall, probe: Probe, most: int) -> list[Array]:
    """Each [points, 2], from where it was struck to its landing. X is ahead, and Y to the left."""
    struck = probe.launch.T[probe.reliable > 0.5][:most].double().numpy()
    if not struck.size:
        return []
    tracks = []
    for path in fly_to_landing(ball, struck)[..., :2]:
        landing = (path == path[-1]).all(axis=1).argmax()
        tracks.append(path[np.linspace(0, landing, _POINTS).round().astype(int)] - path[0])
    return tracks
