"""Reading a sketch by a camera's habits: its route, and whether it is all of a journey."""

from dataclasses import dataclass

import numpy as np

from retrieval.index.paths import STEP, UNIT, Paths
from retrieval.matching import ssdm
from retrieval.routes.finding import NO_ROUTE
from retrieval.routes.routemap import RouteMap
from retrieval.routes.shapes import distances, shape_of
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel

END_WEIGHT = 0.15
"""How much the gaps between ends count, beside the deviation, in ENN's distance."""
REACH = 0.08
"""How far beyond a route's own spread a sketch may lie and be on it."""
_SHORTLIST = 48
_PASSING_RADIUS = 0.05
_FOLLOWER_DEVIATION = 0.04
_SAME_END = 0.2
"""A track ends where the sketch does if it does so within this share of the sketch's length."""
_DOOR_WEIGHT = 0.8
_PART_BELOW, _WHOLE_ABOVE = 0.25, 0.6
_CLEAR_MAJORITY = 2 / 3


@dataclass(frozen=True, slots=True)
class Reading:
    route: int = NO_ROUTE
    wholeness: float = 0.0
    """From 0, for surely a part of a journey, to 1."""


def read(routes: RouteMap, sketch: Floats) -> Reading:
    """Of a sketch with its headings, from the sampled tracks that resemble it or follow it.

    ENN abstains if the likest journey is far from the sketch or on no route, or if the sketch is
    a part of a journey that several routes share.
    """
    outlines = routes.sample.outlines
    if not len(routes.shapes):
        return Reading()
    arrivals = np.empty((2, len(routes.shapes)), np.int64)
    _find_arrivals(outlines.points, outlines.offsets, sketch[[0, -1], :2] / UNIT, arrivals)
    passing_both = np.flatnonzero((arrivals[0] >= 0) & (arrivals[0] <= arrivals[1]))
    rough = distances(shape_of(sketch)[None], routes.shapes)[0]
    likest = np.argpartition(rough, min(_SHORTLIST, len(rough) - 1))[:_SHORTLIST]
    rows = np.union1d(likest, passing_both[:: len(passing_both) // _SHORTLIST + 1])

    deviations, end_gaps = (
        ssdm.align(sketch, outlines, rows).deviations,
        outlines.end_gaps(rows, sketch),
    )
    follows = deviations <= min(max(2 * deviations.min(), _FOLLOWER_DEVIATION), 2 * REACH)
    signs = _shared_ends(sketch, end_gaps[:, follows]) + _DOOR_WEIGHT * _door(
        sketch, outlines, arrivals
    )
    wholeness = min(max((signs - _PART_BELOW) / (_WHOLE_ABOVE - _PART_BELOW), 0), 1)
    route = _route(routes, rows, np.hypot(deviations, END_WEIGHT * np.hypot(*end_gaps)))
    agreeing = np.count_nonzero(routes.labels[rows[follows]] == route)
    is_sure = wholeness > 0 or agreeing >= _CLEAR_MAJORITY * np.count_nonzero(follows)
    return Reading(route if is_sure else NO_ROUTE, wholeness)


def _route(routes: RouteMap, rows: Ints, apart: Floats) -> int:
    least, label = apart.min(), int(routes.labels[rows[apart.argmin()]])
    if label == NO_ROUTE or least > REACH + routes.spreads[label]:
        return NO_ROUTE
    if routes.enn is None:
        return label
    # An unsteady hand puts a sketch farther from every track than tracks are from each other, so
    # that no member would take it as a neighbour. That share of the distance is taken out.
    to_sample = np.full(len(routes.labels), np.inf)
    to_sample[rows] = np.sqrt((apart - least) * (apart + least))
    return int(routes.enn.classify(to_sample[None, routes.labels != NO_ROUTE])[0])


def _shared_ends(sketch: Floats, end_gaps: Floats) -> float:
    """The share of the sketch's followers that also begin, or end, with it: the lesser."""
    shares = 1 / (1 + (end_gaps / (_SAME_END * len(sketch) * STEP)) ** 4)
    return float(shares.sum(axis=1).min()) / max(end_gaps.shape[1], 1)


def _door(sketch: Floats, outlines: Paths, arrivals: Ints) -> float:
    """From 0 to 1, how usual it is for tracks that pass both ends of the sketch to end there."""
    shares = []
    for end, arrival in zip(sketch[[0, -1]], arrivals, strict=True):
        rows = np.flatnonzero(arrival >= 0)
        gaps = outlines.end_gaps(rows, end[None]).min(axis=0)
        shares.append(np.count_nonzero(gaps <= _PASSING_RADIUS) / (len(rows) + 1))
    return float(min(shares) ** 0.5)


@kernel
def _find_arrivals(points: Ints, offsets: Ints, targets: Floats, out: Ints) -> None:
    """For each target and outline, the first sample that passes it, or -1."""
    for t in range(len(targets)):
        x, y = targets[t, 0], targets[t, 1]
        for row in range(len(offsets) - 1):
            i, out[t, row] = offsets[row], -1
            while i < offsets[row + 1]:
                gap = np.sqrt((points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2) * UNIT
                if gap <= _PASSING_RADIUS:
                    out[t, row] = i
                    break
                i += max(int((gap - _PASSING_RADIUS) / STEP), 1)  # It cannot get there sooner.
