"""Positions from an exponentially weighted moving average (EWMA) alone."""

import numpy as np

from indexer.track.hybrid import HybridTracker
from trackcore.arrays import Floats
from trackcore.maths.kernel import kernel

_POSITION_SECONDS = 0.15
_VELOCITY_SECONDS = 0.5


class EwmaTracker(HybridTracker):
    model_share = 1.0

    def predict(self, times: Floats, points: Floats, at: Floats) -> Floats:
        positions, velocities = averages(times, points)
        last = np.searchsorted(times, at, side="right") - 1
        return positions[last] + velocities[last] * (at - times[last])[:, None]

    estimate = predict


@kernel
def averages(times: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The running averages of position and of velocity, each (n, 2), by Holt's method."""
    positions, velocities = points.copy(), np.zeros_like(points)
    for i in range(1, len(times)):
        seconds = times[i] - times[i - 1]
        expected = positions[i - 1] + velocities[i - 1] * seconds
        weight = max(1 - np.exp(-seconds / _POSITION_SECONDS), 1 / i)
        positions[i] = expected + weight * (points[i] - expected)
        weight = max(1 - np.exp(-seconds / _VELOCITY_SECONDS), 1 / i)
        velocities[i] = velocities[i - 1] + weight * (positions[i] - expected) / seconds
    return positions, velocities
