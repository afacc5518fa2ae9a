"""Stored tracks.

An id keeps meaning one object. When tracks are joined, cut or moved, each id stays with its segment
(see `aliases`). When a video's tracks are replaced, ids pass to the objects that are found again.
"""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)

from trackcore.appearance import UNKNOWN, Appearance
from trackcore.camera import Camera
from trackcore.correspondence import found_again
from trackcore.errors import NotFoundError
from trackcore.store import aliases, anchors, points, revisions
from trackcore.store.aliases import SegmentIds
from trackcore.store.schema import BATCH_ROWS, Id, archive, batches, is_id, segments, tracks, videos
from trackcore.track import Segment, Track, Trajectory, rebase_segments

_ROWS = (
    select(
        *tracks.c["id", "serial", "camera_id", "source_id", "route"],
        *tracks.c["class_name", "colours", "features", "look"],
        *segments.c["video_id", "offset_seconds", "points"],
    )
    .join(segments)
    .execution_options(yield_per=BATCH_ROWS)
)
_TRACKS = _ROWS.order_by(tracks.c.id, segments.c.offset_seconds)
_WITH_ID = _TRACKS.where(tracks.c.id == aliases.track_of(bindparam("id", type_=Id)))
_OWN = segments.alias()
_IDS_IN_VIDEO = select(_OWN.c.track_id).where(_OWN.c.video_id == bindparam("video"))
_CROSSES_VIDEO = tracks.c.id.in_(_IDS_IN_VIDEO)
_OF_VIDEO = _TRACKS.where(_CROSSES_VIDEO)

_INSERT_TRACKS, _INSERT_SEGMENTS, _UPDATE_ARCHIVE = (
    insert(tracks),
    insert(segments),
    update(archive),
)
_COUNT = select(videos.c.tracks).where(videos.c.id == bindparam("video"))
_ADD_TO_COUNT = (
    update(videos)
    .where(videos.c.id == bindparam("video"))
    .values(tracks=videos.c.tracks + bindparam("count"))
)


@dataclass(frozen=True, slots=True)
class NewTrack:
    """A track in one video, before it has an id."""

    trajectory: Trajectory
    source_id: str | None = None
    route: str | None = None
    appearance: Appearance = UNKNOWN

    def stored_as(self, camera_id: int, video_id: int) -> Track:
        segment = Segment(video_id, 0.0, self.trajectory)
        return Track(0, camera_id, (segment,), self.source_id, self.route, self.appearance)


def replace(db: Connection, camera: Camera, video_id: int, new: Iterable[NewTrack]) -> list[int]:
    """Replace all of a video's tracks by these, and return their ids."""
    earlier, lost = list(of_video(db, video_id)), anchors.in_video(db, video_id)
    live = _parts_in(db, earlier, video_id)
    inherited: dict[int, SegmentIds] = defaultdict(dict)
    if live or lost:
        new = list(new)
        for ids, heir in _found(live, lost, [each.trajectory for each in new]):
            inherited[heir] |= dict.fromkeys(ids, video_id)
    reserved = {each for ids in inherited.values() for each in ids}
    anchors.remove(db, (each for ids, _ in lost for each in ids if each in reserved))
    _rewrite(db, earlier, lambda track: _without(track, video_id), reserved)
    stored = (one.stored_as(camera.id, video_id) for one in new)
    added = _add(db, ((track, inherited.get(n, {})) for n, track in enumerate(stored)))
    if reserved:
        anchors.follow_tracks(db, camera.id)
    if lost:
        anchors.stop_awaiting(db, video_id)
    return added


def remove(db: Connection, video_id: int) -> None:
    """Remove a video's tracks. What runs on in other videos is kept, under the same ids."""
    named = aliases.resolve(db, anchors.Annotated.read(db).every).values()
    for_anchors = with_ids(db, sorted({*named} & {*ids_in_video(db, video_id)}))
    shared = {track.id: track for track in _shared(db, video_id)}
    _rewrite(db, [*(shared | for_anchors).values()], lambda track: _without(track, video_id))
    # The rest, which may be millions, need not be read.
    _delete(db, _CROSSES_VIDEO, video=video_id)


