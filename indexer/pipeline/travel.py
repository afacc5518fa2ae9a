"""Telling what goes somewhere from what only flickers: leaves, a burnt-in clock, a patch of sun."""

from collections.abc import Sequence

import numpy as np

from indexer.frames.ignored_areas import outside
from indexer.pipeline.parameters import TravelParameters
from trackcore.arrays import Floats
from trackcore.boxes import centres, extents, in_diagonals, sizes
from trackcore.camera import Area
from trackcore.track import Trajectory


def travels(
    trajectory: Trajectory,
    aspect: float,
    video_seconds: float,
    params: TravelParameters,
    *,
    has_class: bool = False,
) -> bool:
    """Whether it gets anywhere. Its extent counts, not its ends, so that a U-turn does.

    Args:
        has_class: whether the detector knew what it is, so that it cannot be mere flicker.
    """
    rows, seen = np.flatnonzero(trajectory.seen), trajectory[trajectory.seen]
    runs = np.diff(np.flatnonzero(np.diff(rows, prepend=-2, append=-2) != 1))
    unbroken = min(params.least_unbroken_detections, len(rows))
    if len(rows) < params.least_detections or (runs.max() < unbroken and not has_class):
        return False
    boxes = in_diagonals(seen.boxes, aspect)
    # Someone at the bottom of the picture has no feet, and someone at the top no head.
    spans = np.ptp(np.column_stack([centres(boxes)[:, 0], boxes[:, 1], boxes[:, 3]]), axis=0)
    extent, widest_extent = np.hypot(spans[0], (spans[2], spans[1:].max()))
    is_cut_short = min(seen.times[0], video_seconds - seen.times[-1]) < params.cut_short_seconds
    if widest_extent > params.sure_diagonals * (params.cut_short_share if is_cut_short else 1):
        return True
    gets_somewhere = extent > params.least_diagonals + params.least_sizes * np.median(sizes(boxes))
    if has_class or not gets_somewhere:
        return bool(gets_somewhere)
    path = centres(boxes)
    steps = np.hypot(*np.diff(path, axis=0).T)
    sways = steps.sum() > params.sway_extents * np.hypot(*np.ptp(path, axis=0))
    goes_straight = np.hypot(*(path[-1] - path[0])) > params.straight_share * steps.sum()
    is_crossing = extent > params.crossing_sizes * np.median(sizes(boxes))
    keeps_its_shape = _swell(boxes) <= params.most_swell_a_second * np.ptp(seen.times)
    return bool(
        (len(rows) >= params.short_track_detections or is_cut_short)
        and len(rows) >= params.least_seen_share * np.ptp(rows)
        and not _hops(steps, params)
        and not sways
        and (keeps_its_shape or (goes_straight and (is_cut_short or is_crossing)))
    )


def may_go_on(trajectory: Trajectory, video_seconds: float, params: TravelParameters) -> bool:
    """Whether one that gets nowhere is seen steadily enough to be part of another file's track."""
    rows = np.flatnonzero(trajectory.seen)
    return bool(
        len(rows) >= params.least_detections
        and len(rows) >= params.least_seen_share * np.ptp(rows)
        and any(is_in_view_at(trajectory, time, params) for time in (0, video_seconds))
    )


def is_in_view_at(trajectory: Trajectory, time: float, params: TravelParameters) -> bool:
    return bool((np.abs(trajectory.times[trajectory.seen] - time) < params.in_view_seconds).any())


def outside_ignored_areas(
    trajectory: Trajectory,
    areas: Sequence[Area],
    aspect: float,
    video_seconds: float,
    params: TravelParameters,
) -> Trajectory | None:
    """The part of it outside the areas, if that still travels."""
    if not areas:
        return trajectory
    rest = trajectory[outside(centres(trajectory.boxes), areas)]
    return rest if travels(rest, aspect, video_seconds, params) else None


def _swell(boxes: Floats) -> float:
    """The sum of all changes in the logarithms of its width and height."""
    return float(np.abs(np.diff(np.log(np.maximum(extents(boxes), 1e-3)), axis=0)).sum())


def _hops(steps: Floats, params: TravelParameters) -> bool:
    """Whether a few of its many steps make up most of its way."""
    few = params.hop_steps
    longest = np.sort(steps)[-few:]
    return len(steps) >= 3 * few and bool(longest.sum() > params.hop_share * steps.sum())
