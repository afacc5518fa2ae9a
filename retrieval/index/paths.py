"""The two forms in which the index keeps each track, packed into flat arrays.

The *trace* is the track simplified: it lacks only points that interpolation restores. Areas and
lines are tested against it. The *resampled path* has a point every `STEP` along the way, which
removes jitter and pauses. Sketches are resampled alike, and compared with it.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from trackcore.arrays import Flags, Floats, Ints
from trackcore.maths.kernel import inlined, kernel
from trackcore.maths.lanes import LANES, prefetch, prefetch_run

STEP = 1 / 64
"""The distance between the samples of a resampled path, in picture diagonals."""
UNIT = 1 / 65535
"""Points are stored as 16-bit multiples of this many picture diagonals."""
RIM = 4 * UNIT
"""The outermost band of the picture, which holds only those points of a trace that lie beyond."""
HEADING_WEIGHT = 0.06
"""The distance that a turn of 60° counts as, in both the prefilter and SSDM."""
_TRACE_ERROR = 0.0002
"""The most that a trace departs from its track, in picture diagonals."""
_MOST_POINTS_DROPPED = 64
_ROWS_AHEAD = 12


@dataclass(frozen=True, slots=True, eq=False)
class Paths:
    """Path i is `points[offsets[i]:offsets[i + 1]]`, and has at least one point.

    Attributes:
        points: (n, 2) in `UNIT`s.
        times: (n,) seconds from the start of each path.
    """

    points: Ints
    times: Floats
    offsets: Ints

    @classmethod
    def packed(cls, samples: Floats, offsets: Ints) -> Self:
        """Quantise (n, 3) samples: x and y in diagonals, and seconds."""
        return cls(in_units(samples[:, :2]), samples[:, 2].astype(np.float32), offsets)

    @classmethod
    def of_points(cls, points: Ints) -> Self:
        """A path of one point for each of these."""
        count = len(points)
        return cls(np.ascontiguousarray(points), np.zeros(count, np.float32), np.arange(count + 1))

    @classmethod
    def concatenate(cls, pieces: list[Self]) -> Self:
        if len(pieces) == 1:
            return pieces[0]
        return cls(
            np.concatenate([piece.points for piece in pieces]),
            np.concatenate([piece.times for piece in pieces]),
            offsets_of(np.concatenate([np.diff(piece.offsets) for piece in pieces])),
        )

    def __getitem__(self, row: int) -> Floats:
        """(n, 2) one path, in diagonals."""
        return self.points[self.offsets[row] : self.offsets[row + 1]] * UNIT

    def only(self, kept: Flags) -> Self:
        """A copy with only the flagged paths."""
        sizes = np.diff(self.offsets)
        own = kept.repeat(sizes)
        return type(self)(self.points.compress(own, 0), self.times[own], offsets_of(sizes[kept]))

    def sizes(self, rows: Ints) -> Ints:
        """The number of points in each of these paths."""
        return self.offsets[rows + 1] - self.offsets[rows]

    def end_points(self, rows: Ints) -> Ints:
        """(n, 2, 2) the first and the last point of each of these paths."""
        return self.points.take(
            np.column_stack([self.offsets[rows], self.offsets[rows + 1] - 1]), 0
        )

    def end_gaps(self, rows: Ints, other: Floats) -> Floats:
        """(2, n) how far these paths start from another's start, and end from its end."""
        gaps = self.end_points(rows) * np.float32(UNIT) - other[[0, -1], :2]
        return np.sqrt(gaps[..., 0] ** 2 + gaps[..., 1] ** 2).T


@inlined
def prefetch_ahead(points: Ints | Floats, offsets: Ints, rows: Ints, n: int) -> None:
    """For a loop that is at `rows[n]`, start fetching a later path. Waiting is most of its time."""
    prefetch(offsets, rows[min(n + 2 * _ROWS_AHEAD, len(rows) - 1)])
    row = rows[min(n + _ROWS_AHEAD, len(rows) - 1)]
    # Whole lanes reach a little beyond a path.
    prefetch_run(points, offsets[row] - 1, offsets[row + 1] - offsets[row] + LANES + 2)


def in_units(diagonals: Floats) -> Ints:
    return np.rint(diagonals / UNIT).astype(np.uint16)


