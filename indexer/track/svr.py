"""ε-support-vector regression of position on time.

It solves the same problem as scikit-learn's `SVR`, which the tests hold it to. A call to that
spends longer on its checks than this does on the answer, and tracking makes thousands.
"""

import numpy as np

from trackcore.arrays import Floats
from trackcore.maths.kernel import kernel

EPSILON = 0.02
"""Misses up to this, in object sizes, cost nothing."""
PENALTY = 0.5
"""C: the most that one point can pull."""

_BEND_SECONDS = 1.0
_TURN_SECONDS = 3.0
_TURN_WEIGHT = 4.0
_TOLERANCE = 0.01
_MOST_STEPS = 2000


def regress(times: Floats, points: Floats, at: Floats, suppleness: float = 1.0) -> Floats:
    """(m, 2) the positions at other times, from (n, 2) points in object sizes.

    The regression is on what steady motion leaves over, so that is what it returns to in a gap.

    Args:
        suppleness: the scale of the kernel. Near 0, the path is a straight line.
    """
    middle = (times[0] + times[-1]) / 2
    times, at = times - middle, at - middle
    spread = times - times.sum() / len(times)
    velocity = spread @ points / (spread @ spread + 1e-3)
    similarities = suppleness * similarity(np.concatenate([times, at])[:, None] - times)
    misses = (points - times[:, None] * velocity).T.copy()
    weights = np.zeros_like(misses)
    intercepts = [fit(similarities, misses[axis], weights[axis]) for axis in (0, 1)]
    return similarities[len(times) :] @ weights.T + intercepts + at[:, None] * velocity


def similarity(seconds_apart: Floats) -> Floats:
    """The kernel: a narrow Gaussian for bends, and a wide one that carries a turn across a gap."""
    squares = -0.5 * seconds_apart * seconds_apart
    return np.exp(squares / _BEND_SECONDS**2) + _TURN_WEIGHT * np.exp(squares / _TURN_SECONDS**2)


@kernel
def fit(gram: Floats, misses: Floats, weights: Floats) -> float:
    """Find the dual coefficients by sequential minimal optimisation, and return the intercept.

    Args:
        gram: the kernel between the n samples, in its first n rows.
        misses: (n,) the values to fit. They are used up.
        weights: (n,) zeros, which become the coefficients.
    """
    up = down = 0
    highest = lowest = 0.0
    for _ in range(_MOST_STEPS):
        highest, lowest = -np.inf, np.inf
        for i in range(len(misses)):
            rising = misses[i] + (EPSILON if weights[i] < 0 else -EPSILON)
            falling = misses[i] + (-EPSILON if weights[i] > 0 else EPSILON)
            if weights[i] < PENALTY and rising > highest:
                up, highest = i, rising
            if weights[i] > -PENALTY and falling < lowest:
                down, lowest = i, falling
        if highest - lowest < _TOLERANCE:
            break
        step = (highest - lowest) / max(gram[up, up] + gram[down, down] - 2 * gram[up, down], 1e-12)
        # The cost has a kink where a weight changes sign, so a step stops there.
        step = min(step, -weights[up] if weights[up] < 0 else PENALTY - weights[up])
        step = min(step, weights[down] if weights[down] > 0 else PENALTY + weights[down])
        weights[up] += step
        weights[down] -= step
        for i in range(len(misses)):
            misses[i] -= step * (gram[up, i] - gram[down, i])
    return (highest + lowest) / 2
