"""A picture of differences as a few weighted points, which cost next to nothing to cluster."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from trackcore.arrays import Floats, Pixels

LEVELS = np.arange(256)[:, None] / 255
"""(256, 1) each value of such a picture, as a point."""

_BINS = 32


class Histogram(NamedTuple):
    """(n, 1) differences from 0 to 1, and their (n,) weights."""

    points: Floats
    weights: Floats

    @classmethod
    def of(cls, differences: Pixels) -> Self:
        counts = cv2.calcHist([differences], [0], None, [_BINS], [0, 256]).ravel()
        # By plain counts, a small object is outvoted and both centres end up in the noise.
        return cls((np.arange(_BINS)[:, None] + 0.5) / _BINS, np.sqrt(counts + 1.0))
