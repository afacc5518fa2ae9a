"""When tracks were in an area, and when they crossed a line.

A track is in an area even if it was so only between two of its points. It is also in an area on a
door if it appeared or vanished, upright and away from the picture's edge, with its middle there.

Jitter counts once. A track has crossed a line when it gets `JITTER` beyond it, or ends there,
unless it is back within `FLICKER_SECONDS`. It has not left an area if it is back within
`JITTER_SECONDS`, and moved under twice `JITTER` meanwhile.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from retrieval.index.grid import CELL, Bits
from retrieval.index.paths import RIM, UNIT, prefetch_ahead
from retrieval.index.shard import Shard
from retrieval.index.spans import Spans
from retrieval.model.directions import Way
from retrieval.model.inputs import Points
from trackcore.arrays import Flags, Floats, Ints
from trackcore.maths.kernel import inlined, kernel
from trackcore.maths.lanes import LANES, lane_numbers, least_of, load_points, spread, where_less
from trackcore.maths.slices import in_slices

JITTER = 0.015
"""Hysteresis: a crossing counts once the track is this far past the line, in picture diagonals."""
JITTER_SECONDS = 2.0
"""A visit goes on if the track is back this soon, and stayed near where it left the area."""
FLICKER_SECONDS = 0.5
"""A crossing that is undone this soon was a box that jumped, and neither way counts."""
WAYS: dict[Way, int] = {"left_to_right": 1, "right_to_left": -1}

# Stored points are whole numbers of UNITs, so after this nudge none lies exactly on an edge.
_NUDGE = np.sqrt([2.0, 3.0]) / 100
_ROUNDING = 0.999
_TILE_BITS = 10
"""A tile is 2 ** this many `UNIT`s wide."""

_Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in `UNIT`s."""


class AreaTest:
    """A polygon in picture fractions, ready to be tested against traces."""

    def __init__(self, corners: Points, scale: Floats) -> None:
        self._corners = _in_diagonals(corners, scale)
        self.centre = self._corners.mean(axis=0)
        self._ring = np.vstack([self._corners, self._corners[:1]]) / UNIT + _NUDGE
        self._edge_tiles = _summed_edge_tiles(self._ring)

    def nearby(self, shard: Shard) -> Bits:
        return shard.grid.within(self._corners)

    def encloses(self, points: Floats) -> bool:
        """Whether any of these points, in diagonals, lies inside."""
        stored = (points / UNIT).clip(0).astype(np.uint16)
        return any(_encloses(self._ring, x, y) for x, y in stored)

    def events(self, shard: Shard, rows: Ints, dwell_seconds: float = 0.0) -> Spans:
        """Each visit, by row and then by time. Tracks with none of `dwell_seconds` may be left out.

        Nobody's feet enter an area that is drawn on a door. So someone who appears or vanishes with
        their middle in the area, and never sets foot in it, visits it at that moment.
        """
        visits = _run_kernel(
            _visits, shard, rows, self._ring, self._edge_tiles, float(dwell_seconds)
        )
        if dwell_seconds:
            return visits
        is_in = np.zeros((len(rows), 2), np.bool_)
        _mark_doorways(self._ring, shard.doorways, rows, is_in)
        if not is_in.any():
            return visits
        is_in[np.isin(rows, visits.rows)] = False
        numbers, ends = np.nonzero(is_in)
        moments = np.where(ends, shard.ends[rows[numbers]], shard.starts[rows[numbers]])
        both = Spans.concatenate([visits, Spans.of(rows[numbers], moments, moments)])
        return both[np.argsort(both.rows, kind="stable")]


class LineTest:
    """A line in picture fractions, ready to be tested against traces."""

    def __init__(self, ends: Points, scale: Floats) -> None:
        self._ends = _in_diagonals(ends, scale)
        self.centre = self._ends.mean(axis=0)

    def nearby(self, shard: Shard) -> Bits:
        return shard.grid.near(self._points(CELL / 2), CELL / 2)

    def enters(self, area: AreaTest) -> bool:
        return area.encloses(self._points(JITTER / 2))

    def way_towards(self, points: Floats) -> int:
        """The one of `WAYS` that leads to the side on which all these points lie; else 0."""
        along, offsets = self._ends[1] - self._ends[0], points - self._ends[0]
        rightward = offsets @ (-along[1], along[0]) / np.hypot(*along)
        return int((rightward > JITTER).all()) - int((rightward < -JITTER).all())

    def _points(self, spacing: float) -> Floats:
        """Points along the line, at most this far apart."""
        count = int(math.dist(*self._ends) / spacing) + 2
        return np.linspace(self._ends[0], self._ends[1], count)

    def events(self, shard: Shard, rows: Ints) -> Spans:
        """Each moment of crossing, by row and then by time. Its value is one of `WAYS`."""
        return _run_kernel(_crossings, shard, rows, self._ends / UNIT + _NUDGE)


def _in_diagonals(points: Points, scale: Floats) -> Floats:
    """Scale a figure. Drawn up to the picture's edge, it takes in tracks on it but not beyond."""
    return np.clip(np.array(points) * scale, RIM / 2, scale - RIM / 2)


