"""Step three of indexing: one trajectory for each object, across chunks and across files."""

from collections.abc import Sequence

import numpy as np

from indexer.chunks import ChunkTracks
from indexer.track.matching import best_pairs
from trackcore.arrays import Flags
from indexer.boxes import overlaps
from trackcore.maths.paths import diagonal_scale
from trackcore.track import Trajectory

_LEAST_OVERLAP = 0.3
_LEAST_TRAVEL_SIZES = 1.0
_LEAST_SIGHTINGS = 4


def join(chunks: Sequence[ChunkTracks]) -> list[Trajectory]:
    """The trajectories that travel in one video, in the order of their start.

    Args:
        chunks: all the video's chunks, in order.
    """
    whole: list[Trajectory] = []
    live: list[Trajectory] = []
    previous_end = 0.0
    for each in chunks:
        live = _carried_on(live, each.trajectories, each.chunk.start, previous_end)
        whole += [t for t in live if t.times[-1] < each.chunk.start]
        live = [t for t in live if t.times[-1] >= each.chunk.start]
        previous_end = each.chunk.end
    travelling = [t for t in whole + live if travels(t, chunks[0].aspect)]
    return sorted(travelling, key=lambda trajectory: trajectory.times[0])


def travels(trajectory: Trajectory, aspect: float) -> bool:
    """Whether it gets anywhere. Its extent counts, not its ends, so that a U-turn does."""
    boxes = trajectory.boxes[trajectory.seen] * np.tile(diagonal_scale(aspect), 2)
    if len(boxes) < _LEAST_SIGHTINGS:
        return False
    size = np.median(np.sqrt(np.prod(boxes[:, 2:] - boxes[:, :2], axis=1)))
    extent = np.hypot(*np.ptp(boxes[:, :2] + boxes[:, 2:], axis=0)) / 2
    return bool(extent > _LEAST_TRAVEL_SIZES * size * 0.7)


def _carried_on(
    earlier: list[Trajectory], later: list[Trajectory], start: float, end: float
) -> list[Trajectory]:
    """Both chunks' trajectories, each object once. The chunks share the time `start` to `end`."""
    if end <= start:
        return earlier + later
    ending = [i for i, t in enumerate(earlier) if t.times[-1] >= start]
    starting = [j for j, t in enumerate(later) if t.times[0] <= end]
    pairs = np.array([(i, j) for i in ending for j in starting], int).reshape(-1, 2)
    gains = np.array([_agreement(earlier[i], later[j]) for i, j in pairs])
    partners = dict(pairs[best_pairs(*pairs.T, gains)].tolist())

    handover = (start + end) / 2
    joined = [_spliced(earlier[i], later[j], handover) for i, j in partners.items()]
    joined += [_part(t, t.times < handover) for i, t in enumerate(earlier) if i not in partners]
    taken = set(partners.values())
    joined += [_part(t, t.times >= handover) for j, t in enumerate(later) if j not in taken]
    return [trajectory for trajectory in joined if len(trajectory.times)]


def _agreement(earlier: Trajectory, later: Trajectory) -> float:
    """Above 0 where the two follow one object, and the more so the longer they do."""
    times = later.times[(later.times >= earlier.times[0]) & (later.times <= earlier.times[-1])]
    shares = overlaps(earlier.at(times).boxes, later.at(times).boxes)
    return float(np.sum(shares - _LEAST_OVERLAP))


def _spliced(earlier: Trajectory, later: Trajectory, handover: float) -> Trajectory:
    handover = float(np.clip(handover, later.times[0], earlier.times[-1]))
    return Trajectory.concatenate(
        [_part(earlier, earlier.times < handover), _part(later, later.times >= handover)]
    )


def _part(trajectory: Trajectory, rows: Flags) -> Trajectory:
    return Trajectory(trajectory.times[rows], trajectory.boxes[rows], trajectory.seen[rows])
