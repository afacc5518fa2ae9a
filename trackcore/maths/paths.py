"""Geometry of paths: (n, 2) arrays of points."""

import math

import numpy as np

from trackcore.arrays import Floats


def diagonal_scale(aspect: float) -> Floats:
    """(2,) factors that turn picture fractions into picture diagonals, the unit of distance."""
    return np.array([aspect, 1.0]) / math.hypot(aspect, 1.0)
