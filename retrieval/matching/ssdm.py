"""Sample selection by density measure (SSDM): aligning a sketch with the best part of a track.

One track sample r is chosen for each sketch sample u, in order, by dynamic programming, as in
subsequence dynamic time warping. A pair costs H² + (`HEADING_WEIGHT` × their difference in
heading)², where H = (1 + SSDM) × QSD. QSD, the query-specific distance, is from u to the piece of
track around r. SSDM is the share of the 3 × 3 pairs around (u, r) that are more than `FAR` apart.
Skipped track samples are paid for too. In a sketch of a few clicks, the clicks weigh more than
the samples between them, and headings as little as those.

A track's *deviation* is the root of the least total cost per sketch sample.

This departs from the paper in four ways:

- Samples are chosen in order, since taking each one's nearest ignores direction.
- H has 1 + SSDM where the paper has SSDM, since the paper's product ties all near tracks at zero.
- Costs are squared, and QSD is to a piece of track and not to a point. Both find more partial
  sketches.
- Heading counts, since a hand keeps direction better than place.
"""

import math
from dataclasses import dataclass

import numpy as np

from retrieval.index import paths
from retrieval.index.paths import STEP, UNIT, Paths
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel
from trackcore.maths.lanes import (
    LANES,
    Lanes,
    aligned_rows,
    load,
    load_points,
    prefetch_run,
    root,
    spread,
    store,
    where_less,
)
from trackcore.maths.slices import in_slices

FAR = 0.05
"""The paper's λ, in picture diagonals."""
DENSITY_WEIGHT = 1.0
HEADING_WEIGHT = paths.HEADING_WEIGHT
SHORTEST_HEADING = STEP / 4
"""The heading of a shorter move is scaled down with it, since it is mostly noise."""
SHORT_MATCH_PENALTY = 0.5
"""The most deviation added when a sketch collapses onto few samples, as a reversed one does."""

# What is kept of each track sample. The last two count the samples beside it that are far from
# the sketch's previous sample, and from its present one.
_X, _Y, _HEADING_X, _HEADING_Y, _TOTAL, _ORIGIN, _FAR_BEFORE, _FAR_HERE = range(_FIELDS := 8)


@dataclass(frozen=True, slots=True)
class Alignment:
    """For each track, its deviation, and the first and last sample that matched."""

    deviations: Floats
    firsts: Ints
    lasts: Ints


def with_headings(path: Floats, weights: Floats | float = 1.0) -> Floats:
    """(n, 5) each sample's position, unit direction and weight. The weights' mean must be 1."""
    padded = np.concatenate([path[:1], path, path[-1:]])
    moves = padded[2:] - padded[:-2]
    headings = moves / np.maximum(np.hypot(moves[:, :1], moves[:, 1:]), SHORTEST_HEADING)
    return np.column_stack([path, headings, np.broadcast_to(weights, len(path))]).astype(np.float32)


def firmness(sketch: Floats) -> float:
    """How much all else counts beside a sketch's clicks, as a factor on distances; 1 if drawn."""
    return math.sqrt(sketch[:, 4].min())


def deviation_at(tolerance: float) -> float:
    """The deviation of a slightly wavering track that runs beside a sketch at this distance."""
    apart = [math.hypot(tolerance, (u - r) * STEP) > FAR for u in range(3) for r in range(3)]
    return 1.1 * tolerance * (1 + DENSITY_WEIGHT * sum(apart) / 9)