def merge(db: Connection, camera: Camera, first: Track, second: Track, offset: float) -> Track:
    """Replace two tracks by one. The second's clock starts `offset` seconds into the first's."""
    later = [Segment(s.video_id, s.offset_seconds + offset, s.trajectory) for s in second.segments]
    ids, later_ids = aliases.of_tracks(db, [first, second])
    _delete(db, tracks.c.id.in_([first.id, second.id]))
    better, worse = sorted([first, second], key=lambda track: -track.trajectory.reach)
    whole = dataclasses.replace(
        first,
        camera_id=camera.id,
        segments=rebase_segments([*first.segments, *later]),
        appearance=better.appearance.filled_from(worse.appearance),
    )
    return get(db, _add(db, [(whole, ids | later_ids)])[0])


def exchange(
    db: Connection, old: Sequence[Track], new: Sequence[tuple[Track, SegmentIds]]
) -> list[int]:
    """Replace tracks by others, which take the ids given or else a new one. Returns their ids."""
    _delete(db, tracks.c.id.in_([track.id for track in old]))
    return _add(db, new)


def lose(db: Connection, track: Track) -> None:
    """Take a track out. Those of its ids that anything names are anchored."""
    _rewrite(db, [track], lambda _: [])


def unlink(db: Connection, video_id: int, unless_within: Collection[int] = ()) -> None:
    """Cut a video's tracks from those of other videos, undoing `merge`.

    Args:
        unless_within: the ids of videos. A track that crosses no others stays whole.
    """

    def cut(track: Track) -> list[Track]:
        own = dataclasses.replace(track, segments=rebase_segments([track.segment_in(video_id)]))
        return [own, *_without(track, video_id)]

    shared = _shared(db, video_id)
    leaving = [t for t in shared if any(s.video_id not in unless_within for s in t.segments)]
    _rewrite(db, leaving, cut)


def move(
    db: Connection, video_id: int, camera: Camera, parts: Callable[[Track], list[Track]]
) -> None:
    """Give a camera the tracks that cross a video, each as the `parts` that it has there."""
    chosen = list(_read(db, _OF_VIDEO.where(tracks.c.camera_id != camera.id), video=video_id))
    _rewrite(db, chosen, lambda t: parts(dataclasses.replace(t, camera_id=camera.id)))
    anchors.follow_tracks(db, camera.id)


def set_appearances(db: Connection, appearances: Mapping[Track, Appearance]) -> int:
    """Write these tracks again with other appearances, unless they have changed. Says how many."""
    by_serial = {track.serial: appearance for track, appearance in appearances.items()}
    stored = with_ids(db, sorted(track.id for track in appearances)).values()
    old = sorted((t for t in stored if t.serial in by_serial), key=lambda track: track.serial)
    _rewrite(db, old, lambda t: [dataclasses.replace(t, appearance=by_serial[t.serial])])
    return len(old)


def get(db: Connection, track_id: int) -> Track:
    """The track that an id leads to. If that has been joined to another, its own id may differ."""
    if is_id(track_id) and (found := list(_read(db, _WITH_ID, id=track_id))):
        return found[0]
    raise NotFoundError(
        f"no track {track_id} in this archive; if there was one, it has been dropped or removed, "
        "or was not found when its video was indexed again"
    )


def with_ids(db: Connection, track_ids: Sequence[int]) -> dict[int, Track]:
    """The tracks with these ids that exist, by id. Aliases are not followed."""
    return {
        track.id: track
        for batch in batches(track_ids)
        for track in _read(db, _TRACKS.where(tracks.c.id.in_(batch)))
    }


def serials(db: Connection, track_ids: Iterable[int]) -> dict[int, int]:
    """The serial of the track that each id leads to. Ids that lead to none are left out."""
    own_ids = aliases.resolve(db, track_ids)
    found = with_ids(db, list(own_ids.values()))
    return {given: found[own].serial for given, own in own_ids.items()}


