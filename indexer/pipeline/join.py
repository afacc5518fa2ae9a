"""Step three of indexing: one track for each object, across a video's chunks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from indexer.camera_motion.camera_path import CameraPath
from indexer.frames.parameters import VisibilityParameters
from indexer.frames.visibility import has_detail, lasting
from indexer.pipeline.parameters import ChunkParameters, Parameters
from indexer.pipeline.track import Chunk, ChunkTracks
from indexer.pipeline.travel import may_go_on, travels
from indexer.track.assignment import best_pairs
from trackcore.appearance import UNKNOWN, Appearance
from trackcore.arrays import Flags, Pixels
from trackcore.boxes import centres, in_diagonals, iou, sizes
from trackcore.maths.ranges import ranges
from trackcore.track import Trajectory
from trackcore.video import Blindness, BlindSpan


@dataclass(frozen=True, slots=True, eq=False)
class VideoTrack:
    """One object in one video.

    Attributes:
        pieces: how far it went in each of its chunks, and its appearance there.
    """

    trajectory: Trajectory
    pieces: tuple[tuple[float, Appearance], ...]

    @property
    def appearance(self) -> Appearance:
        """From the piece that went furthest, and so was seen best. The others fill its gaps."""
        ranked = sorted(self.pieces, key=lambda piece: -piece[0])
        return reduce(Appearance.filled_from, (appearance for _, appearance in ranked), UNKNOWN)

    @property
    def has_class(self) -> bool:
        return any(appearance.class_name for _, appearance in self.pieces)

    def __getitem__(self, points: Flags) -> "VideoTrack":
        return VideoTrack(self.trajectory[points], self.pieces)


def join(chunks: Sequence[ChunkTracks], params: Parameters = Parameters()) -> list[VideoTrack]:
    """The tracks that travel in one video, in the order of their start.

    Args:
        chunks: all the video's chunks, in order.
    """
    return join_with_tentative(chunks, params)[0]


def join_with_tentative(
    chunks: Sequence[ChunkTracks], params: Parameters
) -> tuple[list[VideoTrack], list[VideoTrack]]:
    """`join`, and the tracks that get nowhere but may go on in the file before or after."""
    aspect, seconds, tentative = chunks[0].aspect, chunks[-1].chunk.end, list[VideoTrack]()

    def travelling(tracks: list[VideoTrack]) -> list[VideoTrack]:
        kept = []
        for each in tracks:
            if travels(each.trajectory, aspect, seconds, params.travel, has_class=each.has_class):
                kept.append(each)
            elif may_go_on(each.trajectory, seconds, params.travel):
                tentative.append(each)
        return kept

    ended, live, previous_end = list[VideoTrack](), list[VideoTrack](), 0.0
    for each in chunks:
        start, own = each.chunk.start, zip(each.trajectories, each.appearances, strict=True)
        ended += travelling([t for t in live if t.trajectory.times[-1] < start])
        live = [t for t in live if t.trajectory.times[-1] >= start]
        new = [VideoTrack(trajectory, ((trajectory.reach, look),)) for trajectory, look in own]
        live = _stitched(live, new, Chunk(start, previous_end), params.chunks)
        previous_end = each.chunk.end
    tracks = sorted(ended + travelling(live), key=lambda track: track.trajectory.times[0])
    tentative.sort(key=lambda track: (not track.has_class, -track.trajectory.seen.sum()))
    del tentative[params.travel.most_tentative :]
    seams = [each.chunk.start for each in chunks[1:]]
    return _resumed(tracks, seams, aspect, params.chunks), tentative


def camera_path_of(chunks: Sequence[ChunkTracks], params: ChunkParameters) -> CameraPath:
    """The camera's path through all of a video's chunks."""
    edges = [*(each.chunk.start for each in chunks), chunks[-1].chunk.end + params.overlap_seconds]
    return CameraPath.joined([each.camera_path for each in chunks], edges)


def blind_spans_of(
    chunks: Sequence[ChunkTracks], view: Pixels, has_tracks: bool, params: VisibilityParameters
) -> tuple[BlindSpan, ...]:
    """The spans of a whole video in which nothing could be seen.

    Args:
        view: (height, width) the luma of its background. If that is itself blank and yet objects
            are tracked on it, it is a plain backdrop, and only noise counts as blindness.

    """
    spans = lasting((span for each in chunks for span in each.blind_spans), params)
    is_backdrop = has_tracks and not has_detail(view, params)
    return tuple(span for span in spans if not is_backdrop or span.cause == Blindness.NOISE)


def _stitched(
    earlier: list[VideoTrack], later: list[VideoTrack], shared: Chunk, params: ChunkParameters
) -> list[VideoTrack]:
    """The tracks of two chunks that share some time, each object once."""
    if shared.end <= shared.start:
        return earlier + later
    before, after = ([track.trajectory for track in tracks] for tracks in (earlier, later))
    starting = [j for j, trajectory in enumerate(after) if trajectory.times[0] <= shared.end]
    pairs = np.array([(i, j) for i in range(len(before)) for j in starting], int).reshape(-1, 2)
    gains = np.array([_agreement(before[i], after[j], params.least_iou) for i, j in pairs])
    partners = dict(pairs[best_pairs(pairs[:, 0], pairs[:, 1], gains)].tolist())

    # Each chunk is the better judge of the half that lies further from its own edge.
    handover, taken = (shared.start + shared.end) / 2, set(partners.values())
    joined = [_spliced(earlier[i], later[j], handover) for i, j in partners.items()]
    joined += [t[before[i].times < handover] for i, t in enumerate(earlier) if i not in partners]
    joined += [t[after[j].times >= handover] for j, t in enumerate(later) if j not in taken]
    return [track for track in joined if len(track.trajectory.times)]


def _agreement(earlier: Trajectory, later: Trajectory, least_iou: float) -> float:
    """Above 0 where the two follow one object, and the more so the longer they do."""
    both = later[(later.times >= earlier.times[0]) & (later.times <= earlier.times[-1])]
    return float(np.sum(iou(earlier.at(both.times).boxes, both.boxes) - least_iou))


def _spliced(earlier: VideoTrack, later: VideoTrack, handover: float) -> VideoTrack:
    first, second = earlier.trajectory, later.trajectory
    handover = float(np.clip(handover, second.times[0], first.times[-1]))
    parts = first[first.times < handover], second[second.times >= handover]
    return VideoTrack(Trajectory.concatenate(parts), earlier.pieces + later.pieces)


def _resumed(
    tracks: list[VideoTrack], seams: list[float], aspect: float, params: ChunkParameters
) -> list[VideoTrack]:
    """Joins what came to rest, and so became background, to what later leaves from there."""
    paths = [track.trajectory for track in tracks]
    resting = np.flatnonzero([_became_background(each, seams, aspect, params) for each in paths])
    if len(resting) == 0:
        return tracks
    starts = np.array([each.times[0] for each in paths])
    ends = np.array([paths[i].times[-1] for i in resting])
    latest = ends + params.longest_rest_seconds
    earlier, later = ranges(*np.searchsorted(starts, [ends, latest], "right"))
    lasts = in_diagonals(np.array([paths[i].boxes[-1] for i in resting]), aspect)[earlier]
    firsts = in_diagonals(np.array([each.boxes[0] for each in paths]), aspect)[later]
    apart = np.hypot(*(centres(firsts) - centres(lasts)).T) / np.maximum(sizes(lasts), 1e-3)
    waits = (starts[later] - ends[earlier]) / params.long_rest_seconds
    gains = (params.resuming_sizes - apart) / (1 + waits)

    whole = dict(enumerate(tracks))
    for pair in best_pairs(earlier, later, gains)[::-1]:
        index = resting[earlier[pair]]
        whole[index] = _with_rest_between(whole[index], whole.pop(later[pair]))
    return list(whole.values())


def _with_rest_between(arrival: VideoTrack, departure: VideoTrack) -> VideoTrack:
    """A predicted point holds it in place until just before it leaves, so the rest is a dwell."""
    first, second = arrival.trajectory, departure.trajectory
    until = second.times[0] - min((second.times[0] - first.times[-1]) / 2, 1)
    held = Trajectory(np.array([until]), first.boxes[-1:], np.zeros(1, bool))
    whole = Trajectory.concatenate([first, held, second])
    return VideoTrack(whole, arrival.pieces + departure.pieces)


def _became_background(
    trajectory: Trajectory, seams: list[float], aspect: float, params: ChunkParameters
) -> bool:
    """Whether it ends after a long rest, or at rest where a chunk that never saw it move begins."""
    times, boxes = trajectory.times, in_diagonals(trajectory.boxes, aspect)
    distances = np.hypot(*(centres(boxes) - centres(boxes[-1])).T)
    arrived = times[distances > params.resting_sizes * sizes(boxes[-1])].max(initial=times[0])
    at_seam = any(0 <= times[-1] - seam <= params.overlap_seconds for seam in seams)
    least = params.seam_rest_seconds if at_seam else params.long_rest_seconds
    return bool(times[-1] - arrived >= least)
