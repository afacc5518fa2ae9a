"""Making one track of a walk that runs on into the next file, or that two exports both hold."""

import itertools
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from sqlalchemy import Connection

from indexer.commit.confirming import confirm_between
from trackcore.arrays import Floats
from trackcore.boxes import diagonal_scale
from trackcore.camera import Camera
from trackcore.store import correcting, tracks, videos
from trackcore.track import Track, Trajectory
from trackcore.video import Video


@dataclass(frozen=True, slots=True, kw_only=True)
class LinkingParameters:
    """They are no part of a recipe, since no video needs tracking again when they change."""

    longest_pause_seconds: float = 3.0
    """Between two files, and between a track's end and the next one's start."""
    clock_errors_seconds: tuple[float, ...] = 0.0, -0.25, 0.25, -0.5, 0.5, -0.75, 0.75, -1.0, 1.0
    """File names give whole seconds, so two starts may be up to a second nearer or further."""
    clock_error_cost: float = 0.1
    """In sizes for each second, so that the recorded starts hold unless tracks say otherwise."""
    velocity_seconds: float = 1.0
    """A track is extrapolated at its mean velocity over its last stride or two."""
    margin_seconds: float = 0.5
    """Tracks are compared so far to each side of where they meet, which tells passers apart."""
    farthest_sizes: float = 0.8
    """Two that run further apart on average are different objects."""
    smallest_diagonals: float = 0.01
    """The size that a bare point is taken to have."""


_PARAMS = LinkingParameters()
_PAUSE = timedelta(seconds=_PARAMS.longest_pause_seconds)


def link(db: Connection, camera: Camera, video: Video) -> None:
    """Join a video's tracks with those of the camera's videos that touch it in time."""
    due = {video.id: video}
    while due:  # A tentative track that is confirmed may run on into one more video.
        _, video = due.popitem()
        for other in [] if video.imported else _touching(db, camera.id, video):
            earlier, later = sorted([video, other], key=lambda v: (v.started_at, v.id))
            offset = _link_pair(db, camera, earlier, later)
            if abs(offset - earlier.seconds) <= _PARAMS.longest_pause_seconds:  # Not an overlap.
                gained = confirm_between(db, camera, earlier, later, offset)
                due |= {each.id: each for each in gained}
        correcting.enforce(db, video.id)


def relink(db: Connection, camera: Camera, before: Video, after: Video) -> None:
    """Join a video's tracks anew once it has been saved with another start. Their ids last."""
    if not after.imported:
        tracks.unlink(db, after.id)
        link(db, camera, after)
        relink_around(db, camera, before)


def relink_around(db: Connection, camera: Camera, gone: Video) -> None:
    """Join again the videos around one that has left, since tracks may have run through it."""
    around = _touching(db, camera.id, gone)
    for earlier, later in itertools.combinations(
        sorted(around, key=lambda v: (v.started_at, v.id)), 2
    ):
        if earlier.ended_at and later.started_at and later.started_at <= earlier.ended_at + _PAUSE:
            _link_pair(db, camera, earlier, later)
            correcting.enforce(db, earlier.id)


def link_by_source_id(db: Connection, camera: Camera, imported: list[Video]) -> None:
    """Join the tracks that share an id across dated videos, as our own CSV export lists them."""
    heads: dict[str | None, tuple[Track, datetime]] = {}
    for started_at, video_id in sorted((v.started_at, v.id) for v in imported if v.started_at):
        for track in list(tracks.of_video(db, video_id)):
            head, origin = heads.get(track.source_id, (track, started_at))
            if head is not track:
                head = tracks.merge(db, camera, head, track, (started_at - origin).total_seconds())
            heads[track.source_id] = head, origin
    for video in imported:
        correcting.enforce(db, video.id)


def _touching(db: Connection, camera_id: int, video: Video) -> list[Video]:
    if not (video.started_at and video.ended_at):
        return []
    near = videos.dated_around(db, camera_id, video.started_at - _PAUSE, video.ended_at + _PAUSE)
    return [other for other in near if other.id != video.id and not other.imported]


