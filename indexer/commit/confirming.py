"""Confirming tentative tracks, so that someone who stands or dawdles across files is one track.

Whether something travels is judged in each file by itself. What gets nowhere there, but is in view
as the file begins or ends, is stored as *tentative*. It is confirmed if it continues a track of the
file beside it, or if it travels together with a tentative track of that file.
"""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from indexer.pipeline.parameters import Parameters
from indexer.pipeline.travel import is_in_view_at, travels
from indexer.track.assignment import best_pairs
from trackcore.appearance import Appearance
from trackcore.arrays import Floats
from trackcore.boxes import centres, in_diagonals, sizes
from trackcore.camera import Camera
from trackcore.look import descriptor_distance
from trackcore.store import correcting, tentative, tracks
from trackcore.store.tracks import NewTrack
from trackcore.track import Track, Trajectory
from trackcore.video import Video

_PARAMS = Parameters()
_FARTHEST_SIZES = 0.6
"""How far apart the last box of one file and the first of the next may be."""
_LEAST_SIZE_SHARE = 0.4
"""Of the larger box's size. The background may hold part of someone who stands."""
_FARTHEST_DESCRIPTORS = 1.8
"""Those of one person or car in two files lie up to 1.5 apart, and those of leaves over 2."""


@dataclass(frozen=True, slots=True, eq=False)
class _Piece:
    """What a track has in one video. A tentative one has a `number` there, and no `track`."""

    video: Video
    trajectory: Trajectory
    appearance: Appearance
    track: Track | None = None
    number: int = 0


def confirm_between(
    db: Connection, camera: Camera, earlier: Video, later: Video, offset: float
) -> list[Video]:
    """Join what the seam of two videos cuts, and return those of them that have gained a track.

    Args:
        offset: the later one's start, in the earlier one's time.
    """
    waiting = {video.id: tentative.of_video(db, video.id) for video in (earlier, later)}
    if not any(waiting.values()):
        return []
    firsts = _pieces_at(db, earlier, earlier.seconds, waiting[earlier.id], later)
    seconds = _pieces_at(db, later, 0, waiting[later.id], earlier)
    gained: dict[int, Video] = {}
    for first, second in _pairs(firsts, seconds, camera.aspect):
        if _go_together(first, second, offset, camera.aspect):
            one, other = (
                each.track or tentative.confirm(db, each.video, each.number)
                for each in (first, second)
            )
            lag = one.segment_in(earlier.id).offset_seconds + offset
            tracks.merge(db, camera, one, other, lag - other.segment_in(later.id).offset_seconds)
            gained |= {each.video.id: each.video for each in (first, second) if not each.track}
    for video_id in gained:
        correcting.retry_lost(db, video_id)
    return list(gained.values())


def _pieces_at(
    db: Connection, video: Video, time: float, waiting: dict[int, NewTrack], other: Video
) -> list[_Piece]:
    """Those that are in view at one end of a video, and do not yet run on into the other."""
    pieces = [_Piece(video, t.trajectory, t.appearance, number=n) for n, t in waiting.items()]
    pieces += (
        _Piece(video, track.segment_in(video.id).trajectory, track.appearance, track)
        for track in tracks.of_video(db, video.id)
        if all(segment.video_id != other.id for segment in track.segments)
    )
    return [each for each in pieces if is_in_view_at(each.trajectory, time, _PARAMS.travel)]


def _pairs(
    firsts: list[_Piece], seconds: list[_Piece], aspect: float
) -> list[tuple[_Piece, _Piece]]:
    """Those that lie in one place, at about one size."""
    ends, starts = _seen_boxes(firsts, -1, aspect)[:, None], _seen_boxes(seconds, 0, aspect)
    smaller, larger = np.minimum(sizes(ends), sizes(starts)), np.maximum(sizes(ends), sizes(starts))
    apart = np.linalg.norm(centres(ends) - centres(starts), axis=-1)
    rows, columns = np.nonzero(smaller > _LEAST_SIZE_SHARE * larger)
    gains = _FARTHEST_SIZES - apart[rows, columns] / larger[rows, columns]
    return [(firsts[rows[i]], seconds[columns[i]]) for i in best_pairs(rows, columns, gains)]


def _seen_boxes(pieces: list[_Piece], at: int, aspect: float) -> Floats:
    boxes = [each.trajectory.boxes[each.trajectory.seen][at] for each in pieces]
    return in_diagonals(np.reshape(boxes, (-1, 4)), aspect)


def _go_together(first: _Piece, second: _Piece, offset: float, aspect: float) -> bool:
    if first.track and second.track:  # Linking has compared their motion, and kept them apart.
        return False
    if not _look_alike(first.appearance, second.appearance):
        return False
    if track := first.track or second.track:
        new = (second if first.track else first).trajectory
        rest = _seconds_at(track.trajectory, new.boxes[new.seen][0], aspect) + new.seconds
        # As within one video. Else a flickering screen would hold a passer's track for ever.
        return rest <= _PARAMS.background.absorbed_seconds
    earlier, later = first.trajectory, second.trajectory.later_by(offset)
    whole = Trajectory.concatenate([earlier[earlier.times < later.times[0]], later])
    has_class = bool(first.appearance.class_name or second.appearance.class_name)
    seconds = offset + second.video.seconds
    return travels(whole, aspect, seconds, _PARAMS.travel, has_class=has_class)


def _look_alike(one: Appearance, other: Appearance) -> bool:
    """A door that someone leaves open is where they were last seen, and of their size."""
    if one.class_name and one.class_name == other.class_name:
        return True
    if one.look and other.look:
        return descriptor_distance(one.look, other.look) < _FARTHEST_DESCRIPTORS
    return one.class_name == other.class_name


def _seconds_at(trajectory: Trajectory, box: Floats, aspect: float) -> float:
    """For how long it is within its own size of a box."""
    boxes, box = in_diagonals(trajectory.boxes, aspect), in_diagonals(box, aspect)
    is_there = np.linalg.norm(centres(boxes) - centres(box), axis=-1) < sizes(boxes)
    return float(np.diff(trajectory.times)[is_there[1:]].sum())
