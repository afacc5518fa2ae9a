"""Telling what goes somewhere from what only stirs: leaves, a burnt-in clock, a patch of sun."""

import numpy as np

from indexer.boxes import centres, extents, in_diagonals, sizes
from trackcore.maths.paths import diagonal_scale
from trackcore.track import Trajectory

_LEAST_SIGHTINGS = 3
# Gusts in a tree can be joined across gaps into a journey, but none of them lasts.
_LEAST_RUN = 5
_LEAST_DIAGONALS = 0.015
_LEAST_SIZES = 0.4

# What is brief, flickers, or swells and shrinks, has to get further to be believed.
_DIAGONALS_IF_RESTLESS = 0.12
_RESTLESS_SIGHTINGS = 6
_RESTLESS_SEEN_SHARE = 0.6
_RESTLESS_SWELL_A_SECOND = 0.25
# A walk that the start or the end of the video cuts short may go on in another file.
_EDGE_SECONDS = 0.3

_RESTING_SIZES = 0.3


def travels(trajectory: Trajectory, aspect: float, video_seconds: float) -> bool:
    """Whether it gets anywhere. Its extent counts, not its ends, so that a U-turn does."""
    rows, seen = np.flatnonzero(trajectory.seen), trajectory[trajectory.seen]
    runs = np.diff(np.flatnonzero(np.diff(rows, prepend=-2, append=-2) != 1))
    if len(rows) < _LEAST_SIGHTINGS or runs.max() < min(_LEAST_RUN, len(rows)):
        return False
    boxes = in_diagonals(seen.boxes, aspect)
    swell = np.abs(np.diff(np.log(np.maximum(extents(boxes), 1e-3)), axis=0)).sum()
    is_cut_short = seen.times[0] < _EDGE_SECONDS or seen.times[-1] > video_seconds - _EDGE_SECONDS
    is_restless = (
        swell > _RESTLESS_SWELL_A_SECOND * np.ptp(seen.times)
        or len(rows) < _RESTLESS_SEEN_SHARE * np.ptp(rows)
        or (len(rows) < _RESTLESS_SIGHTINGS and not is_cut_short)
    )
    extent = np.hypot(*np.ptp(seen.path, axis=0) * diagonal_scale(aspect))
    least = _LEAST_DIAGONALS + _LEAST_SIZES * np.median(sizes(boxes))
    return bool(extent > _DIAGONALS_IF_RESTLESS or (extent > least and not is_restless))


def seconds_at_rest(trajectory: Trajectory, aspect: float) -> float:
    """For how long it has stood where it ends."""
    boxes = in_diagonals(trajectory.boxes, aspect)
    away = np.hypot(*(centres(boxes) - centres(boxes[-1])).T) > _RESTING_SIZES * sizes(boxes[-1])
    return float(trajectory.times[-1] - trajectory.times[away].max(initial=trajectory.times[0]))
