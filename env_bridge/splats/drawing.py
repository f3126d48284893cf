"""A scene's splats as the viewer and films draw them."""

from animation.drawing.gaussians import Gaussians, gaussians_from
from env_bridge.splats.cloud import Splats

# That is 32 MB for a browser's tab, which sorts them all whenever anything moves.
MOST_DRAWN = 1_000_000


def as_drawn(splats: Splats) -> Gaussians:
    parts = splats.positions, splats.scales, splats.rotations, splats.colours, splats.opacities
    return gaussians_from(*parts, MOST_DRAWN)
