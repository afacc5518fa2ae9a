"""What a transform between pixels does to a whole frame."""

import numpy as np

from trackcore.arrays import Floats
from trackcore.footage.warping import Size
from trackcore.poses import carried

_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float64)
_GRID = (np.mgrid[:10, :10].reshape(2, -1).T + 0.5) / 10


def corners(transform: Floats, size: Size) -> Floats:
    """(4, 2) clockwise from the top left."""
    return carried(transform, _CORNERS * size - 0.5)


def displacement(transform: Floats, other: Floats, size: Size) -> float:
    """How far apart two transforms put a frame's corners on average, in pixels."""
    return float(np.hypot(*(corners(transform, size) - corners(other, size)).T).mean())


def magnification(transform: Floats, size: Size) -> float:
    """By how much its area grows."""
    x, y = corners(transform, size).T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / (2 * size[0] * size[1])


def share_within(transform: Floats, size: Size, target: Size) -> float:
    """How much of a frame lands on a picture of the `target` size."""
    places = carried(transform, _GRID * size)
    return float(((places >= 0) & (places <= target)).all(axis=1).mean())