def align(
    sketch: Floats,
    resampled: Paths,
    rows: Ints,
    limits: Ints | None = None,
    shifts: Floats | None = None,
) -> Alignment:
    """Align a sketch, with its headings, to the best part of each of these resampled paths.

    Args:
        limits: (2, n) for each row, the latest sample at which the part may start, and the earliest
            at which it may end.
        shifts: (n, 2) a translation to apply to each path first.
    """
    sizes = resampled.sizes(rows)
    latest_firsts, earliest_lasts = np.stack([sizes, sizes * 0]) if limits is None else limits
    shifts = np.zeros((len(rows), 2), np.float32) if shifts is None else shifts
    costs = np.empty(len(rows), np.float32)
    firsts, lasts = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)

    def align_some(own: slice) -> None:
        order = np.argsort(np.minimum(sizes[own], 2**16 - 1).astype(np.uint16), kind="stable")
        cells = aligned_rows((sizes[own].max(initial=0) + 2) * _FIELDS)
        paths = resampled.points, resampled.offsets[rows[own]], sizes[own], order
        bounds = latest_firsts[own], earliest_lasts[own], shifts[own]
        weights = HEADING_WEIGHT * firmness(sketch), DENSITY_WEIGHT
        _align_all(sketch, *paths, *bounds, *weights, cells, costs[own], firsts[own], lasts[own])

    in_slices(len(rows), align_some)
    covered = (lasts - firsts + 1) / len(sketch)
    penalty = SHORT_MATCH_PENALTY * np.maximum(1 - 2 * covered, 0)
    return Alignment(np.sqrt(costs / len(sketch) + penalty**2), firsts, lasts)


