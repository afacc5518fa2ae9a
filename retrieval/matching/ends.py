"""How far a track's two ends are from a sketch's, which counts if that is of a whole journey."""

import numpy as np

from retrieval.index.paths import UNIT
from retrieval.index.spans import nth_least
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel

END_WEIGHTS = (0.15, 0.7)
"""How much the gaps count beside the deviation: along the sketch, and across it. A tracker may pick
an object up late, but not in another lane."""
_SAMPLED_EVERY = 32


def end_gaps(sketch: Floats, end_points: Ints) -> Floats:
    """The weighted gap of each row of `Shard.end_points` from the (n, 5) sketch with headings."""
    places, along = sketch[[0, -1], :2], sketch[[0, -1], 2:4]
    across = along[:, ::-1] * (-1, 1)
    terms = [places / UNIT, along * (END_WEIGHTS[0] * UNIT), across * (END_WEIGHTS[1] * UNIT)]
    places, along, across = np.array(terms, np.float32).reshape(3, 4)
    gaps = np.empty(len(end_points), np.float32)
    _weigh(places, along, across, end_points.ravel(), gaps)
    return gaps


def nearest_by_ends(sketch: Floats, end_points: Ints, count: int) -> Ints:
    """About `count` rows with the least gaps. A sample says how large those are."""
    gaps = end_gaps(sketch, end_points)
    return np.flatnonzero(gaps < nth_least(gaps[::_SAMPLED_EVERY], count // _SAMPLED_EVERY + 1))


@kernel
def _weigh(places: Floats, along: Floats, across: Floats, ends: Ints, out: Floats) -> None:
    """The arrays are flat, with x and y of the start and of the end, so that this vectorises."""
    for n in range(len(out)):
        squares = np.float32(0)
        for x in (0, 2):
            dx = np.float32(ends[4 * n + x]) - places[x]
            dy = np.float32(ends[4 * n + x + 1]) - places[x + 1]
            squares += (dx * along[x] + dy * along[x + 1]) ** 2
            squares += (dx * across[x] + dy * across[x + 1]) ** 2
        out[n] = np.sqrt(squares)
