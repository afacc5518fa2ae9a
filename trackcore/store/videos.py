"""Stored videos and their frame times."""

from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import (
    Connection,
    Executable,
    bindparam,
    delete,
    desc,
    exists,
    func,
    insert,
    select,
    update,
)

from trackcore.errors import InvalidInputError, NotFoundError
from trackcore.footage.clock import FrameClock
from trackcore.store import alerts, schema, tracks
from trackcore.store.schema import (
    anchors,
    batches,
    checks,
    correction_anchors,
    is_id,
    locations,
    videos,
)
from trackcore.track import Track
from trackcore.video import BlindSpan, StartSource, State, Video

_FIELDS = [field.name for field in fields(Video)]
_VIDEOS = select(*(videos.c[name] for name in _FIELDS)).order_by(videos.c.id)
_WITH_ID = _VIDEOS.where(videos.c.id == bindparam("id"))
_WITH_IDS = _VIDEOS.where(videos.c.id.in_(bindparam("ids")))
_WITH_CONTENT = _VIDEOS.where(videos.c.sha256 == bindparam("sha256"))
_WITH_CONTENTS = _VIDEOS.where(videos.c.sha256.in_(bindparam("contents")))
_UPDATE = update(videos).where(videos.c.sha256 == bindparam("content")).returning(videos.c.id)
_INSERT = insert(videos).returning(videos.c.id)

_OWN = videos.c.camera_id == bindparam("camera")
_LONGEST = select(func.max(videos.c.seconds)).where(_OWN)
_STARTING, _CLAIMING = (
    select(videos.c.id, start, videos.c.seconds).where(
        _OWN, start.between(bindparam("first"), bindparam("last"))
    )
    for start in videos.c["started_at", "claimed_at"]
)
# Without a claim, the start stands for one. A coalesce() of the two could use no index.
_CLAIMING_OR_STARTING = _CLAIMING.union_all(_STARTING.where(videos.c.claimed_at.is_(None)))
_OWN_FOOTAGE = _OWN, videos.c.has_footage
_CLAIMS = select(videos.c.claimed_at).where(*_OWN_FOOTAGE).limit(bindparam("count"))
_CLAIMS_BEFORE = _CLAIMS.where(videos.c.claimed_at < bindparam("at")).order_by(desc("claimed_at"))
_CLAIMS_AFTER = _CLAIMS.where(videos.c.claimed_at > bindparam("at")).order_by("claimed_at")
_UNCLAIMED = select(videos.c.id).where(*_OWN_FOOTAGE, videos.c.claimed_at.is_(None))

NO_CLAIM = datetime.max.replace(tzinfo=UTC)
"""In the order of claims, the videos that make none come last."""


def every(db: Connection, camera_id: int | None = None) -> list[Video]:
    return _read(db, _VIDEOS if camera_id is None else _VIDEOS.where(_OWN), camera=camera_id)


def refreshed(db: Connection, camera_id: int, earlier: list[Video], revision: int) -> list[Video]:
    """All of a camera's videos, given those that it had at a revision. Only the rest are read."""
    newer = select(videos.c.id).where(_OWN, videos.c.revision > revision)
    written = with_ids(db, db.scalars(newer, {"camera": camera_id}))
    by_id = {video.id: video for video in (*earlier, *written)}
    if len(by_id) != db.scalar(select(func.count()).where(_OWN), {"camera": camera_id}):
        return every(db, camera_id)  # Some have left.
    return [by_id[video_id] for video_id in sorted(by_id)]


def failed(db: Connection) -> list[Video]:
    return _read(db, _VIDEOS.where(videos.c.camera_id.is_(None), videos.c.state == State.FAILED))


def get(db: Connection, video_id: int) -> Video:
    if is_id(video_id) and (found := _read(db, _WITH_ID, id=video_id)):
        return found[0]
    raise NotFoundError(f"no video with the id {video_id} in this archive")


def with_ids(db: Connection, video_ids: Iterable[int]) -> list[Video]:
    """The videos with these ids that exist, in the order given."""
    ids = list(video_ids)
    found = {video.id: video for batch in batches(ids) for video in _read(db, _WITH_IDS, ids=batch)}
    return [found[video_id] for video_id in ids if video_id in found]


def with_content(db: Connection, sha256: str) -> Video | None:
    return next(iter(_read(db, _WITH_CONTENT, sha256=sha256)), None)


def with_contents(db: Connection, sha256s: Iterable[str]) -> list[Video]:
    return [
        each for batch in batches(sha256s) for each in _read(db, _WITH_CONTENTS, contents=batch)
    ]


def stored_contents(db: Connection, sha256s: Iterable[str]) -> set[str]:
    """Those of these hashes that a video has."""
    stored = _WITH_CONTENTS.with_only_columns(videos.c.sha256)
    return {each for batch in batches(sha256s) for each in db.scalars(stored, {"contents": batch})}


def has_others(db: Connection, camera_id: int, sha256: str) -> bool:
    """Whether a camera has any video besides the one with this content."""
    others = exists().where(videos.c.camera_id == camera_id, videos.c.sha256 != sha256)
    return bool(db.scalar(select(others)))


def dated_around(db: Connection, camera_id: int, first: datetime, last: datetime) -> list[Video]:
    """A camera's dated videos that overlap `first` to `last`, by the recorder's clock."""
    return _around(db, camera_id, _STARTING, first, last)