def _summed_edge_tiles(ring: Floats) -> Ints:
    """A summed-area table of the tiles that the polygon's edges touch, to skip most steps."""
    side = 2 ** (16 - _TILE_BITS)
    along = np.linspace(ring[:-1], ring[1:], 4 * side).reshape(-1, 2) / 2**_TILE_BITS
    touched = np.zeros((side + 1, side + 1), np.int32)
    for margin in ((-0.2, -0.2), (-0.2, 0.2), (0.2, -0.2), (0.2, 0.2)):
        x, y = (along + margin).clip(0, side - 1).astype(int).T
        touched[y + 1, x + 1] = 1
    return touched.cumsum(0).cumsum(1)


def _run_kernel(find: Callable[..., int], shard: Shard, rows: Ints, *figure: Any) -> Spans:
    pieces = in_slices(len(rows), lambda own: _events_of(find, shard, rows[own], *figure))
    return Spans.concatenate(pieces)


def _events_of(find: Callable[..., int], shard: Shard, rows: Ints, *figure: Any) -> Spans:
    """Run `_visits` or `_crossings`, again with a larger buffer if it finds more than fit."""
    traces = shard.traces
    room = 2 * len(rows)
    while True:
        found = np.empty((4, room + 1))
        count = find(traces.points, traces.times, traces.offsets, rows, *figure, found)
        if count <= room:
            break
        room = count
    event_rows = found[0, :count].astype(np.int64)
    begins, ends = shard.starts[event_rows], shard.ends[event_rows]
    starts, stops = np.minimum(found[1:3, :count] + begins, ends)
    return Spans(event_rows, starts, stops, found[3, :count])


@kernel
def _crossings(
    points: Ints, times: Floats, offsets: Ints, rows: Ints, line: Floats, out: Floats
) -> int:
    """Write each crossing to a column of `out`: its row, its time twice, and its direction.

    Returns how many there are. Those that do not fit overwrite the last column, which is spare.
    """
    ax, ay = line[0, 0], line[0, 1]
    length = math.hypot(line[1, 0] - ax, line[1, 1] - ay)
    ux, uy = (line[1, 0] - ax) / length, (line[1, 1] - ay) / length
    along, across = ax * ux + ay * uy, ay * ux - ax * uy
    box = along, across, along + length, across

    def rightward_at(i: int) -> float:
        return (points[i, 1] - ay) * ux - (points[i, 0] - ax) * uy

    count = 0
    for n, row in enumerate(rows):
        prefetch_ahead(points, offsets, rows, n)
        prefetch_ahead(times, offsets, rows, n)
        first, last = _part_in_box(points, offsets[row], offsets[row + 1] - 1, box, ux, uy)
        if first > last:
            continue
        while first > offsets[row] and abs(rightward_at(first)) <= JITTER / UNIT:
            first -= 1
        while last < offsets[row + 1] - 1 and abs(rightward_at(last)) <= JITTER / UNIT:
            last += 1
        before = rightward_at(first)
        side, net, moment, counted_at = before > 0, 0, 0.0, -np.inf
        for i in range(first + 1, last + 1):
            rightward = rightward_at(i)
            if (rightward > 0) != (before > 0):
                share = before / (before - rightward)
                x = (1 - share) * points[i - 1, 0] + share * points[i, 0]
                y = (1 - share) * points[i - 1, 1] + share * points[i, 1]
                if 0 <= (x - ax) * ux + (y - ay) * uy <= length:
                    net += 1 if rightward > 0 else -1
                    moment = (1 - share) * times[i - 1] + share * times[i]
            before = rightward
            if abs(rightward) > JITTER / UNIT or i == last:
                has_crossed = net != 0 and (rightward > 0) != side
                if has_crossed and moment - counted_at < FLICKER_SECONDS:
                    count, counted_at = count - 1, -np.inf
                elif has_crossed:
                    slot = min(count, out.shape[1] - 1)
                    out[0, slot], out[1, slot], out[2, slot] = row, moment, moment
                    out[3, slot] = -1 if side else 1
                    count, counted_at = count + 1, moment
                side, net = rightward > 0, 0
    return count


