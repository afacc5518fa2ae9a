"""The usual speed and size at each place, and how surprising another amount is.

A table of usual amounts ends in an axis of three: the median of the logarithm, and its spread below
and above. Each entry comes from the nearest examples, however far those are.
"""

import math

import numpy as np

from retrieval.index.grid import CELL
from retrieval.sampling import shuffled
from retrieval.unusual.steps import HEADINGS, Steps
from trackcore.arrays import Floats, Ints

_NEAREST_STEPS = 400
_NEAREST_TRACKS = 30
_MOST_STEPS = 40_000
_HEADING_RADIUS = 0.05
"""Opposite headings are as unlike as places twice this far apart, in picture diagonals."""
# Each of these pairs is for below and above the median. The low side is wider: it is commoner to
# dawdle than to run, and to detect a part of something than too much.
_LEAST_SPREADS = (0.4, 0.1)
_COMMON_SHARES = (0.02, 0.9)
_COMMON_SPREADS = 2.5
"""Amounts between the quantiles `_COMMON_SHARES` lie within this many spreads of the median, so
that not every car is a surprise among more walkers."""
_DEGREES_OF_FREEDOM = 8
_SPREAD_PER_MEDIAN_DEVIATION = 1.48


def usual_speeds(steps: Steps, shape: tuple[int, int]) -> Floats:
    """(cells, headings, 3), of what is seen at a random moment, except that stops count little."""
    seconds = steps.seconds
    chances = np.minimum(seconds / np.quantile(seconds, 0.75), 1)
    order = shuffled(len(seconds))
    chosen = np.flatnonzero(order < chances * len(order))
    chosen = chosen[shuffled(len(chosen))[:_MOST_STEPS]]
    cells, headings = np.indices((math.prod(shape), HEADINGS)).reshape(2, -1)
    known = _headed(steps.places[chosen], steps.headings[chosen, 0])
    wanted = _headed(_centres(shape)[cells], headings)
    usual = _usual(known, steps.log_speeds[chosen], wanted, _NEAREST_STEPS)
    return usual.reshape(-1, HEADINGS, 3)


def usual_sizes(steps: Steps, shape: tuple[int, int]) -> Floats:
    """(cells, 3) of the tracks whose mean place is there. NaN if too few have boxes."""
    boxed = steps.sizes > 0
    if boxed.sum() < _NEAREST_TRACKS:
        return np.full((math.prod(shape), 3), np.nan, np.float32)
    known = steps.mean_places()[boxed]
    return _usual(known, np.log(steps.sizes[boxed]), _centres(shape), _NEAREST_TRACKS)


def surprise_of(excess: Floats, spread: Floats) -> Floats:
    """The logarithm of how many times rarer than the median this is, by Student's t."""
    spreads = np.maximum(excess, 0) / spread
    return (_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(spreads**2 / _DEGREES_OF_FREEDOM)


def _usual(known: Floats, amounts: Floats, wanted: Floats, nearest: int) -> Floats:
    from scipy.spatial import KDTree  # Slow to import, and not needed once this is learnt.

    near = amounts[KDTree(known).query(wanted, range(1, min(nearest, len(known)) + 1))[1]]
    low, median, high = np.quantile(near, [_COMMON_SHARES[0], 0.5, _COMMON_SHARES[1]], axis=1)
    core = _SPREAD_PER_MEDIAN_DEVIATION * np.median(np.abs(near - median[:, None]), axis=1)
    spreads = np.maximum(core, np.array([median - low, high - median]) / _COMMON_SPREADS)
    return np.column_stack([median, np.hypot(spreads.T, _LEAST_SPREADS)]).astype(np.float32)


def _centres(shape: tuple[int, int]) -> Floats:
    return (np.indices(shape).reshape(2, -1)[::-1].T + 0.5) * CELL


def _headed(places: Floats, headings: Ints) -> Floats:
    angles = headings * (math.tau / HEADINGS)
    return np.column_stack([places, *_HEADING_RADIUS * np.array([np.cos(angles), np.sin(angles)])])
