"""The default tracker: neighbourhood search with support-vector regression."""

import numpy as np

from indexer.track.hybrid import HybridTracker
from indexer.track.svr import regress
from trackcore.arrays import Floats

_STRETCH_POINTS = 32
_MARGIN_POINTS = 8


class NsaSvrTracker(HybridTracker):
    def predict(self, times: Floats, points: Floats, at: Floats) -> Floats:
        return regress(times, points, at, 0.01, 1.0, 1.0, 0.02)

    def estimate(self, times: Floats, points: Floats, at: Floats) -> Floats:
        firsts = range(0, len(times), _STRETCH_POINTS)
        pieces = []
        for first, wanted in zip(
            firsts, np.split(at, np.searchsorted(at, times[firsts[1:]])), strict=True
        ):
            rows = slice(max(first - _MARGIN_POINTS, 0), first + _STRETCH_POINTS + _MARGIN_POINTS)
            pieces.append(regress(times[rows], points[rows], wanted, 1.0, 1.0, 0.5, 0.02))
        return np.concatenate(pieces)