@kernel
def _visits(
    points: Ints,
    times: Floats,
    offsets: Ints,
    rows: Ints,
    ring: Floats,
    tiles: Ints,
    least_seconds: float,
    out: Floats,
) -> int:
    """Write each visit to a column of `out`: its row, start and end.

    Returns how many there are. Those that do not fit overwrite the last column, which is spare.
    """
    count = slot = 0
    box = ring[:, 0].min(), ring[:, 1].min(), ring[:, 0].max(), ring[:, 1].max()
    for n, row in enumerate(rows):
        prefetch_ahead(points, offsets, rows, n)
        prefetch_ahead(times, offsets, rows, n)
        first, last = _part_in_box(points, offsets[row], offsets[row + 1] - 1, box, 1.0, 0.0)
        if first > last or times[last] - times[first] < _ROUNDING * least_seconds:
            continue
        inside = _encloses(ring, points[first, 0], points[first, 1])
        left_at, left_after = -np.inf, first
        if inside:
            slot, count = min(count, out.shape[1] - 1), count + 1
            out[0, slot], out[1, slot], out[3, slot] = row, times[first], 0
        for i in range(first, last):
            x0, y0, x1, y1 = points[i, 0], points[i, 1], points[i + 1, 0], points[i + 1, 1]
            left, right = min(x0, x1) >> _TILE_BITS, (max(x0, x1) >> _TILE_BITS) + 1
            top, bottom = min(y0, y1) >> _TILE_BITS, (max(y0, y1) >> _TILE_BITS) + 1
            if tiles[bottom, right] + tiles[top, left] == tiles[top, right] + tiles[bottom, left]:
                continue
            share = _next_edge(ring, points, i, -1.0)
            while share <= 1:
                moment = (1 - share) * times[i] + share * times[i + 1]
                inside = not inside
                if not inside:
                    out[2, slot], left_at, left_after = moment, moment, i
                elif moment - left_at > JITTER_SECONDS or _strays(points, left_after + 1, i + 1):
                    slot, count = min(count, out.shape[1] - 1), count + 1
                    out[0, slot], out[1, slot], out[3, slot] = row, moment, 0
                share = _next_edge(ring, points, i, share)
        if inside:
            out[2, slot] = np.inf
    return count


@inlined
def _part_in_box(
    points: Ints, first: int, last: int, box: _Box, cos: float, sin: float
) -> tuple[int, int]:
    """Narrow a trace's points to those of its steps that may touch a box. If none, first > last.

    The box is measured along and across the direction (cos, sin).
    """
    if first == last or last + LANES >= len(points):
        return first, last
    left, top, right, bottom = box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1
    earliest = latest = spread(np.inf)  # The latest is negated.
    for i in range(first, last, LANES):
        (x0, y0), (x1, y1) = load_points(points, i), load_points(points, i + 1)
        x0, y0 = x0 * cos + y0 * sin, y0 * cos - x0 * sin
        x1, y1 = x1 * cos + y1 * sin, y1 * cos - x1 * sin
        step = lane_numbers() + (i - first)
        own = where_less(step, last - first, step, np.inf)
        own = where_less(x0, left, where_less(x1, left, np.inf, own), own)
        own = where_less(y0, top, where_less(y1, top, np.inf, own), own)
        own = where_less(right, x0, where_less(right, x1, np.inf, own), own)
        own = where_less(bottom, y0, where_less(bottom, y1, np.inf, own), own)
        earliest = where_less(own, earliest, own, earliest)
        latest = where_less(own, np.inf, 0 - own, latest)
    if least_of(earliest) == np.inf:
        return last, first
    return first + int(least_of(earliest)), first - int(least_of(latest)) + 1


@kernel
def _mark_doorways(ring: Floats, doorways: Ints, rows: Ints, out: Flags) -> None:
    """Flag the ends of these tracks whose doorway is in the polygon."""
    for n, row in enumerate(rows):
        for end in range(2):
            x, y = doorways[row, end, 0], doorways[row, end, 1]
            out[n, end] = x > 0 and _encloses(ring, x, y)


@inlined
def _encloses(ring: Floats, x: int, y: int) -> bool:
    """Whether a point is in the polygon, by ray casting."""
    inside = False
    for k in range(len(ring) - 1):
        ax, ay, bx, by = ring[k, 0], ring[k, 1], ring[k + 1, 0], ring[k + 1, 1]
        if (ay > y) != (by > y) and x < ax + (y - ay) / (by - ay) * (bx - ax):
            inside = not inside
    return inside


@inlined
def _next_edge(ring: Floats, points: Ints, i: int, after: float) -> float:
    """Where the step from point i next crosses an edge, as a share of it above `after`, or ∞."""
    least = np.inf
    x0, y0 = np.float64(points[i, 0]), np.float64(points[i, 1])
    dx, dy = points[i + 1, 0] - x0, points[i + 1, 1] - y0
    for k in range(len(ring) - 1):
        ax, ay, bx, by = ring[k, 0] - x0, ring[k, 1] - y0, ring[k + 1, 0] - x0, ring[k + 1, 1] - y0
        side_a, side_b = dx * ay - dy * ax, dx * by - dy * bx
        if (side_a > 0) != (side_b > 0):
            share = (ax * by - ay * bx) / (side_b - side_a)
            if share > after and 0 <= share <= 1:
                least = min(least, share)
    return least


@inlined
def _strays(points: Ints, first: int, end: int) -> bool:
    """Whether any of these points is well away from the one before them."""
    for i in range(first, end):
        dx = np.int64(points[i, 0]) - np.int64(points[first - 1, 0])
        dy = np.int64(points[i, 1]) - np.int64(points[first - 1, 1])
        if math.hypot(dx, dy) > 2 * JITTER / UNIT:
            return True
    return False
