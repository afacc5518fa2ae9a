"""The twin SVM's planes (Jayadeva, Khemchandani and Chandra, 2007), one class against the rest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial.distance import cdist

from indexer.classify.sampling import fair_sample
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel

_MOST_CENTRES = 200
_MOST_SWEEPS = 100
_SETTLED = 0.01


@dataclass(frozen=True, slots=True)
class Tuning:
    """The penalties are c₁ and c₂. `width` is the Gaussian kernel's, or None for a linear one."""

    own_penalty: float
    rest_penalty: float
    ridge: float
    width: float | None


@dataclass(frozen=True, slots=True, eq=False)
class TwinPlanes:
    """For each class, a plane through its own examples and a plane through all the others."""

    width: float | None
    centres: Floats
    own: Floats
    rest: Floats

    @classmethod
    def fit(cls, features: Floats, classes: Ints, tuning: Tuning) -> Self:
        """The kernel is taken against a sample of the examples, so time grows as their number."""
        centres = features[fair_sample(classes, _MOST_CENTRES)]
        rows = _lifted(features, centres, tuning.width)
        sides = [(rows[classes == k], rows[classes != k]) for k in range(classes.max() + 1)]
        own = [
            plane(inside, outside, tuning.own_penalty, tuning.ridge) for inside, outside in sides
        ]
        rest = [plane(out, inside, tuning.rest_penalty, tuning.ridge) for inside, out in sides]
        return cls(tuning.width, centres, np.transpose(own), np.transpose(rest))

    def scores(self, features: Floats) -> Floats:
        """(m, classes) how much nearer each row lies to a class's plane than to its twin."""
        rows = _lifted(features, self.centres, self.width)
        return np.maximum(rows @ self.rest, 0) - np.maximum(rows @ self.own, 0)


def plane(near: Floats, far: Floats, penalty: float, ridge: float) -> Floats:
    """The w that minimises mean((near·w)²) / 2 + ridge × |w|² / 2 + penalty × mean(slack).

    A row's slack is how far its far·w falls short of 1. Means keep a rare class from being swamped.
    """
    gram = near.T @ near / len(near) + ridge * np.eye(near.shape[1])
    root = cholesky(gram, lower=True, check_finite=False)
    whitened = solve_triangular(root, far.T, lower=True, check_finite=False).T
    weights = np.zeros(near.shape[1])
    _descend(np.ascontiguousarray(whitened), penalty / len(far), weights)
    return solve_triangular(root.T, weights, check_finite=False)


def _lifted(features: Floats, centres: Floats, width: float | None) -> Floats:
    if width is not None:
        features = np.exp(-cdist(features, centres, "sqeuclidean") / (2 * width**2))
    return np.column_stack([features, np.ones(len(features))])


@kernel
def _descend(rows: Floats, bound: float, weights: Floats) -> None:
    """Solve the dual programme one multiplier at a time. Each lies from 0 to `bound`."""
    multipliers = np.zeros(len(rows))
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for i in range(len(rows)):
            reached, norm = 0.0, 1e-12
            for j in range(len(weights)):
                reached += rows[i, j] * weights[j]
                norm += rows[i, j] ** 2
            step = min(max(multipliers[i] + (1 - reached) / norm, 0.0), bound) - multipliers[i]
            if step:
                multipliers[i] += step
                largest = max(largest, abs(step) * norm)
                for j in range(len(weights)):
                    weights[j] += step * rows[i, j]
        if largest < _SETTLED:
            return
