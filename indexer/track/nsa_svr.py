"""The default tracker: the mean of the neighbourhood search and support-vector regression."""

import numpy as np

from indexer.track.hybrid import HybridTracker
from indexer.track.svr import regress
from trackcore.arrays import Floats

_STRETCH_POINTS = 32
_MARGIN_POINTS = 8
_SUPPLENESS_AHEAD = 0.005


class NsaSvrTracker(HybridTracker):
    def predict(self, times: Floats, points: Floats, at: Floats) -> Floats:
        return regress(times, points, at, _SUPPLENESS_AHEAD)

    def estimate(self, times: Floats, points: Floats, at: Floats) -> Floats:
        firsts = np.arange(0, len(times), _STRETCH_POINTS)
        spans = np.split(at, np.searchsorted(at, times[firsts[1:]]))
        pieces = []
        for first, span in zip(firsts, spans, strict=True):
            rows = slice(max(first - _MARGIN_POINTS, 0), first + _STRETCH_POINTS + _MARGIN_POINTS)
            pieces.append(regress(times[rows], points[rows], span))
        return np.concatenate(pieces)
