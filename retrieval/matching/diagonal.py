"""An upper bound on a track's deviation from a sketch, which shows it close without aligning it.

Sketch and track have their samples equally far apart, so pairing them off in step is nearly the
best alignment of a track that follows the sketch. SSDM's costs no more than this *diagonal* does.
With some slack along the track it is an estimate, by which to choose among those of a busy route.
"""

import numpy as np

from retrieval.index.paths import STEP, UNIT, Paths, prefetch_ahead
from retrieval.matching import ssdm
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import inlined, kernel
from trackcore.maths.lanes import (
    LANES,
    Lanes,
    at_least,
    lane_numbers,
    least_of,
    load,
    load_points,
    root,
    spread,
    sum_of,
    where_less,
)
from trackcore.maths.slices import in_slices

_ROUNDING = 1.001
_DRIFT = 2 * STEP
"""Samples are not exactly a `STEP` apart. SSDM makes up for that, while a diagonal drifts."""
# What is kept of each sketch sample: the places before it, at it and after it, and then these.
_HEADING_X, _HEADING_Y, _WEIGHT, _TURNING = range(6, _FIELDS := 10)


def greatest_deviations(sketch: Floats, resampled: Paths, rows: Ints) -> Floats:
    """For each track, a deviation that it cannot be over if any part of it may match."""
    deviations = _deviations(sketch, resampled, rows, STEP / 2) * _ROUNDING + UNIT
    return np.where(deviations < _least_when_collapsed(sketch), deviations, np.inf)


def likely_deviations(sketch: Floats, resampled: Paths, rows: Ints) -> Floats:
    """Roughly the deviation of each track that keeps in step with the sketch; 0 if unknown."""
    return np.nan_to_num(_deviations(sketch, resampled, rows, _DRIFT), posinf=0)


def _deviations(sketch: Floats, resampled: Paths, rows: Ints, slack: float) -> Floats:
    """The diagonal's, if a sample may lie `slack` ahead or behind for nothing."""
    costs = np.full(len(rows), np.inf, np.float32)
    test = _in_lanes(sketch), len(sketch), sketch[len(sketch) // 2], slack
    paths = resampled.points, resampled.offsets
    in_slices(len(rows), lambda own: _diagonal_costs(*test, *paths, rows[own], costs[own]))
    return np.sqrt(costs / len(sketch))


def _least_when_collapsed(sketch: Floats) -> float:
    """An alignment that deviates less is not one that SSDM penalises for covering few samples.

    Those would lie too near each other to reach both of two samples from the sketch's two halves.
    """
    half = len(sketch) // 2
    early, late = sketch[:half], sketch[::-1][:half]
    reach = len(sketch) * (STEP / 2 + UNIT)
    gaps = np.maximum(np.linalg.norm(early[:, :2] - late[:, :2], axis=1) - reach, 0)
    return float(np.sqrt(np.sum(gaps**2 / (1 / early[:, 4] + 1 / late[:, 4])) / len(sketch)))


def _in_lanes(sketch: Floats) -> Floats:
    """`_FIELDS` rows for each `LANES` samples. The lanes that are left over weigh nothing."""
    padded = np.concatenate([sketch[:1], sketch, sketch[-1:]])[:, :2]
    table = np.zeros((-(-len(sketch) // LANES) * LANES, _FIELDS), np.float32)
    table[: len(sketch), :_TURNING] = np.hstack(
        [padded[:-2], padded[1:-1], padded[2:], sketch[:, 2:]]
    )
    table[: len(sketch), _TURNING] = (ssdm.HEADING_WEIGHT * ssdm.firmness(sketch)) ** 2
    return np.ascontiguousarray(table.reshape(-1, LANES, _FIELDS).mT).reshape(-1, LANES)


@kernel
def _diagonal_costs(
    sketch: Floats,
    size: int,
    middle: Floats,
    slack: float,
    points: Ints,
    offsets: Ints,
    rows: Ints,
    out: Floats,
) -> None:
    """Pair the sketch's middle with each track's nearest sample, and the rest in step with those.

    Each lane takes one pair. Where the sketch runs past an end of the track, that end is repeated.
    """
    for n, row in enumerate(rows):
        prefetch_ahead(points, offsets, rows, n)
        first, last = offsets[row], offsets[row + 1] - 1
        if first <= size or last + size + LANES >= len(points) or first == last:
            continue  # Whole lanes would reach out of the array, or the track has no heading.
        start = _nearest(points, first, last, middle[0], middle[1]) - size // 2
        costs = spread(0)
        for at in range(0, len(sketch), _FIELDS):
            i = start + at // _FIELDS * LANES
            back = _held_between(points, i - 1, first, last - 1)
            on = _held_between(points, i + 1, first + 1, last)
            here = _held_between(points, i, first, last)
            costs += _pair_costs(sketch, at, slack, back, here, on)
        out[n] = sum_of(costs)


@inlined
def _nearest(points: Ints, first: int, last: int, to_x: float, to_y: float) -> int:
    least, nearest = spread(np.inf), spread(0)
    for i in range(first, last + 1, LANES):
        (x, y), at = load_points(points, i), lane_numbers() + (i - first)
        dx, dy = x * UNIT - to_x, y * UNIT - to_y
        squares = where_less(last - first, at, np.inf, dx * dx + dy * dy)
        nearest = where_less(squares, least, at, nearest)
        least = where_less(squares, least, squares, least)
    return first + int(least_of(where_less(least_of(least), least, np.inf, nearest)))


@inlined
def _held_between(points: Ints, i: int, first: int, last: int) -> tuple[Lanes, Lanes]:
    """The places of the samples from i on. Those before `first` or after `last` stand for it."""
    (x, y), at = load_points(points, i), lane_numbers()
    x = where_less(at, first - i, points[first, 0], where_less(last - i, at, points[last, 0], x))
    y = where_less(at, first - i, points[first, 1], where_less(last - i, at, points[last, 1], y))
    return x * UNIT, y * UNIT


@inlined
def _pair_costs(
    sketch: Floats, at: int, slack: float, back: Lanes, here: Lanes, on: Lanes
) -> Lanes:
    far = spread(0)
    for beside in range(at, at + _HEADING_X, 2):
        for x, y in (back, here, on):
            dx, dy = x - load(sketch, beside), y - load(sketch, beside + 1)
            far += where_less(ssdm.FAR**2 / _ROUNDING, dx * dx + dy * dy, 1, 0)
    own_x, own_y = on[0] - back[0], on[1] - back[1]
    share = 1 / at_least(root(own_x * own_x + own_y * own_y), ssdm.SHORTEST_HEADING)
    own_x, own_y = own_x * share, own_y * share
    dx, dy = load(sketch, at + 2) - here[0], load(sketch, at + 3) - here[1]
    along = at_least(dx * own_x + dy * own_y, -slack)
    along = where_less(slack, along, slack, along)
    dx, dy = dx - along * own_x, dy - along * own_y
    weight = 1 + ssdm.DENSITY_WEIGHT / 9 * far
    turn_x, turn_y = load(sketch, at + _HEADING_X) - own_x, load(sketch, at + _HEADING_Y) - own_y
    cost = load(sketch, at + _WEIGHT) * weight * weight * (dx * dx + dy * dy)
    return cost + load(sketch, at + _TURNING) * (turn_x * turn_x + turn_y * turn_y)
