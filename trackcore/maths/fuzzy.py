"""Fuzzy c-means, plain or with a kernel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from trackcore.arrays import Floats

Kernel = Callable[[Floats], tuple[Floats, Floats | float]]
"""Maps squared distances to those in the kernel's feature space, and gives its derivative."""

_MOST_ITERATIONS = 100


def linear(squared: Floats) -> tuple[Floats, float]:
    return squared, 1.0


@dataclass(frozen=True, slots=True)
class FuzzyCMeans:
    """Centres that minimise the sum of weight × membership ** `fuzziness` × squared distance.

    Its methods take (n, d) `points` with (n,) `weights`, such as the bins of a histogram and their
    counts, and (c, d) `centres`.

    Attributes:
        tolerance: it stops when no membership changes by more.
    """

    fuzziness: float = 2.0
    kernel: Kernel = linear
    tolerance: float = 0.01

    def fit(self, points: Floats, weights: Floats, centres: Floats) -> Floats:
        """Iterate from the given centres until the memberships converge, and return the centres."""
        last: Floats | float = np.inf
        for _ in range(_MOST_ITERATIONS):
            distances, derivatives = self._distances(points, centres)
            memberships = self._memberships(distances)
            if np.abs(memberships - last).max() < self.tolerance:
                break
            point_weights, last = memberships**self.fuzziness * weights * derivatives, memberships
            centres = point_weights @ points / point_weights.sum(axis=1, keepdims=True)
        return centres

    def memberships(self, points: Floats, centres: Floats) -> Floats:
        """(c, n) each point's membership of each cluster. Each column sums to 1."""
        return self._memberships(self._distances(points, centres)[0])

    def cost(self, points: Floats, weights: Floats, centres: Floats) -> Floats:
        """The sum that is minimised, for each of many sets of centres: (..., c, d)."""
        distances = self._distances(points, centres)[0]
        return (self._memberships(distances) ** self.fuzziness * distances).sum(axis=-2) @ weights

    def _distances(self, points: Floats, centres: Floats) -> tuple[Floats, Floats | float]:
        return self.kernel(((points - centres[..., None, :]) ** 2).sum(axis=-1) + 1e-12)

    def _memberships(self, distances: Floats) -> Floats:
        # Relative to the nearest centre, since a high power of a small distance would overflow.
        nearness = (distances.min(axis=-2, keepdims=True) / distances) ** (1 / (self.fuzziness - 1))
        return nearness / nearness.sum(axis=-2, keepdims=True)
