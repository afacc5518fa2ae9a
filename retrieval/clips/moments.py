"""Choosing the frames of a stroboscopic picture within a budget for decoding them.

A frame costs all that lies between it and its key frame, and recorders may space key frames ten
seconds apart. Costs are rough nanoseconds of H.264 on one core, so the choice is repeatable.
"""

from collections.abc import Sequence

import numpy as np

from retrieval.clips.reel import Excerpt, Reel
from trackcore.arrays import Floats, Ints
from trackcore.footage.reader import Footage
from trackcore.track import Trajectory

QUICK_BUDGET = 50e6
THOROUGH_BUDGET = 2e9

_MOST_MOMENTS = 6
_COST_OF_A_PIXEL = 1
_COST_OF_A_BYTE = 100


def choose_moments(reel: Reel, footages: Sequence[Footage], budget: float) -> list[Excerpt]:
    """The middle frame of each stretch of the path, or else as many cheap ones as fit."""
    times = reel.frame_times
    costs, runs = np.hstack([_costs(e, f) for e, f in zip(reel.excerpts, footages, strict=True)])

    def total(rows: Ints) -> float:
        # Frames that follow the same key frame are decoded in one go.
        return sum(costs[rows[runs[rows] == run]].max() for run in np.unique(runs[rows]))

    places = _places_along(reel.trajectory, times)
    stretches = [np.flatnonzero(places.astype(int) == n) for n in np.unique(places.astype(int))]
    chosen = np.array([rows[np.abs(places[rows] % 1 - 0.5).argmin()] for rows in stretches])
    if total(chosen) > budget:
        chosen = np.array([rows[costs[rows].argmin()] for rows in stretches])
        chosen = chosen[costs[chosen].argsort(kind="stable")]
        while len(chosen) > 1 and total(chosen) > budget:
            chosen = chosen[:-1]
    return [e.only(np.flatnonzero(np.isin(e.times, times[chosen]))) for e in reel.excerpts]


def _costs(excerpt: Excerpt, footage: Footage) -> Floats:
    """(2, n) the cost of reaching each frame, and the time of its key frame.

    A frame's number stands in for its row, from which it is at most a few away.
    """
    key_rows = footage.packets.key_rows_for(excerpt.frames)
    rows = np.maximum(excerpt.frames, key_rows)
    first = key_rows.min()
    bytes_before = np.r_[0, footage.packets.sizes[first : rows.max() + 1].cumsum(dtype=np.int64)]
    size = bytes_before[rows + 1 - first] - bytes_before[key_rows - first]
    pixels = (rows + 1 - key_rows) * footage.width * footage.height
    key_times = footage.clock.times_of(key_rows) + excerpt.offset_seconds
    return np.stack([pixels * _COST_OF_A_PIXEL + size * _COST_OF_A_BYTE, key_times])


def _places_along(trajectory: Trajectory, times: Floats) -> Floats:
    """How far along the path each time is, in stretches long enough to keep figures apart."""
    sizes = np.maximum(np.median(trajectory.boxes[:, 2:] - trajectory.boxes[:, :2], axis=0), 1e-3)
    path = trajectory.path / sizes
    travelled = (np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1) + 1e-9).cumsum()
    # The extent counts, and not the length, which grows with jitter while the object stands.
    count = np.clip(np.ceil(np.hypot(*np.ptp(path, axis=0))), 1, _MOST_MOMENTS)
    return np.interp(times, trajectory.times, travelled / travelled[-1]) * count * 0.999
