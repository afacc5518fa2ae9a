"""Geometry of paths: (n, 2) arrays of points."""

import math

import numpy as np

from trackcore.arrays import Floats, Ints


def diagonal_scale(aspect: float) -> Floats:
    """(2,) factors that turn picture fractions into picture diagonals, the unit of distance."""
    return np.array([aspect, 1.0]) / math.hypot(aspect, 1.0)


def mean_sizes(boxes: Floats, firsts: Ints, aspect: float) -> Floats:
    """For each run of (n, 4) boxes, the side in diagonals of a square as large as its mean box."""
    areas = np.abs((boxes[:, 2:] - boxes[:, :2]) * diagonal_scale(aspect)).prod(axis=1)
    return np.sqrt(np.add.reduceat(areas, firsts) / np.diff(firsts, append=len(boxes)))