def of_camera(db: Connection, camera_id: int, after_serial: int = 0) -> Iterator[Track]:
    """A camera's tracks in the order of their serials, streamed."""
    newer = tracks.c.camera_id == camera_id, tracks.c.serial > after_serial
    return _read(db, _ROWS.where(*newer).order_by(tracks.c.serial, segments.c.offset_seconds))


def of_video(db: Connection, video_id: int) -> Iterator[Track]:
    """The tracks that cross a video, in the order of their ids, streamed."""
    return _read(db, _OF_VIDEO, video=video_id)


def during(db: Connection, video_id: int, start: float, end: float) -> list[Track]:
    """The tracks that last into a span of a video, in the order of their ids."""
    overlaps = _IDS_IN_VIDEO.where(
        _OWN.c.track_id == tracks.c.id,
        tracks.c.start_seconds - _OWN.c.offset_seconds <= end,
        tracks.c.end_seconds - _OWN.c.offset_seconds >= start,
    )
    return list(_read(db, _OF_VIDEO.where(overlaps.correlate(tracks).exists()), video=video_id))


def count_in_video(db: Connection, video_id: int) -> int:
    return db.execute(_COUNT, {"video": video_id}).scalar_one()


def ids_in_video(db: Connection, video_id: int) -> list[int]:
    return list(db.scalars(_IDS_IN_VIDEO, {"video": video_id}))


def trajectories_by_id(db: Connection, video_id: int) -> dict[int, Trajectory]:
    """Each id that belongs to a segment of this video, with that segment's trajectory."""
    parts = _parts_in(db, list(of_video(db, video_id)), video_id)
    return {each: trajectory for ids, trajectory in parts for each in ids}


def appearance_columns(appearance: Appearance) -> dict[str, Any]:
    return {
        "class_name": appearance.class_name,
        "colours": " ".join(appearance.colours) or None,
        "features": appearance.features,
        "look": appearance.look,
    }


def appearance_of(
    class_name: str | None, colours: str | None, features: bytes | None, look: bytes | None
) -> Appearance:
    """The inverse of `appearance_columns`."""
    if not (class_name or colours or features or look):
        return UNKNOWN
    return Appearance(class_name, tuple((colours or "").split()), features, look)


def _parts_in(
    db: Connection, chosen: list[Track], video_id: int
) -> list[tuple[list[int], Trajectory]]:
    """What each track has in a video: the ids that belong there, and the trajectory."""
    return [
        ([each for each in ids if ids[each] == video_id], track.segment_in(video_id).trajectory)
        for track, ids in zip(chosen, aliases.of_tracks(db, chosen), strict=True)
    ]


def _shared(db: Connection, video_id: int) -> list[Track]:
    """The tracks that cross a video and another."""
    in_others = select(segments.c.video_id).where(
        segments.c.track_id == tracks.c.id, segments.c.video_id != video_id
    )
    return list(_read(db, _OF_VIDEO.where(in_others.correlate(tracks).exists()), video=video_id))


def _read(db: Connection, chosen: Executable, **values: object) -> Iterator[Track]:
    rows = db.execute(chosen, values)
    for columns, own in itertools.groupby(rows, lambda row: row[:9]):
        track_id, serial, camera_id, source_id, route, *appearance = columns
        parts = tuple(Segment(row[9], row[10], points.unpack(row[11])) for row in own)
        yield Track(
            track_id, camera_id, parts, source_id, route, appearance_of(*appearance), serial
        )


def _found(
    live: list[tuple[list[int], Trajectory]],
    lost: list[tuple[list[int], Trajectory]],
    new: list[Trajectory],
) -> list[tuple[list[int], int]]:
    """The ids of each track that is found again, with the index of its new trajectory.

    A lost track has to stand out against the live ones, but casts no doubt on them.
    """
    ids, earlier = zip(*live, *lost, strict=True)
    found = found_again(earlier[: len(live)], new)
    if lost:
        found |= {i: j for i, j in found_again(earlier, new).items() if i >= len(live)}
    return [(ids[i], j) for i, j in found.items()]


