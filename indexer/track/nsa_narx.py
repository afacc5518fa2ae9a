"""The mean of the neighbourhood search and a nonlinear autoregression (NARX)."""

import numpy as np

from indexer.track.hybrid import HybridTracker
from trackcore.arrays import Floats

_LAGS = 3
_RIDGE = 1.0
_HIDDEN_WEIGHTS = np.random.default_rng(0).normal(0, 0.5, (2 * _LAGS + 1, 12))


class NsaNarxTracker(HybridTracker):
    """A network predicts the next velocity from the last three and from the time step.

    Its hidden layer is fixed. Its output layer is fitted to the object's own track by ridge
    regression, as a correction to the mean of those velocities.
    """

    def predict(self, times: Floats, points: Floats, at: Floats) -> Floats:
        last = np.searchsorted(times, at, side="right") - 1
        return points[last] + _next_velocities(times, points)[last] * (at - times[last])[:, None]

    def estimate(self, times: Floats, points: Floats, at: Floats) -> Floats:
        last = np.maximum(np.searchsorted(times, at) - 1, 0)
        return points[last] + _next_velocities(times, points)[last] * (at - times[last])[:, None]


def _next_velocities(times: Floats, points: Floats) -> Floats:
    """(n, 2) the velocity expected on leaving each point."""
    if len(times) < 2:
        return np.zeros_like(points)
    steps = np.diff(times)
    velocities = np.diff(points, axis=0) / steps[:, None]
    recent = velocities[(np.arange(len(times))[:, None] - np.arange(1, _LAGS + 1)).clip(0)]
    inputs = np.column_stack([recent.reshape(len(times), -1), np.r_[steps, steps[-1]]])
    hidden, usual = np.tanh(inputs @ _HIDDEN_WEIGHTS), recent.mean(axis=1)
    normal = hidden[:-1].T @ hidden[:-1] + _RIDGE * len(steps) * np.eye(hidden.shape[1])
    return usual + hidden @ np.linalg.solve(normal, hidden[:-1].T @ (velocities - usual[:-1]))
