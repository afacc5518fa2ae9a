"""Fuzzy c-means, plain or with a kernel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from trackcore.arrays import Floats

Kernel = Callable[[Floats], tuple[Floats, Floats | float]]
"""From squared distances to those in the kernel's feature space, and the slope of that function."""

_MOST_ROUNDS = 100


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
        """The centres that it settles on, starting from these."""
        last: Floats | float = np.inf
        for _ in range(_MOST_ROUNDS):
            distances, slopes = self._distances(points, centres)
            shares = self._shares(distances)
            if np.abs(shares - last).max() < self.tolerance:
                break
            pulls, last = shares**self.fuzziness * weights * slopes, shares
            centres = pulls @ points / pulls.sum(axis=1, keepdims=True)
        return centres

    def memberships(self, points: Floats, centres: Floats) -> Floats:
        """(c, n) how far each point belongs to each centre. A point's add up to 1."""
        return self._shares(self._distances(points, centres)[0])

    def cost(self, points: Floats, weights: Floats, centres: Floats) -> Floats:
        """The sum that is minimised, for each of many sets of centres: (..., c, d)."""
        distances = self._distances(points, centres)[0]
        return (self._shares(distances) ** self.fuzziness * distances).sum(axis=-2) @ weights

    def _distances(self, points: Floats, centres: Floats) -> tuple[Floats, Floats | float]:
        return self.kernel(((points - centres[..., None, :]) ** 2).sum(axis=-1) + 1e-12)

    def _shares(self, distances: Floats) -> Floats:
        nearness = distances ** (-1 / (self.fuzziness - 1))
        return nearness / nearness.sum(axis=-2, keepdims=True)
