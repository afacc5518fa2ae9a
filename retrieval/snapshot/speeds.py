"""Measuring tracks on a calibrated camera's ground: how far they went, and how fast."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from retrieval.index.paths import UNIT
from retrieval.index.shard import Shard
from retrieval.index.spans import Spans
from retrieval.snapshot.timeline import Timeline
from trackcore.arrays import Flags, Floats, Ints
from trackcore.boxes import diagonal_scale
from trackcore.camera import Camera
from trackcore.ground import trusted_cells
from trackcore.maths.kernel import kernel
from trackcore.maths.slices import in_slices

SPOT_SECONDS = 2.0
"""A speed at one moment, as at a line, is the mean over this long around it."""
SAMPLE_SECONDS = 0.1
SMOOTHED_SAMPLES = 7
"""Positions are averaged in groups of this many samples."""
SHORTEST_SECONDS = 0.3
"""Less time than this on trusted ground gives no speed."""
DEAD_BAND_WIDTHS = 0.25
"""A step counts once it is this share of the box's width, so that jitter on the spot is none."""
LEAST_DEAD_BAND = 0.004
"""In picture diagonals, for tracks of points."""
DEPTH_WIDTHS = 0.2
"""An object's middle lies this share of its box's width behind the box's lower edge: a metre for
a car. That edge is nearer the camera, so it crosses the view more slowly than the object does."""
UNMEASURED = -1.0

_KMH = 3.6
_FEWEST_STEPS, _MOST_STEPS = 10, 20_000
_BOTTOM_EDGE = 0.99
"""Below this fraction of the picture's height a box is taken to be cut off, with its feet."""

_Plane = tuple[tuple[float, float, float], ...]
"""The rows of the homography from `UNIT`s to metres."""

_kmh_by_shard: WeakKeyDictionary[Shard, tuple[object, Floats]] = WeakKeyDictionary()
"""Whole tracks' speeds, with what they rest on. They outlast the writes that leave that alone."""


@dataclass(frozen=True, slots=True, eq=False)
class Travel:
    """For each span, its length and mean speed on trusted ground. NaN where it has none."""

    metres: Floats
    kmh: Floats

    def rounded(self) -> list[tuple[float | None, float | None]]:
        """Each span's metres and km/h, as results give them."""
        both = np.column_stack([self.metres, self.kmh]).round(2)
        known = both.astype(object)
        known[~np.isfinite(both)] = None
        return [(metres, kmh) for metres, kmh in known.tolist()]


class Speedometer:
    """Measures a camera's tracks as of one revision. Threads may share it.

    Nothing is measured in a video whose frame rate was only assumed, nor while an object comes in
    or leaves over the picture's edge, since the foot point of half a box moves at another speed.
    """

    def __init__(self, camera: Camera, timeline: Timeline) -> None:
        self._camera = camera
        assumed = [video.id for video in timeline.at_assumed_rate]
        self._is_assumed = np.zeros(len(timeline.origins), np.bool_)
        self._is_assumed[assumed] = True
        self._basis = (camera, assumed)

    def travel(self, shard: Shard, spans: Spans) -> Travel:
        """A span that is shorter than `SPOT_SECONDS` is measured over that long around it."""
        found = np.full((2, len(spans)), np.nan)
        if self._camera.ground is not None:
            traces, begins = shard.traces, shard.starts[spans.rows]
            spare = np.maximum(SPOT_SECONDS - (spans.ends - spans.starts), 0) / 2
            _measure(
                *(traces.points, traces.times, traces.offsets, shard.widths, shard.uncut),
                spans.rows,
                np.maximum(spans.starts - spare - begins, 0),
                np.minimum(spans.ends + spare, shard.ends[spans.rows]) - begins,
                diagonal_scale(self._camera.aspect),
                np.array(self._camera.ground),
                trusted_cells(self._camera),
                found,
            )
            found[:, self._at_assumed_rate(shard, spans.rows)] = np.nan
        return Travel(found[0], found[1] * _KMH)

    def of_tracks(self, shard: Shard, rows: Ints) -> Floats:
        """Each whole track's mean speed in km/h, or NaN."""
        known = self.known(shard)
        unknown = rows[known[rows] == UNMEASURED]

        def measure(some: slice) -> None:
            whole = Spans.whole(shard, unknown[some])
            known[whole.rows] = self.travel(shard, whole).kmh.round(2)

        in_slices(len(unknown), measure)
        return known[rows]

    def known(self, shard: Shard) -> Floats:
        """What `of_tracks` has given for each row so far, and `UNMEASURED` for the others."""
        basis, known = _kmh_by_shard.get(shard, (None, np.empty(0)))
        if basis != self._basis:
            known = np.full(len(shard), UNMEASURED)
            _kmh_by_shard[shard] = (self._basis, known)
        return known

    def _at_assumed_rate(self, shard: Shard, rows: Ints) -> Flags:
        running_on = shard.later_rows[self._is_assumed[shard.later_video_ids]]
        return self._is_assumed[shard.video_ids[rows]] | np.isin(rows, running_on)


