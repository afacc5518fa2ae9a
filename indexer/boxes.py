"""Geometry of boxes: arrays whose last axis is left, top, right and bottom."""

import numpy as np

from trackcore.arrays import Floats


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def extents(boxes: Floats) -> Floats:
    """Width and height."""
    return boxes[..., 2:] - boxes[..., :2]


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def around(middles: Floats, sides: Floats) -> Floats:
    """The boxes with these centres and extents."""
    return np.concatenate([middles - sides / 2, middles + sides / 2], axis=-1)


def shared_areas(these: Floats, those: Floats) -> Floats:
    """The areas of intersection. The two arrays broadcast against each other."""
    sides = np.minimum(these[..., 2:], those[..., 2:]) - np.maximum(these[..., :2], those[..., :2])
    return np.prod(sides.clip(0), axis=-1)


def overlaps(these: Floats, those: Floats) -> Floats:
    """Intersection over union. The two arrays broadcast against each other."""
    shared = shared_areas(these, those)
    return shared / np.maximum(areas(these) + areas(those) - shared, 1e-12)
