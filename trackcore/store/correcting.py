"""Splitting, joining and dropping tracks, undoing that, and doing it again to new tracks.

A correction rewrites the stored tracks, so searches and counts need not know of it. When a video's
tracks are replaced, its joins are taken apart, the ids pass on as always, and its corrections are
made again in order wherever their anchors find the same objects.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection

from trackcore import splicing
from trackcore.appearance import Appearance
from trackcore.camera import Camera
from trackcore.correspondence import found_again
from trackcore.errors import ConflictError, InvalidInputError
from trackcore.splicing import SLACK_SECONDS
from trackcore.store import aliases, anchors, corrections, tracks, videos
from trackcore.store.aliases import SegmentIds
from trackcore.store.corrections import Correction
from trackcore.track import Segment, Track

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_ANCHOR_SECONDS = 2
_SAME_BOX_FRACTION = 1e-4
_MOST_GROWTH = 2
"""A new track that lasts this many times as long as the dropped one holds something else too."""

_Description = tuple[Appearance, str | None, str | None]
"""A track's appearance, source id and route."""


def split(db: Connection, track: Track, seconds: float) -> Correction:
    """Make another track of all from a time on."""
    return corrections.save(db, _split(db, track, seconds))


def join(db: Connection, one: Track, other: Track) -> Correction:
    if one.id == other.id:
        raise InvalidInputError(f"these are one track already, track {one.id}")
    is_in_order = one.trajectory.times[0] <= other.trajectory.times[0] + videos.lag(db, one, other)
    return corrections.save(db, _join(db, one, other) if is_in_order else _join(db, other, one))


def drop(db: Connection, track: Track) -> Correction:
    (ids,) = aliases.of_tracks(db, [track])
    made = Correction("drop", track.id, sorted(ids), _described([track]), removed=track.segments)
    saved = corrections.save(db, made)  # First, so that its ids are anchored.
    tracks.lose(db, track)
    return saved


def undo(db: Connection, correction: Correction) -> None:
    if correction.state == "applied":
        {"split": _undo_split, "join": _undo_join, "drop": _undo_drop}[correction.kind](
            db, correction
        )
    corrections.remove(db, correction.id)
    anchors.prune(db)


def replace_tracks(
    db: Connection, camera: Camera, video_id: int, new: Iterable[tracks.NewTrack]
) -> None:
    """`tracks.replace`, with the video's corrections carried over to the new tracks."""
    made = corrections.of_videos(db, [video_id])
    joined_ids = {each for one in made if one.kind == "join" for each in one.parted_ids}
    for correction in reversed(made):
        is_dropped = (correction.kind, correction.state) == ("drop", "applied")
        if is_dropped and joined_ids.intersection(correction.parted_ids):
            _undo_drop(db, correction)  # So that its pieces are found again one by one.
        elif correction.kind == "join":
            removed = correction.removed if correction.state == "applied" else ()
            with suppress(ConflictError, InvalidInputError):
                _undo_join(db, replace(correction, removed=removed))
    tracks.replace(db, camera, video_id, new)
    for correction in made:
        again = _drop_again if correction.kind == "drop" else _again
        corrections.save(db, again(db, correction))


@contextmanager
def keeping_joins(db: Connection, video_id: int) -> Iterator[None]:
    """Take a video's joins apart for a block that may cut its tracks, and then make them again."""
    parted = []
    for correction in reversed(corrections.of_videos(db, [video_id])):
        if (correction.kind, correction.state) == ("join", "applied"):
            with suppress(ConflictError, InvalidInputError):
                _undo_join(db, correction)
                parted.append(correction.id)
    yield
    for correction_id in reversed(parted):  # Read anew, as the block may have moved the anchors.
        corrections.save(db, _again(db, corrections.get(db, correction_id)))


def enforce(db: Connection, video_id: int) -> None:
    """Make a video's splits and joins again where linking it to other videos has undone them."""
    for correction in corrections.of_videos(db, [video_id]):
        before, after = correction.before, correction.after
        is_between_videos = before and after and before.video_id != after.video_id
        if is_between_videos and (again := _again(db, correction)).state == "applied":
            corrections.save(db, again)


def retry_lost(db: Connection, video_id: int) -> None:
    """Make a video's lost splits and joins again, now that it has one more track."""
    for correction in corrections.of_videos(db, [video_id]):
        if correction.state == "lost" and correction.kind != "drop":
            corrections.save(db, _again(db, correction))


def of_track(db: Connection, track: Track) -> list[Correction]:
    """The splits and joins that have shaped a track, and the corrections of it that are lost."""

    def concerns_it(correction: Correction) -> bool:
        ids = {side.id for side in sides(db, correction) if side}
        if correction.state == "lost":
            ids.update(aliases.resolve(db, [correction.track_id, *correction.parted_ids]).values())
        return correction.state != "needless" and track.id in ids

    in_videos = corrections.of_videos(db, (each.video_id for each in track.segments))
    return [correction for correction in in_videos if concerns_it(correction)]


