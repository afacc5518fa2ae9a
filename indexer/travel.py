"""Telling what goes somewhere from what only stirs: leaves, a burnt-in clock, a patch of sun."""

import numpy as np

from indexer.boxes import centres, extents, in_diagonals, sizes
from trackcore.maths.paths import diagonal_scale
from trackcore.track import Trajectory

_LEAST_SIGHTINGS = 3
_LEAST_DIAGONALS = 0.015
_LEAST_SIZES = 0.4
_ENOUGH_DIAGONALS = 0.15

# What flickers, or swells and shrinks, has to get further to be believed.
_LEAST_SIZES_IF_RESTLESS = 2.5
_RESTLESS_SEEN_SHARE = 0.6
_RESTLESS_SWELL_A_SECOND = 0.25

_RESTING_SIZES = 0.3


def travels(trajectory: Trajectory, aspect: float) -> bool:
    """Whether it gets anywhere. Its extent counts, not its ends, so that a U-turn does."""
    rows, seen = np.flatnonzero(trajectory.seen), trajectory[trajectory.seen]
    if len(rows) < _LEAST_SIGHTINGS:
        return False
    boxes = in_diagonals(seen.boxes, aspect)
    swell = np.abs(np.diff(np.log(np.maximum(extents(boxes), 1e-3)), axis=0)).sum()
    is_restless = swell > _RESTLESS_SWELL_A_SECOND * np.ptp(seen.times) or len(
        rows
    ) < _RESTLESS_SEEN_SHARE * np.ptp(rows)
    least = (_LEAST_SIZES_IF_RESTLESS if is_restless else _LEAST_SIZES) * np.median(sizes(boxes))
    extent = np.hypot(*np.ptp(seen.path, axis=0) * diagonal_scale(aspect))
    return bool(extent > min(least + _LEAST_DIAGONALS, _ENOUGH_DIAGONALS))


def seconds_at_rest(trajectory: Trajectory, aspect: float) -> float:
    """For how long it has stood where it ends."""
    boxes = in_diagonals(trajectory.boxes, aspect)
    away = np.hypot(*(centres(boxes) - centres(boxes[-1])).T) > _RESTING_SIZES * sizes(boxes[-1])
    return float(trajectory.times[-1] - trajectory.times[away].max(initial=trajectory.times[0]))
