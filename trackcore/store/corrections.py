"""The stored splits, joins and drops of tracks. `correcting` carries them out."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Literal

from sqlalchemy import Connection, Executable, bindparam, delete, insert, select, update

from trackcore.errors import NotFoundError
from trackcore.store import points, poses
from trackcore.store.schema import correction_anchors, is_id, track_corrections, videos
from trackcore.track import Segment

Kind = Literal["split", "join", "drop"]
State = Literal["applied", "needless", "lost"]
"""Once its video has been indexed again, a correction may be needless, or not find its objects."""


@dataclass(frozen=True, slots=True)
class Correction:
    """One correction, with the anchors by which it finds its objects among any later tracks.

    Attributes:
        track_id: the track that was corrected, or the earlier of two.
        parted_ids: the ids of the later part, or of the track that was dropped.
        descriptions: as JSON, the class, colours and so on that undoing it has to give back.
        before, after: the last seconds before the seam of a split or a join, and the first after
            it. None for a drop, and while that video is not in the archive.
        removed: the points that undoing it has to give back.
    """

    kind: Kind
    track_id: int
    parted_ids: list[int]
    descriptions: str = "[]"
    before: Segment | None = None
    after: Segment | None = None
    removed: tuple[Segment, ...] = ()
    state: State = "applied"
    made_at: datetime = field(default_factory=partial(datetime.now, UTC))
    id: int = 0


_COLUMNS = "kind", "track_id", "parted_ids", "descriptions", "state", "made_at"
_IN_ARCHIVE = correction_anchors.join(videos, videos.c.sha256 == correction_anchors.c.video_sha256)
_ANCHORED = select(correction_anchors.c.correction_id).select_from(_IN_ARCHIVE)
_CORRECTIONS = select(track_corrections).order_by(track_corrections.c.id)
_OF_VIDEOS = _CORRECTIONS.where(
    track_corrections.c.id.in_(_ANCHORED.where(videos.c.id.in_(bindparam("videos"))))
)


def get(db: Connection, correction_id: int) -> Correction:
    if is_id(correction_id) and (found := _read(db, _CORRECTIONS.filter_by(id=correction_id))):
        return found[0]
    raise NotFoundError(f"no correction {correction_id}; `trackgrep correct list` lists them")


def of_videos(db: Connection, video_ids: Iterable[int] | None = None) -> list[Correction]:
    """Those with an anchor in these videos, or in any, in the order in which they were made."""
    if video_ids is None:
        return _read(db, _CORRECTIONS.where(track_corrections.c.id.in_(_ANCHORED)))
    return _read(db, _OF_VIDEOS, videos=list(video_ids))


def save(db: Connection, correction: Correction) -> Correction:
    """Add a correction or, if it has an id, update it.

    Anchors are kept in fractions of the frame, so that they hold if their video changes camera.
    """
    values = {name: getattr(correction, name) for name in _COLUMNS}
    if correction.id:
        db.execute(update(track_corrections).filter_by(id=correction.id).values(values))
        present = correction_anchors.c.video_sha256.in_(select(videos.c.sha256))
        db.execute(delete(correction_anchors).filter_by(correction_id=correction.id).where(present))
    else:
        added = insert(track_corrections).values(values).returning(track_corrections.c.id)
        correction = replace(correction, id=db.execute(added).scalar_one())
    ends = [("before", correction.before), ("after", correction.after)]
    for role, segment in [*ends, *(("removed", each) for each in correction.removed)]:
        if segment:
            in_frame = poses.of_video(db, segment.video_id).in_frame(segment.trajectory)
            db.execute(
                insert(correction_anchors).values(
                    correction_id=correction.id,
                    role=role,
                    video_sha256=db.scalar(select(videos.c.sha256).filter_by(id=segment.video_id)),
                    offset_seconds=float(segment.offset_seconds),
                    points=points.pack(in_frame),
                )
            )
    return correction


def lost_ids(db: Connection) -> set[int]:
    return set(db.scalars(select(track_corrections.c.id).filter_by(state="lost")))


def remove(db: Connection, correction_id: int) -> None:
    db.execute(delete(track_corrections).filter_by(id=correction_id))


def _read(db: Connection, chosen: Executable, **values: object) -> list[Correction]:
    rows = db.execute(chosen, values).mappings().all()
    return [_with_anchors(db, Correction(**row)) for row in rows]


def _with_anchors(db: Connection, correction: Correction) -> Correction:
    own = correction_anchors.c
    rows = db.execute(
        select(own.role, videos.c.id, own.offset_seconds, own.points)
        .select_from(_IN_ARCHIVE)
        .where(own.correction_id == correction.id)
        .order_by(own.offset_seconds)
    )
    found: dict[str, list[Segment]] = {"before": [], "after": [], "removed": []}
    for role, video_id, offset, packed in rows.all():
        trajectory = poses.of_video(db, video_id).on_picture(points.unpack(packed))
        found[role].append(Segment(video_id, offset, trajectory))
    before, after = (next(iter(found[role]), None) for role in ("before", "after"))
    return replace(correction, before=before, after=after, removed=tuple(found["removed"]))