def _without(track: Track, video_id: int) -> list[Track]:
    """What a track has before a video and after it."""
    at = track.segments.index(track.segment_in(video_id))
    rests = (track.segments[:at], track.segments[at + 1 :])
    return [dataclasses.replace(track, segments=rebase_segments(rest)) for rest in rests if rest]


def _rewrite(
    db: Connection,
    old: list[Track],
    parts_of: Callable[[Track], list[Track]],
    reserved: Collection[int] = (),
) -> None:
    """Replace each track by its parts, and hand on its ids, but for the `reserved` ones.

    An id goes to the longest part that has a segment in its video, else to the longest of all.
    Where no part is left, it is lost.
    """
    new: list[tuple[Track, SegmentIds]] = []
    lost: dict[int, Segment] = {}
    for track, ids in zip(old, aliases.of_tracks(db, old), strict=True):
        parts = sorted(parts_of(track), key=lambda part: -part.trajectory.seconds)
        heirs: dict[Track, SegmentIds] = {part: {} for part in parts}
        holders = {s.video_id: part for part in reversed(parts) for s in part.segments}
        for each in (each for each in ids if each not in reserved):
            if holder := holders.get(ids[each]):
                heirs[holder][each] = ids[each]
            elif parts:
                heirs[parts[0]][each] = parts[0].longest_segment.video_id
            else:
                lost[each] = track.segment_in(ids[each])
        new += heirs.items()
    anchors.add(db, lost)
    for batch in batches(track.id for track in old):
        _delete(db, tracks.c.id.in_(batch))
    if new:
        _add(db, new)


def _delete(db: Connection, condition: ColumnElement[bool], **values: object) -> None:
    own = select(tracks.c.camera_id, tracks.c.serial).where(condition).order_by(tracks.c.serial)
    rows = db.execute(own, values).all()
    for camera_id, removed in itertools.groupby(rows, lambda row: row.camera_id):
        revisions.record(db, camera_id, [row.serial for row in removed], added=False)
    crossed = select(segments.c.video_id, -func.count()).join(tracks).where(condition)
    by_video = db.execute(crossed.group_by(segments.c.video_id), values)
    _add_to_counts(db, {row[0]: row[1] for row in by_video})
    db.execute(delete(tracks).where(condition), values)


def _add(db: Connection, new: Iterable[tuple[Track, SegmentIds]]) -> list[int]:
    """Insert tracks, each under the lowest of its ids or else a new one, and return those."""
    numbered = (
        (dataclasses.replace(track, id=min(ids, default=serial), serial=serial), ids)
        for serial, (track, ids) in enumerate(new, revisions.current(db).last_serial + 1)
    )
    added: list[int] = []
    for batch in batches(numbered):
        _insert(db, [track for track, _ in batch])
        aliases.add(db, batch)
        added += [track.id for track, _ in batch]
    return added


def _insert(db: Connection, batch: list[Track]) -> None:
    segment_rows: list[dict[str, Any]] = [
        {
            "track_id": track.id,
            "video_id": segment.video_id,
            "offset_seconds": segment.offset_seconds,
            "points": points.pack(segment.trajectory),
        }
        for track in batch
        for segment in track.segments
    ]
    db.execute(_INSERT_TRACKS, [_columns(track) for track in batch])
    db.execute(_INSERT_SEGMENTS, segment_rows)
    _add_to_counts(db, Counter(row["video_id"] for row in segment_rows))
    db.execute(_UPDATE_ARCHIVE, {"last_serial": batch[-1].serial})
    for camera_id, own in itertools.groupby(batch, lambda track: track.camera_id):
        revisions.record(db, camera_id, [track.serial for track in own], added=True)


def _columns(track: Track) -> dict[str, Any]:
    times = track.trajectory.times
    return {
        "id": track.id,
        "serial": track.serial,
        "camera_id": track.camera_id,
        "source_id": track.source_id,
        "route": track.route,
        "start_seconds": float(times[0]),
        "end_seconds": float(times[-1]),
        **appearance_columns(track.appearance),
    }


def _add_to_counts(db: Connection, by_video: Mapping[int, int]) -> None:
    for video_id, count in by_video.items():
        db.execute(_ADD_TO_COUNT, {"video": video_id, "count": count})