def _link_pair(db: Connection, camera: Camera, earlier: Video, later: Video) -> float:
    """Returns the later one's start in the earlier one's time, as their tracks show it."""
    assert earlier.started_at is not None
    assert later.started_at is not None
    nominal = (later.started_at - earlier.started_at).total_seconds()
    shared_until = earlier.seconds - nominal
    firsts = _alive(db, earlier, nominal - _PAUSE.total_seconds(), earlier.seconds)
    seconds = _alive(db, later, 0, shared_until + _PAUSE.total_seconds())
    if not (firsts and seconds):
        return nominal
    offset, pairs = pair_up(
        [track.segment_in(earlier.id).trajectory for track in firsts],
        [track.segment_in(later.id).trajectory for track in seconds],
        nominal,
        camera.aspect,
    )
    for first, second in ((firsts[i], seconds[j]) for i, j in pairs):
        if not {s.video_id for s in first.segments} & {s.video_id for s in second.segments}:
            between_clocks = (
                first.segment_in(earlier.id).offset_seconds
                + offset
                - second.segment_in(later.id).offset_seconds
            )
            tracks.merge(db, camera, first, second, between_clocks)
    return offset


def _alive(db: Connection, video: Video, start: float, end: float) -> list[Track]:
    return [
        track
        for track in tracks.of_video(db, video.id)
        if (times := track.segment_in(video.id).trajectory.times)[0] <= end and times[-1] >= start
    ]


def pair_up(
    firsts: list[Trajectory],
    seconds: list[Trajectory],
    nominal: float,
    aspect: float,
    params: LinkingParameters = _PARAMS,
) -> tuple[float, list[tuple[int, int]]]:
    """Which trajectories of two videos are one object, and when the second video truly starts.

    Args:
        nominal: the second video's start in the first one's time, by their recorded starts.
    """
    from scipy.optimize import linear_sum_assignment  # Slow to import, and most runs never link.

    scale = diagonal_scale(aspect)
    spans, later_spans = (np.array([t.times[[0, -1]] for t in ts]) for ts in (firsts, seconds))
    later_spans += nominal
    pauses = np.maximum(
        later_spans[:, 0] - spans[:, 1, None], spans[:, 0, None] - later_spans[:, 1]
    )
    candidates = np.argwhere(
        pauses <= params.longest_pause_seconds + max(params.clock_errors_seconds)
    )
    if len(candidates) == 0:
        return nominal, []
    choices = []
    for error in params.clock_errors_seconds:
        gains = np.zeros(pauses.shape)
        for i, j in candidates:
            apart = _sizes_apart(firsts[i], seconds[j].later_by(nominal + error), scale, params)
            gains[i, j] = max(params.farthest_sizes - apart, 0)
        pairs = [(i, j) for i, j in zip(*linear_sum_assignment(-gains), strict=True) if gains[i, j]]
        merit = sum(gains[pair] for pair in pairs) - params.clock_error_cost * abs(error)
        choices.append((merit, nominal + error, pairs))
    return max(choices, key=lambda choice: choice[0])[1:]


def _sizes_apart(
    first: Trajectory, second: Trajectory, scale: Floats, params: LinkingParameters
) -> float:
    """How far apart two trajectories run where they meet, in the object's own size."""
    start, end = max(first.times[0], second.times[0]), min(first.times[-1], second.times[-1])
    if start - end > params.longest_pause_seconds:
        return np.inf
    margin = params.margin_seconds
    times = np.linspace(min(start, end) - margin, max(start, end) + margin, 16)
    one, other = (_extrapolated(each, times, params.velocity_seconds) for each in (first, second))
    distances = np.linalg.norm((one - other) * scale, axis=1)
    boxes = np.concatenate([first.at(times).boxes, second.at(times).boxes])
    size = np.sqrt(np.abs((boxes[:, 2:] - boxes[:, :2]) * scale).prod(axis=1)).mean()
    return float(distances.mean() / max(size, params.smallest_diagonals))


def _extrapolated(trajectory: Trajectory, times: Floats, velocity_seconds: float) -> Floats:
    """(n, 2) the path at these times, carried on past each end at the speed that it has there.

    Predicted points are left out. Where a file begins with two people passing each other, they
    lean towards the blob that the two make, and so towards the wrong one of them.
    """
    if trajectory.seen.sum() > 1:
        trajectory = trajectory[trajectory.seen]
    first, last = trajectory.times[[0, -1]]
    lead = min(velocity_seconds, last - first) or 1.0
    ends = trajectory.at(np.array([first, first + lead, last - lead, last])).path
    before, after = np.minimum(times - first, 0), np.maximum(times - last, 0)
    beyond = np.outer(before, ends[1] - ends[0]) + np.outer(after, ends[3] - ends[2])
    return trajectory.at(times).path + beyond / lead