@kernel
def _align_all(
    sketch: Floats,
    points: Ints,
    starts: Ints,
    sizes: Ints,
    order: Ints,
    latest_firsts: Ints,
    earliest_lasts: Ints,
    shifts: Floats,
    heading_weight: float,
    density_weight: float,
    cells: Floats,
    costs: Floats,
    firsts: Ints,
    lasts: Ints,
) -> None:
    """Align `LANES` tracks of similar length at a time, and fill `costs`, `firsts` and `lasts`.

    In `cells`, each track is a column. Its sample r has the rows from (r + 1) × `_FIELDS` on, and
    its end samples are repeated as padding.
    """
    facts = np.zeros((5, LANES), np.float32)
    dealt = np.zeros((len(cells) // _FIELDS * LANES, 2), np.uint16)
    # A point is copied as one number.
    source, target = points.view(np.uint32), dealt.view(np.uint32)
    for group in range(0, len(order), LANES):
        members = order[group : group + LANES]
        longest = 0
        for member in members:
            longest = max(longest, sizes[member])
        for lane, member in enumerate(members):
            coming = order[min(group + LANES + lane, len(order) - 1)]
            prefetch_run(points, starts[coming], sizes[coming])
            start, last = starts[member], sizes[member] - 1
            for r in range(-1, longest + 1):
                sample = np.uint64(start + min(max(r, 0), last))
                target[np.uint64((r + 1) * LANES + lane), 0] = source[sample, 0]
            facts[0, lane], facts[1, lane] = shifts[member, 0], shifts[member, 1]
            facts[2, lane], facts[3, lane] = latest_firsts[member], earliest_lasts[member]
            facts[4, lane] = sizes[member]
        _prepare(dealt, cells, longest, load(facts, 0), load(facts, 1), load(facts, 2))
        _accumulate_costs(sketch, cells, longest, heading_weight, density_weight)
        for row, found in enumerate(_cheapest(cells, longest, load(facts, 3), load(facts, 4))):
            store(facts, row, found)
        for lane, member in enumerate(members):
            costs[member], firsts[member] = facts[0, lane], facts[1, lane]
            lasts[member] = facts[2, lane]


@kernel
def _prepare(
    dealt: Ints, cells: Floats, size: int, shift_x: Lanes, shift_y: Lanes, latest_first: Lanes
) -> None:
    """Move the samples into diagonals, find their headings, and say where a match may begin."""
    for r in range(size + 2):
        x, y = load_points(dealt, r * LANES)
        store(cells, r * _FIELDS + _X, x * UNIT + shift_x)
        store(cells, r * _FIELDS + _Y, y * UNIT + shift_y)
    for r in range(size):
        at = (r + 1) * _FIELDS
        dx = load(cells, at + _FIELDS + _X) - load(cells, at - _FIELDS + _X)
        dy = load(cells, at + _FIELDS + _Y) - load(cells, at - _FIELDS + _Y)
        length = root(dx * dx + dy * dy)
        length = where_less(length, SHORTEST_HEADING, SHORTEST_HEADING, length)
        store(cells, at + _HEADING_X, dx / length)
        store(cells, at + _HEADING_Y, dy / length)
        store(cells, at + _TOTAL, where_less(latest_first, r, np.inf, 0))
        store(cells, at + _ORIGIN, spread(r))


@kernel
def _is_far(cells: Floats, at: int, x: float, y: float) -> Lanes:
    dx, dy = load(cells, at + _X) - x, load(cells, at + _Y) - y
    return where_less(FAR**2, dx * dx + dy * dy, 1, 0)


@kernel
def _accumulate_costs(
    sketch: Floats, cells: Floats, size: int, heading_weight: float, density_weight: float
) -> None:
    """Run the dynamic programme over the sketch's samples.

    It leaves the least cost of ending on each track sample in `_TOTAL`, and the sample on which
    that alignment began in `_ORIGIN`.
    """
    end = (size + 1) * _FIELDS
    for at in range(_FIELDS, end, _FIELDS):
        far = spread(0)
        for beside in (at - _FIELDS, at, at + _FIELDS):
            far += _is_far(cells, beside, sketch[0, 0], sketch[0, 1])
        store(cells, at + _FAR_BEFORE, far)
        store(cells, at + _FAR_HERE, far)
    for u in range(len(sketch)):
        x, y, heading_x, heading_y = sketch[u, 0], sketch[u, 1], sketch[u, 2], sketch[u, 3]
        own_weight, ahead = sketch[u, 4], min(u + 1, len(sketch) - 1)
        next_x, next_y = sketch[ahead, 0], sketch[ahead, 1]
        behind, level = _is_far(cells, 0, next_x, next_y), _is_far(cells, _FIELDS, next_x, next_y)
        stepping = np.inf if u == 0 else 0.0  # The first has no sample to step from.
        step, step_origin, skip, skip_origin = spread(np.inf), spread(0), spread(np.inf), spread(0)
        for at in range(_FIELDS, end, _FIELDS):
            beyond = _is_far(cells, at + _FIELDS, next_x, next_y)
            far_here, far_after = load(cells, at + _FAR_HERE), behind + level + beyond
            far = load(cells, at + _FAR_BEFORE) + far_here + far_after
            store(cells, at + _FAR_BEFORE, far_here)
            store(cells, at + _FAR_HERE, far_after)
            behind, level = level, beyond

            own_x, own_y = load(cells, at + _HEADING_X), load(cells, at + _HEADING_Y)
            dx, dy = x - load(cells, at + _X), y - load(cells, at + _Y)
            along = dx * own_x + dy * own_y
            along = where_less(along, -STEP / 2, -STEP / 2, along)
            along = where_less(STEP / 2, along, STEP / 2, along)
            dx, dy = dx - along * own_x, dy - along * own_y
            weight = 1 + density_weight / 9 * far
            turn_x, turn_y = heading_x - own_x, heading_y - own_y
            cost = own_weight * weight * weight * (dx * dx + dy * dy)
            cost += heading_weight**2 * (turn_x * turn_x + turn_y * turn_y)

            stay, stay_origin = load(cells, at + _TOTAL), load(cells, at + _ORIGIN)
            least = where_less(stay, step, stay, step)
            origin = where_less(stay, step, stay_origin, step_origin)
            skip_origin = where_less(skip, least, skip_origin, origin)
            skip = where_less(skip, least, skip, least) + cost
            store(cells, at + _TOTAL, skip)
            store(cells, at + _ORIGIN, skip_origin)
            step, step_origin = stay + stepping, stay_origin


@kernel
def _cheapest(
    cells: Floats, size: int, earliest_last: Lanes, own_size: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Each track's least cost, with the first and last sample of that alignment."""
    cost, first, last = spread(np.inf), spread(0), spread(0)
    for r in range(size):
        at = (r + 1) * _FIELDS
        total = where_less(r, own_size, load(cells, at + _TOTAL), np.inf)
        total = where_less(r, earliest_last, np.inf, total)
        first = where_less(total, cost, load(cells, at + _ORIGIN), first)
        last = where_less(total, cost, r, last)
        cost = where_less(total, cost, total, cost)
    return cost, first, last
