"""Neighbourhood search alone: an object is where it was last detected."""

import numpy as np

from indexer.track.hybrid import HybridTracker
from trackcore.arrays import Floats


class NsaTracker(HybridTracker):
    def predict(self, times: Floats, points: Floats, at: Floats) -> Floats:
        return points[np.searchsorted(times, at, side="right") - 1]

    estimate = predict