def sides(db: Connection, correction: Correction) -> tuple[Track | None, Track | None]:
    """The tracks that now hold the object before a correction's seam, and the one after it."""
    return _holder(db, correction.before, -1), _holder(db, correction.after, 0)


def _split(db: Connection, track: Track, seconds: float) -> Correction:
    first, second = splicing.cut(track, seconds)
    first_id, second_ids = _store_parts(db, track, first, second, seconds)
    return Correction("split", first_id, second_ids, before=_end(first), after=_start(second))


def _join(db: Connection, first: Track, second: Track) -> Correction:
    seconds_lag = videos.lag(db, first, second)
    whole, removed = splicing.joined(first, second, seconds_lag)
    ids, later_ids = aliases.of_tracks(db, [first, second])
    tracks.exchange(db, [first, second], [(whole, _placed(ids | later_ids, whole))])
    seam = first.trajectory.times[-1] + 2 * SLACK_SECONDS - seconds_lag
    kept = splicing.cut(second, seam)[1] if removed else second
    descriptions = _described([first, second])
    return Correction(
        "join", first.id, sorted(later_ids), descriptions, _end(first), _start(kept), (*removed,)
    )


def _again(db: Connection, correction: Correction) -> Correction:
    """Make a split or a join where it is needed, and return it as it then stands."""
    first, second = sides(db, correction)
    if not (first and second):
        return replace(correction, state="lost")
    if (first.id == second.id) == (correction.kind == "join"):
        return replace(correction, state="needless")
    try:
        if correction.kind == "split":
            again = _split(db, first, _time(correction.after, first))
        else:
            again = _join(db, first, second)
    except InvalidInputError:
        return replace(correction, state="lost")
    return replace(again, id=correction.id, made_at=correction.made_at)


def _drop_again(db: Connection, correction: Correction) -> Correction:
    """Drop what has inherited the dropped ids, unless it holds more than the dropped object."""
    removed = {segment.video_id: segment for segment in correction.removed}
    longest = (
        _MOST_GROWTH * Track(0, 0, splicing.by_video(correction.removed)).trajectory.seconds + 1
    )
    heir_ids = sorted(set(aliases.resolve(db, correction.parted_ids).values()))
    heirs = list(tracks.with_ids(db, heir_ids).values())
    ids = {each for own in aliases.of_tracks(db, heirs) for each in own}
    if ids - set(correction.parted_ids) or any(t.trajectory.seconds > longest for t in heirs):
        return replace(correction, state="lost")
    if not heirs and any(_may_be_back(db, segment) for segment in correction.removed):
        return replace(correction, state="lost")
    for heir in heirs:
        tracks.lose(db, heir)
        for new in (segment for segment in heir.segments if segment.video_id in removed):
            removed[new.video_id] = replace(removed[new.video_id], trajectory=new.trajectory)
    return replace(correction, state="applied", removed=(*removed.values(),))


def _may_be_back(db: Connection, dropped: Segment) -> bool:
    """Whether a track that has inherited no id follows what was dropped."""
    start, end = dropped.trajectory.times[[0, -1]].tolist()
    return any(
        found_again([dropped.trajectory], [track.segment_in(dropped.video_id).trajectory])
        for track in tracks.during(db, dropped.video_id, start, end)
        if track.id == track.serial
    )


def _undo_split(db: Connection, correction: Correction) -> None:
    first, second = sides(db, correction)
    if not (first and second and first.id != second.id):
        raise _changed_error(correction)
    if first.trajectory.times[-1] >= second.trajectory.times[0] + videos.lag(db, first, second):
        raise _changed_error(correction)
    _join(db, first, second)


def _undo_join(db: Connection, correction: Correction) -> None:
    whole, other = sides(db, correction)
    if not (whole and other and whole.id == other.id):
        raise _changed_error(correction)
    seam = _time(correction.after, whole)
    first, second = splicing.cut(whole, seam)
    offsets = {segment.video_id: segment.offset_seconds for segment in whole.segments}
    pieces = [each for each in (*correction.removed, *second.segments) if each.video_id in offsets]
    restored = [replace(each, offset_seconds=offsets[each.video_id]) for each in pieces]
    second = replace(second, segments=splicing.by_video(restored))
    first, second = _with_descriptions([first, second], correction.descriptions)
    _store_parts(db, whole, first, second, seam, correction.parted_ids)