def offsets_of(sizes: Ints | Flags | list[int]) -> Ints:
    """Where each of these runs starts when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def resampled_path(points: Floats) -> Floats:
    """Resample one (n, 2) path in diagonals, such as a sketch."""
    samples = np.column_stack([points, np.zeros(len(points))])
    return resample(samples, np.array([0, len(points)]))[0][:, :2]


def resample(samples: Floats, offsets: Ints) -> tuple[Floats, Ints]:
    """Resample, smooth and resample again each path of (n, 3) samples.

    Returns the new samples and their offsets. Each path keeps at least two.
    """
    samples, offsets = _stepped(samples, offsets)
    _smooth(samples, offsets)
    return _stepped(samples, offsets)


def simplify(samples: Floats, offsets: Ints) -> tuple[Floats, Ints]:
    """Drop the samples that linear interpolation in time restores to within `_TRACE_ERROR`."""
    kept = np.zeros(len(samples), np.bool_)
    _mark_needed(samples, offsets, kept)
    return samples[kept], offsets_of(kept)[offsets]


def lengths(samples: Floats, offsets: Ints) -> Floats:
    """The arc length of each path."""
    steps = np.hypot(np.diff(samples[:, 0]), np.diff(samples[:, 1]))
    travelled = np.concatenate([[0], steps.cumsum()])
    return travelled[offsets[1:] - 1] - travelled[offsets[:-1]]


def _stepped(samples: Floats, offsets: Ints) -> tuple[Floats, Ints]:
    room = int(lengths(samples, offsets).sum() / STEP) + 3 * len(offsets)
    stepped, stepped_offsets = np.empty((room, 3)), np.zeros_like(offsets)
    _step_along(samples, offsets, stepped, stepped_offsets)
    return stepped[: stepped_offsets[-1]], stepped_offsets


@kernel
def _step_along(samples: Floats, offsets: Ints, out: Floats, out_offsets: Ints) -> None:
    """Emit a point whenever a path gets `STEP` away from the last, so smaller motion is ignored."""
    count = 0
    for row in range(len(offsets) - 1):
        first, last = offsets[row], offsets[row + 1] - 1
        x, y = samples[first, 0], samples[first, 1]
        out[count, 0], out[count, 1], out[count, 2] = x, y, samples[first, 2]
        count += 1
        for i in range(first, last):
            dx, dy = samples[i + 1, 0] - samples[i, 0], samples[i + 1, 1] - samples[i, 1]
            while (samples[i + 1, 0] - x) ** 2 + (samples[i + 1, 1] - y) ** 2 > STEP**2:
                # Where this piece of the path leaves the circle around the last sample.
                fx, fy = samples[i, 0] - x, samples[i, 1] - y
                a, b = dx * dx + dy * dy, fx * dx + fy * dy
                share = (math.sqrt(max(b * b - a * (fx * fx + fy * fy - STEP**2), 0.0)) - b) / a
                x, y = samples[i, 0] + share * dx, samples[i, 1] + share * dy
                out[count, 0], out[count, 1] = x, y
                out[count, 2] = samples[i, 2] + share * (samples[i + 1, 2] - samples[i, 2])
                count += 1
        remainder = math.hypot(samples[last, 0] - x, samples[last, 1] - y)
        if remainder > STEP / 2 or count == out_offsets[row] + 1:
            count += 1
        for axis in range(3):
            out[count - 1, axis] = samples[last, axis]
        out_offsets[row + 1] = count


@kernel
def _smooth(samples: Floats, offsets: Ints) -> None:
    """Apply a (1, 2, 1) filter to each path in place, leaving its ends where they are."""
    for row in range(len(offsets) - 1):
        for axis in range(2):
            before = samples[offsets[row], axis]
            for i in range(offsets[row] + 1, offsets[row + 1] - 1):
                here = samples[i, axis]
                samples[i, axis] = (before + 2 * here + samples[i + 1, axis]) / 4
                before = here


@kernel
def _mark_needed(samples: Floats, offsets: Ints, kept: Flags) -> None:
    """Flag the samples to keep, by opening-window simplification in synchronised distance."""
    for row in range(len(offsets) - 1):
        start, last = offsets[row], offsets[row + 1] - 1
        kept[start] = kept[last] = True
        for end in range(start + 2, last + 1):
            fits = end - start <= _MOST_POINTS_DROPPED
            i = end - 1
            while fits and i > start:
                share = (samples[i, 2] - samples[start, 2]) / (samples[end, 2] - samples[start, 2])
                for axis in range(2):
                    steady = (1 - share) * samples[start, axis] + share * samples[end, axis]
                    fits = fits and abs(samples[i, axis] - steady) <= _TRACE_ERROR
                i -= 1
            if not fits:
                start = end - 1
                kept[start] = True