def claiming_around(db: Connection, camera_id: int, first: datetime, last: datetime) -> list[Video]:
    """Like `dated_around`, but by the starts that they claim."""
    return _around(db, camera_id, _CLAIMING_OR_STARTING, first, last)


def _around(
    db: Connection,
    camera_id: int,
    starts: Executable,
    first: datetime,
    last: datetime,
) -> list[Video]:
    longest = timedelta(seconds=db.scalar(_LONGEST, {"camera": camera_id}) or 0)
    rows = db.execute(starts, {"camera": camera_id, "first": first - longest, "last": last})
    lasting = [id_ for id_, at, seconds in rows if at + timedelta(seconds=seconds) >= first]
    return with_ids(db, sorted(lasting))


def ids_nearest(db: Connection, camera_id: int, claimed_at: datetime, count: int) -> list[int]:
    """A camera's videos from the `count` with footage before a claim to as many after it."""
    values = {"camera": camera_id, "at": claimed_at, "count": count}
    before, after = (db.scalars(side, values).all() for side in (_CLAIMS_BEFORE, _CLAIMS_AFTER))
    span = {"first": min(before, default=claimed_at), "last": max(after, default=claimed_at)}
    ids = list(db.scalars(_CLAIMING, values | span))
    return ids if len(after) == count else [*ids, *db.scalars(_UNCLAIMED, values)]


def choose(db: Connection, id_or_name: int | str, camera_id: int | None = None) -> Video:
    """The one video with this id or name. The name's extension may be left out.

    A number is an id. Text may be either, or say which as "id:7" does.
    """
    known, wanted = every(db, camera_id), str(id_or_name)
    by_id = [v for v in known if wanted in (str(v.id), f"id:{v.id}")]
    by_name = [v for v in known if wanted in (v.name, v.name.rpartition(".")[0])]
    if by_id and isinstance(id_or_name, str) and (named := [v for v in by_name if v not in by_id]):
        raise InvalidInputError(
            f'"{wanted}" is the id of "{by_id[0].name}", and the name of "{named[0].name}", '
            f"whose id is {named[0].id}; give id:{by_id[0].id} or id:{named[0].id}"
        )
    found = by_id or by_name
    if not found:
        place = "in this archive" if camera_id is None else "of this camera"
        raise NotFoundError(f'no video "{wanted}" {place}; `trackgrep status` lists them')
    if len(found) > 1:
        ids = ", ".join(str(video.id) for video in found)
        raise InvalidInputError(f'several videos are named "{wanted}"; give one id of: {ids}')
    return found[0]


def save(db: Connection, video: Video, clock: FrameClock | None = None) -> Video:
    """Add a video, or update the one with the same content. Returns it with its id."""
    values: dict[str, Any] = {name: getattr(video, name) for name in _FIELDS if name != "id"}
    values["blind_spans"] = [asdict(span) for span in video.blind_spans]
    if clock:
        values["frame_times"] = clock.pack()
    video_id = db.scalar(_UPDATE, values | {"content": video.sha256})
    if video_id is None:
        video_id = db.execute(_INSERT, values).scalar_one()
    return replace(video, id=video_id)


def replace_content(db: Connection, video: Video, sha256: str) -> None:
    """Know a video by another hash from now on, as its file has changed. No old copy has that."""
    db.execute(update(videos).where(videos.c.id == video.id).values(sha256=sha256))
    for table in (anchors, checks, correction_anchors, schema.alerts, schema.arrivals):
        db.execute(update(table).filter_by(video_sha256=video.sha256).values(video_sha256=sha256))
    db.execute(delete(locations).where(locations.c.video_id == video.id))


def remove(db: Connection, video_id: int) -> None:
    """Forget a video, its tracks and its locations. The file is left alone."""
    tracks.remove(db, video_id)
    alerts.forget_matches(db, video_id)
    db.execute(delete(locations).where(locations.c.video_id == video_id))
    db.execute(delete(videos).where(videos.c.id == video_id))


def clock(db: Connection, video_id: int) -> FrameClock:
    """The frame times of a video that did not fail."""
    packed = db.execute(select(videos.c.frame_times).where(videos.c.id == video_id)).scalar_one()
    return FrameClock.unpack(packed)


def lag(db: Connection, track: Track, other: Track) -> float:
    """When the other track's clock starts, on the first one's."""
    offsets = {segment.video_id: segment.offset_seconds for segment in track.segments}
    if shared := [segment for segment in other.segments if segment.video_id in offsets]:
        return offsets[shared[0].video_id] - shared[0].offset_seconds
    own, theirs = (get(db, each.segments[0].video_id).started_at for each in (track, other))
    if track.camera_id != other.camera_id or not (own and theirs):
        raise InvalidInputError(
            f"track {other.id} cannot be shown with or joined to track {track.id}: it is of "
            "another camera, or of another video with no date"
        )
    return (theirs - own).total_seconds()


def _read(db: Connection, chosen: Executable, **values: object) -> list[Video]:
    rows = db.execute(chosen, values)
    return [_video(dict(zip(_FIELDS, row, strict=True))) for row in rows]


def _video(values: dict[str, Any]) -> Video:
    values["state"] = State(values["state"])
    for source in ("start_source", "claim_source"):
        values[source] = values[source] and StartSource(values[source])
    values["blind_spans"] = BlindSpan.all_of(values["blind_spans"])
    return Video(**values)