@kernel
def _measure(
    points: Ints,
    times: Floats,
    offsets: Ints,
    widths: Floats,
    uncut: Floats,
    rows: Ints,
    starts: Floats,
    ends: Floats,
    scale: Floats,
    ground: Floats,
    trusted: Flags,
    out: Floats,
) -> None:
    """Sample each span at even times, and measure each run of samples that can be trusted.

    A run starts and ends with a whole box. Writes metres to `out[0]`, and m/s to `out[1]`.
    """
    run = np.empty((_MOST_STEPS + 1, 4))
    cells = len(trusted)
    per_x, per_y = UNIT / scale[0], UNIT / scale[1]
    plane = (
        (ground[0, 0] * per_x, ground[0, 1] * per_y, ground[0, 2]),
        (ground[1, 0] * per_x, ground[1, 1] * per_y, ground[1, 2]),
        (ground[2, 0] * per_x, ground[2, 1] * per_y, ground[2, 2]),
    )
    for n, row in enumerate(rows):
        start, seconds, width = starts[n], ends[n] - starts[n], widths[row] / UNIT
        if seconds < SHORTEST_SECONDS:
            continue
        i, last = offsets[row], offsets[row + 1] - 1
        x = y = 0.0
        for j in range(i, last + 1):
            x, y = x + points[j, 0], y + points[j, 1]
        x, y, depth = x / (last + 1 - i), y / (last + 1 - i), 0.0
        if trusted[min(int(y * per_y * cells), cells - 1), min(int(x * per_x * cells), cells - 1)]:
            (east, north), beside = _on_ground(plane, x, y), _on_ground(plane, x + 1, y)
            depth = DEPTH_WIDTHS * width * _distance(east, north, *beside)
        dead_band = max(DEAD_BAND_WIDTHS * width, LEAST_DEAD_BAND / UNIT)
        left, right = uncut[row, 0] / UNIT + 1, uncut[row, 1] / UNIT - 1
        bottom = (_BOTTOM_EDGE if width > 0 else 1) / per_y - 1
        steps = min(max(round(seconds / SAMPLE_SECONDS), _FEWEST_STEPS), _MOST_STEPS)
        step_seconds = seconds / steps
        count, whole, metres, measured_steps, trusted_steps = 0, 0, 0.0, 0.0, 0
        for k in range(steps + 1):
            moment = start + k * step_seconds
            while i + 1 < last and times[i + 1] < moment:
                i += 1
            share = (moment - times[i]) / max(times[i + 1] - times[i], 1e-9)
            x = (1 - share) * points[i, 0] + share * points[i + 1, 0]
            y = (1 - share) * points[i, 1] + share * points[i + 1, 1]
            is_whole = left < x < right and 1 < y < bottom
            column, line = int(x * per_x * cells), int(y * per_y * cells)
            is_trusted = trusted[min(line, cells - 1), min(column, cells - 1)]
            if is_trusted and (is_whole or count):
                run[count, 0], run[count, 1] = x, y
                run[count, 2], run[count, 3] = _on_ground(plane, x, y)
                count += 1
                whole = count if is_whole else whole
            if not is_trusted or k == steps:
                if (whole - 1) * step_seconds >= SHORTEST_SECONDS:
                    length, between = _smoothed_length(run, whole, dead_band, plane, depth)
                    metres, measured_steps = metres + length, measured_steps + between
                    trusted_steps += whole - 1
                count = whole = 0
        if trusted_steps:
            out[0, n] = metres / measured_steps * trusted_steps
            out[1, n] = metres / measured_steps / step_seconds


@kernel
def _smoothed_length(
    run: Floats, count: int, dead_band: float, plane: _Plane, depth: float
) -> tuple[float, float]:
    """The metres through the means of groups of samples, and the steps from the first to the last.

    A sample is x and y in `UNIT`s, and then in metres.
    """
    groups = max(count // SMOOTHED_SAMPLES, 2)
    length = from_x = from_y = from_east = from_north = 0.0
    for group in range(groups):
        first, end = group * count // groups, (group + 1) * count // groups
        x = y = east = north = 0.0
        for i in range(first, end):
            x, y, east, north = x + run[i, 0], y + run[i, 1], east + run[i, 2], north + run[i, 3]
        share = 1 / (end - first)
        x, y = x * share, y * share
        if group in (0, groups - 1) or _distance(from_x, from_y, x, y) > dead_band:
            east, north = _behind(plane, east * share, north * share, depth)
            length += _distance(from_east, from_north, east, north) if group else 0
            from_x, from_y, from_east, from_north = x, y, east, north
    return length, ((groups - 1) * count // groups + count - count // groups) / 2


@kernel
def _on_ground(plane: _Plane, x: float, y: float) -> tuple[float, float]:
    (a, b, c), (d, e, f), (g, h, i) = plane
    share = 1 / (g * x + h * y + i)
    return (a * x + b * y + c) * share, (d * x + e * y + f) * share


@kernel
def _behind(plane: _Plane, east: float, north: float, depth: float) -> tuple[float, float]:
    """The place that lies `depth` metres up the picture from another."""
    up_east, up_north = east * plane[2][1] - plane[0][1], north * plane[2][1] - plane[1][1]
    share = depth / _distance(0.0, 0.0, up_east, up_north)
    return east + share * up_east, north + share * up_north


@kernel
def _distance(from_x: float, from_y: float, x: float, y: float) -> float:
    return math.sqrt((x - from_x) ** 2 + (y - from_y) ** 2)