def _undo_drop(db: Connection, correction: Correction) -> None:
    by_camera: dict[int | None, list[Segment]] = {}
    for segment in correction.removed:
        by_camera.setdefault(videos.get(db, segment.video_id).camera_id, []).append(segment)
    for camera_id, segments in by_camera.items():
        assert camera_id is not None
        ids = {
            each: segment.video_id
            for segment in segments
            for lost_ids, _ in anchors.in_video(db, segment.video_id)
            for each in set(lost_ids).intersection(correction.parted_ids)
        }
        anchors.remove(db, ids)
        track = Track(0, camera_id, splicing.by_video(segments))
        (track,) = _with_descriptions([track], correction.descriptions)
        tracks.exchange(db, [], [(track, ids)])
        anchors.follow_tracks(db, camera_id)


def _store_parts(
    db: Connection,
    whole: Track,
    first: Track,
    second: Track,
    seconds: float,
    parted_ids: Sequence[int] = (),
) -> tuple[int, list[int]]:
    """Replace a track by its two parts. Returns the first one's id, and all of the second's.

    An id goes to the first part, unless it is among `parted_ids`, or its video lies wholly in the
    second, or a correction has it start there.
    """
    (ids,) = aliases.of_tracks(db, [whole])
    in_first = {segment.video_id for segment in first.segments}
    in_whole = {segment.video_id for segment in whole.segments}
    later = {each for each in ids if ids[each] not in in_first or each in parted_ids}
    for made in corrections.of_videos(db, in_whole):
        start = made.after and next(iter(made.removed), made.after)
        if start and start.video_id in in_whole and _time(start, whole) >= seconds - SLACK_SECONDS:
            later |= ids.keys() & made.parted_ids
    first_ids = _placed({each: ids[each] for each in ids.keys() - later}, first)
    second_ids = _placed({each: ids[each] for each in later}, second)
    first_id, second_id = tracks.exchange(db, [whole], [(first, first_ids), (second, second_ids)])
    return first_id, sorted({second_id, *second_ids})


def _placed(ids: SegmentIds, track: Track) -> SegmentIds:
    """With each id that has no segment in the track moved to its longest."""
    crossed, longest = {each.video_id for each in track.segments}, track.longest_segment.video_id
    return {each: video_id if video_id in crossed else longest for each, video_id in ids.items()}


def _time(anchor: Segment | None, track: Track) -> float:
    """When an anchor starts, on the clock of a track that crosses its video."""
    assert anchor is not None
    return float(track.segment_in(anchor.video_id).offset_seconds + anchor.trajectory.times[0])


def _end(track: Track) -> Segment:
    last = max(track.segments, key=lambda each: each.offset_seconds + each.trajectory.times[-1])
    times = last.trajectory.times
    return replace(last, trajectory=last.trajectory[times >= times[-1] - _ANCHOR_SECONDS])


def _start(track: Track) -> Segment:
    first = min(track.segments, key=lambda each: each.offset_seconds + each.trajectory.times[0])
    times = first.trajectory.times
    return replace(first, trajectory=first.trajectory[times <= times[0] + _ANCHOR_SECONDS])


def _holder(db: Connection, anchor: Segment | None, at_seam: int) -> Track | None:
    """The track that has the anchor's point at the seam, or else that follows its object."""
    if anchor is None:
        return None
    wanted = anchor.trajectory
    start, end = float(wanted.times[0] - SLACK_SECONDS), float(wanted.times[-1] + SLACK_SECONDS)
    near, trajectories = [], []
    for track in tracks.during(db, anchor.video_id, start, end):
        own = track.segment_in(anchor.video_id).trajectory
        boxes = own.boxes[np.abs(own.times - wanted.times[at_seam]) < SLACK_SECONDS]
        if len(boxes) and np.abs(boxes[0] - wanted.boxes[at_seam]).max() < _SAME_BOX_FRACTION:
            return track
        if ((start <= own.times) & (own.times <= end)).any():  # Not only the gap of a join.
            near.append(track)
            trajectories.append(own)
    found = found_again([wanted], trajectories)
    return near[found[0]] if found else None


def _changed_error(correction: Correction) -> ConflictError:
    return ConflictError(
        f"the tracks of correction {correction.id} have been changed since; undo the later"
        " corrections of them first"
    )


def _described(chosen: Sequence[Track]) -> str:
    return (
        _descriptions().dump_json([(t.appearance, t.source_id, t.route) for t in chosen]).decode()
    )


def _with_descriptions(chosen: Sequence[Track], text: str) -> list[Track]:
    return [
        replace(track, appearance=appearance, source_id=source_id, route=route)
        for track, (appearance, source_id, route) in zip(
            chosen, _descriptions().validate_json(text), strict=True
        )
    ]


@cache
def _descriptions() -> "TypeAdapter[list[_Description]]":
    from pydantic import ConfigDict, TypeAdapter  # Slow to import, and indexing seldom needs it.

    config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    return TypeAdapter(list[_Description], config=config)
