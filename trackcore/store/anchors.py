"""Where a lost track was, kept while a label, correction, check or saved search names its id.

Those hold nothing but the id. When a later run finds the object again, the id comes back,
and with it all that was said of the object. While a removal is being undone, all the video's ids
have an anchor, named or not, and are *awaited*.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from trackcore.store import aliases, points
from trackcore.store.schema import (
    anchors,
    checks,
    labels,
    route_corrections,
    saved_searches,
    track_corrections,
    tracks,
    videos,
)
from trackcore.track import Segment, Trajectory

_IN_VIDEO = (
    select(anchors.c.track_id, anchors.c.points)
    .join(videos, videos.c.sha256 == anchors.c.video_sha256)
    .where(videos.c.id == bindparam("video"))
    .order_by(anchors.c.track_id)
)


@dataclass(frozen=True, slots=True)
class Anchor:
    """Where a track was, in picture fractions, some seconds into the video with this content."""

    video_sha256: str
    seconds: float
    x: float
    y: float

    @classmethod
    def of(cls, video_sha256: str, trajectory: Trajectory) -> Self:
        middle = len(trajectory.times) // 2
        x, y = trajectory.path[middle].tolist()
        return cls(video_sha256, float(trajectory.times[middle]), x, y)


@dataclass(frozen=True, slots=True)
class Annotated:
    """The track ids that each kind of annotation names."""

    labels: set[int]
    marks: set[int]
    corrections: set[int]
    checks: set[int]
    dropped: set[int]

    @classmethod
    def read(cls, db: Connection) -> Self:
        marks = db.scalars(select(saved_searches.c.marks))
        dropped = db.scalars(select(track_corrections.c.parted_ids).filter_by(kind="drop"))
        return cls(
            set(db.scalars(select(labels.c.track_id))),
            {mark["track"] for of_search in marks for mark in of_search},
            set(db.scalars(select(route_corrections.c.track_id))),
            set(db.scalars(select(checks.c.track_id).where(checks.c.track_id.is_not(None)))),
            {each for ids in dropped for each in ids},
        )

    @property
    def every(self) -> set[int]:
        return self.labels | self.marks | self.corrections | self.checks | self.dropped


def lost_ids(db: Connection) -> set[int]:
    return set(db.scalars(select(anchors.c.track_id)))


def get(db: Connection, track_id: int) -> Anchor:
    row = db.execute(select(anchors).where(anchors.c.track_id == track_id)).one()
    return Anchor.of(row.video_sha256, points.unpack(row.points))


def in_video(db: Connection, video_id: int) -> list[tuple[list[int], Trajectory]]:
    """The lost tracks of a video, each with the ids that it had."""
    ids: dict[bytes, list[int]] = {}
    for track_id, packed in db.execute(_IN_VIDEO, {"video": video_id}):
        ids.setdefault(packed, []).append(track_id)
    return [(own, points.unpack(packed)) for packed, own in ids.items()]


def add(db: Connection, lost: Mapping[int, Segment]) -> None:
    """Keep the segments of the ids that are about to be lost, if anything names them."""
    rows = [
        {
            "track_id": each,
            "video": lost[each].video_id,
            "points": points.pack(lost[each].trajectory),
        }
        for each in (lost.keys() & Annotated.read(db).every if lost else ())
    ]
    if rows:
        sha256 = select(videos.c.sha256).where(videos.c.id == bindparam("video")).scalar_subquery()
        db.execute(insert(anchors).values(video_sha256=sha256), rows)


def move(db: Connection, video_sha256: str, moved: Callable[[Trajectory], Trajectory]) -> None:
    """Bring a video's anchors onto the picture of its new camera."""
    own = select(anchors.c.track_id, anchors.c.points).filter_by(video_sha256=video_sha256)
    for track_id, packed in db.execute(own).all():
        repacked = points.pack(moved(points.unpack(packed)))
        db.execute(update(anchors).filter_by(track_id=track_id).values(points=repacked))


def await_video(db: Connection, video_sha256: str, had: Mapping[int, Trajectory]) -> None:
    """Keep the ids that a removed video had until it is tracked again, unless it already is."""
    if db.scalar(select(videos.c.id).where(videos.c.sha256 == video_sha256)):
        return
    gone = had.keys() - aliases.resolve(db, had).keys() - lost_ids(db)
    if rows := [{"track_id": each, "points": points.pack(had[each])} for each in gone]:
        db.execute(insert(anchors).values(video_sha256=video_sha256, is_awaited=True), rows)


def stop_awaiting(db: Connection, video_id: int) -> None:
    """The video has been tracked again, so an id that has not come back is simply lost."""
    sha256 = select(videos.c.sha256).where(videos.c.id == video_id).scalar_subquery()
    awaited = update(anchors).where(anchors.c.video_sha256 == sha256, anchors.c.is_awaited)
    if db.execute(awaited.values(is_awaited=False)).rowcount:
        prune(db)


def remove(db: Connection, track_ids: Iterable[int]) -> None:
    if rows := [{"track": track_id} for track_id in track_ids]:
        db.execute(delete(anchors).where(anchors.c.track_id == bindparam("track")), rows)


def prune(db: Connection) -> None:
    """Delete the anchors that nothing names or awaits any more."""
    unawaited = set(db.scalars(select(anchors.c.track_id).where(~anchors.c.is_awaited)))
    remove(db, unawaited - Annotated.read(db).every)


def follow_tracks(db: Connection, camera_id: int) -> None:
    """Give a camera the labels and corrections of the tracks that have come to it."""
    for table in (labels, route_corrections):
        own = tracks.c.id == aliases.track_of(table.c.track_id)
        has_come = select(tracks.c.id).where(own, tracks.c.camera_id == camera_id).exists()
        elsewhere = table.c.camera_id != camera_id
        db.execute(update(table).where(elsewhere, has_come).values(camera_id=camera_id))
