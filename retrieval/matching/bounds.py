"""Lower bounds on a track's deviation from a sketch, which rule it out without aligning it.

`passing_near` reads only the grid. `least_deviations` reads the track's points, and is far tighter.
"""

import numpy as np

from retrieval.index.grid import CELL, Bits, Grid, count_of
from retrieval.index.paths import STEP, UNIT, Paths, prefetch_ahead
from retrieval.matching import ssdm
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel
from trackcore.maths.lanes import (
    LANES,
    Lanes,
    at_least,
    lane_numbers,
    least_of,
    load,
    load_points,
    magnitude,
    root,
    spread,
    store,
    sum_of,
    where_less,
)
from trackcore.maths.slices import in_slices

_SAMPLES_PER_PROBE = 4
_MOST_PROBES = 12
_BYTES_A_TRACK = 100
"""A probe is worth reading about so many bytes of the grid for each track that it may rule out."""
_ROUNDING = 0.001
_SAMPLES_PER_STRETCH = 6
_MOST_STRETCHES = 8
_LONGEST_STEP = 1.5 * STEP
_HALF_PIECE = STEP / 2 / UNIT
_NOWHERE = 1e9
_REACHES = np.geomspace(STEP, 2, 64)


def passing_near(sketch: Floats, grid: Grid, deviation: float, among: Bits) -> Bits:
    """Those `among` some tracks that pass near enough to a few probes to be within `deviation`."""
    count = min(len(sketch) // _SAMPLES_PER_PROBE + 2, _MOST_PROBES)
    evenly = np.linspace(0, len(sketch) - 1, count).round().astype(int)
    clicks = np.flatnonzero(sketch[:, 4] > 1)
    probes = sketch[clicks if len(clicks) else evenly, :2]
    # A track that stays some reach from a probe stays a gap from each other sample.
    between = np.linalg.norm(probes[:, None] - sketch[:, :2], axis=2)
    gaps = _REACHES[:, None, None] - between
    density = 1 + ssdm.DENSITY_WEIGHT * (gaps > ssdm.FAR + _LONGEST_STEP)
    least = ((density * np.maximum(gaps - STEP / 2, 0)) ** 2 * sketch[:, 4]).mean(axis=2)
    reaches = np.append(_REACHES, np.inf)[(least <= deviation**2).sum(axis=0)]
    found, is_covered = among, np.zeros(len(probes), np.bool_)
    for n in np.roll(np.arange(len(probes)), 1):  # The two ends rule out most.
        cost = (reaches[n] / CELL + 1) ** 2 * len(found)
        if not is_covered[n] and cost < _BYTES_A_TRACK * count_of(found):
            found = found & grid.near(probes[n, None], reaches[n])
            is_covered |= np.linalg.norm(probes - probes[n], axis=1) <= reaches
    return found


def least_deviations(
    sketch: Floats, resampled: Paths, rows: Ints, *, whole: bool = False
) -> Floats:
    """For each track, a deviation that it cannot be under.

    The sketch is cut into a few *stretches*, each in a box that lies along it. All the samples of a
    stretch are charged for the track's sample that is nearest the box in place and heading. If the
    track is to match `whole`, each of its samples may be charged for its nearest box instead.
    """
    costs = np.zeros(len(rows), np.float32)
    turning = ssdm.HEADING_WEIGHT * ssdm.firmness(sketch)
    track_weight = float(sketch[:, 4].min() / sketch[:, 4].max()) * whole
    test = _stretches(sketch), (_isolation(sketch) / UNIT) ** 2, turning**2, track_weight
    paths = resampled.points, resampled.offsets
    in_slices(len(rows), lambda own: _least_costs(*test, *paths, rows[own], costs[own]))
    return np.maximum(np.sqrt(costs / len(sketch)) * (1 - _ROUNDING) - UNIT, 0)


def _isolation(sketch: Floats) -> float:
    """Two samples that are this far apart have all their neighbours `FAR` apart."""
    return ssdm.FAR + _LONGEST_STEP + float(np.abs(np.diff(sketch[:, :2] @ [1, 1j])).max())


def _stretches(sketch: Floats) -> Floats:
    """A row for each stretch, as `_least_costs` unpacks it. Places are in `UNIT`s.

    The last two columns are the weight of its heaviest sample, and how many such it adds up to.
    """
    count = min(-(-len(sketch) // _SAMPLES_PER_STRETCH), _MOST_STRETCHES)
    # Those at the ends are the shortest, since that is where a track that turns off is furthest.
    edges = np.rint(len(sketch) * np.sin(np.linspace(0, np.pi / 2, count + 1)) ** 2).astype(int)
    places, headings = sketch[:, :2] @ [1, 1j] / UNIT, sketch[:, 2:4] @ [1, 1j]

    def over_each(operation: np.ufunc, values: Floats) -> Floats:
        return operation.reduceat(values, edges[:-1])

    # Multiplying by these turns each stretch to run along the real axis.
    turns = np.exp(-1j * np.angle(over_each(np.add, headings)))
    turned = np.stack([places, headings], axis=1) * turns.repeat(np.diff(edges))[:, None]
    parts = turned.view(np.float64)
    least, most = over_each(np.minimum, parts), over_each(np.maximum, parts)
    heaviest = over_each(np.maximum, sketch[:, 4])
    return np.column_stack(
        [
            *(turns.real, turns.imag, (least + most)[:, :2] / 2, (most - least)[:, :2] / 2),
            *(least[:, 2], np.maximum(-least[:, 3], most[:, 3])),
            *(heaviest * UNIT**2, over_each(np.add, sketch[:, 4]) / heaviest),
        ]
    ).astype(np.float32)


@kernel
def _least_costs(
    stretches: Floats,
    isolated: float,
    turning: float,
    track_weight: float,
    points: Ints,
    offsets: Ints,
    rows: Ints,
    out: Floats,
) -> None:
    """Each lane takes one of a track's samples, which stands for the piece of track around it."""
    least = np.empty((len(stretches), LANES), np.float32)
    for n, row in enumerate(rows):
        prefetch_ahead(points, offsets, rows, n)
        first, last = offsets[row], offsets[row + 1] - 1
        if first == 0 or last + LANES >= len(points):  # Whole lanes would reach out of the array.
            continue
        for k in range(len(stretches)):
            store(least, k, spread(np.inf))
        of_track = spread(0)
        for i in range(first, last + 1, LANES):
            (back_x, back_y), (on_x, on_y) = load_points(points, i - 1), load_points(points, i + 1)
            (x, y), at = load_points(points, i), lane_numbers() + (i - first)
            dx = where_less(at, last - first, on_x, x) - where_less(0, at, back_x, x)
            dy = where_less(at, last - first, on_y, y) - where_less(0, at, back_y, y)
            share = 1 / at_least(root(dx * dx + dy * dy), ssdm.SHORTEST_HEADING / UNIT)
            dx, dy, x = dx * share, dy * share, where_less(last - first, at, _NOWHERE, x)
            nearest = spread(np.inf)
            for k in range(len(stretches)):
                cos, sin, middle_along, middle_across = _four(stretches, k, 0)
                half_length, half_width, least_forward, most_sideways = _four(stretches, k, 4)
                forward, sideways = dx * cos - dy * sin, magnitude(dx * sin + dy * cos)
                along = magnitude(x * cos - middle_along - y * sin) - _HALF_PIECE
                across = magnitude(x * sin - middle_across + y * cos) - _HALF_PIECE * sideways
                gap = _excess(along - half_length, across - half_width)
                gap = where_less(isolated, gap, (1 + ssdm.DENSITY_WEIGHT) ** 2 * gap, gap)
                turn = _excess(least_forward - forward, sideways - most_sideways)
                cost, before = stretches[k, 8] * gap + turning * turn, load(least, k)
                store(least, k, where_less(cost, before, cost, before))
                nearest = where_less(cost, nearest, cost, nearest)
            of_track += where_less(last - first, at, 0, nearest)
        for k in range(len(stretches)):
            out[n] += stretches[k, 9] * least_of(load(least, k))
        if track_weight:
            out[n] = max(out[n], track_weight * sum_of(of_track))


@kernel
def _four(table: Floats, row: int, first: int) -> tuple[float, float, float, float]:
    return table[row, first], table[row, first + 1], table[row, first + 2], table[row, first + 3]


@kernel
def _excess(a: Lanes, b: Lanes) -> Lanes:
    """The squared length of a vector, without its negative parts."""
    a, b = at_least(a, 0), at_least(b, 0)
    return a * a + b * b
