"""ε-support-vector regression of position on time.

It solves the same problem as scikit-learn's `SVR`, which the tests hold it to. A call to that
costs about a millisecond in checks alone, and tracking makes thousands.
"""

import numpy as np

from trackcore.arrays import Floats
from trackcore.maths.kernel import kernel

_MOST_STEPS = 2000


@kernel
def fit(gram: Floats, values: Floats, penalty: float, epsilon: float, tolerance: float):
    """The dual coefficients and the intercept, by sequential minimal optimisation.

    Args:
        gram: (n, n) the kernel between the samples.
        penalty: C, the most that one sample can pull.
        epsilon: misses up to this cost nothing.
    """
    weights = np.zeros(len(values))
    misses = values.copy()
    up = down = 0
    highest = lowest = 0.0
    for _ in range(_MOST_STEPS):
        highest, lowest = -np.inf, np.inf
        for i in range(len(values)):
            rising = misses[i] + (epsilon if weights[i] < 0 else -epsilon)
            falling = misses[i] + (-epsilon if weights[i] > 0 else epsilon)
            if weights[i] < penalty and rising > highest:
                up, highest = i, rising
            if weights[i] > -penalty and falling < lowest:
                down, lowest = i, falling
        if highest - lowest < tolerance:
            break
        curvature = max(gram[up, up] + gram[down, down] - 2 * gram[up, down], 1e-12)
        # The cost has a kink where a weight changes sign, so a step stops there.
        step = min(
            (highest - lowest) / curvature,
            -weights[up] if weights[up] < 0 else penalty - weights[up],
            weights[down] if weights[down] > 0 else penalty + weights[down],
        )
        weights[up] += step
        weights[down] -= step
        for i in range(len(values)):
            misses[i] -= step * (gram[up, i] - gram[down, i])
    return weights, (highest + lowest) / 2


@kernel
def similarities(these: Floats, those: Floats, bend: float, bend_seconds: float) -> Floats:
    """The kernel between times: linear for steady motion, plus a Gaussian for its bends."""
    gram = np.empty((len(these), len(those)))
    for i, this in enumerate(these):
        for j, that in enumerate(those):
            gram[i, j] = bend * np.exp(-0.5 * ((this - that) / bend_seconds) ** 2)
    return gram


@kernel
def regress(
    times: Floats, points: Floats, at: Floats, bend, bend_seconds, penalty, epsilon
) -> Floats:
    """(m, 2) the positions at other times, from (n, 2) points in object sizes."""
    middle = times.mean()
    times, at = times - middle, at - middle
    gram = similarities(times, times, bend, bend_seconds)
    towards = similarities(at, times, bend, bend_seconds)
    result = np.empty((len(at), 2))
    for axis in range(2):
        speed = np.sum(times * points[:, axis]) / (np.sum(times * times) + 1e-3)
        weights, intercept = fit(gram, points[:, axis] - speed * times, penalty, epsilon, 0.01)
        for i in range(len(at)):
            result[i, axis] = np.sum(towards[i] * weights) + intercept + speed * at[i]
    return result
