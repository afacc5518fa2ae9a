"""Alerts, and the log of arrivals by which a saved search knows what footage is new to it.

Both know a video by the hash of its content, so indexing it again, or removing it and bringing it
back, makes nothing new.
"""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from trackcore.store import revisions
from trackcore.store.schema import alert_cursors, alerts, arrivals, cameras, saved_searches, videos


@dataclass(frozen=True, slots=True)
class Event:
    """What an alert is about: a track, a span from the start of a video, and where it began."""

    track_id: int
    video_sha256: str
    start_seconds: float
    end_seconds: float
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Cursor:
    """The last arrival before a search was set as an alert, and the last that it has checked."""

    set_after: int
    checked_until: int


def log_arrivals(db: Connection) -> int:
    """Log the videos that are new or have grown, and return the id of the last arrival."""
    logged_at = db.scalar(select(arrivals.c.revision).order_by(arrivals.c.id.desc()).limit(1))
    is_logged = exists().where(
        arrivals.c.video_sha256 == videos.c.sha256, arrivals.c.seconds >= videos.c.seconds
    )
    new = select(videos.c.sha256, videos.c.seconds, literal(revisions.current(db).number)).where(
        # Naming the cameras lets the index on revisions serve. A failed video has none.
        videos.c.camera_id.in_(db.scalars(select(cameras.c.id)).all()),
        videos.c.revision >= (logged_at or 0),
        ~is_logged,
    )
    db.execute(insert(arrivals).from_select(["video_sha256", "seconds", "revision"], new))
    return db.scalar(select(func.max(arrivals.c.id))) or 0


def arrived(db: Connection, after: int, until: int) -> dict[int, int]:
    """The camera of each video that came or grew between two arrivals."""
    contents = select(arrivals.c.video_sha256).where(arrivals.c.id.between(after + 1, until))
    found = select(videos.c.id, videos.c.camera_id).where(videos.c.sha256.in_(contents))
    return {row.id: row.camera_id for row in db.execute(found.order_by(videos.c.id))}


def seconds_by(db: Connection, sha256: str, arrival: int) -> float | None:
    """How long a video, which may be growing, was at an arrival. None if it had not come yet."""
    own = arrivals.c.video_sha256 == sha256, arrivals.c.id <= arrival
    return db.scalar(select(func.max(arrivals.c.seconds)).where(*own))


def cursors(db: Connection) -> dict[int, Cursor]:
    """The cursor of each search that has been set as an alert, by the search's id."""
    return {search_id: Cursor(*rest) for search_id, *rest in db.execute(select(alert_cursors))}


def add_cursor(db: Connection, search_id: int, arrival: int) -> None:
    values = {"search_id": search_id, "set_after": arrival, "checked_until": arrival}
    db.execute(insert(alert_cursors).values(values))


def advance_cursor(db: Connection, search_id: int, earlier: Cursor, arrival: int) -> bool:
    """False if another process has moved it meanwhile, or the search has been deleted."""
    same = update(alert_cursors).filter_by(search_id=search_id, checked_until=earlier.checked_until)
    return db.execute(same.values(checked_until=arrival)).rowcount > 0


def add(
    db: Connection, search_id: int, event: Event, match: dict[str, Any], *, is_to_post: bool
) -> None:
    db.execute(
        insert(alerts).values(
            uuid=uuid.uuid4().hex,
            search_id=search_id,
            found_at=datetime.now(UTC),
            match=match,
            is_announced=False,
            failed_posts=0 if is_to_post else None,
            **asdict(event),
        )
    )


def events_in(db: Connection, search_id: int, sha256: str) -> list[Event]:
    """The events that begin in a video, and for which a search has raised an alert."""
    columns = (alerts.c[field.name] for field in fields(Event))
    own = select(*columns).filter_by(search_id=search_id, video_sha256=sha256)
    return [Event(*row) for row in db.execute(own)]


def latest(db: Connection, after: int, limit: int) -> Sequence[Row[Any]]:
    """Newest first."""
    return db.execute(_where(alerts.c.id > after).order_by(alerts.c.id.desc()).limit(limit)).all()


def with_uuid(db: Connection, given: str) -> Row[Any] | None:
    return db.execute(_where(alerts.c.uuid == given)).first()


def unannounced(db: Connection, names: Collection[str]) -> Sequence[Row[Any]]:
    waiting = _where(~alerts.c.is_announced, saved_searches.c.name.in_(names))
    return db.execute(waiting.order_by(alerts.c.id)).all()


def mark_announced(db: Connection, number: int) -> None:
    db.execute(update(alerts).filter_by(id=number).values(is_announced=True))


def next_to_post(db: Connection, names: Collection[str]) -> Row[Any] | None:
    """The oldest waiting alert of those with fewest failures, so a refused one blocks no other."""
    waiting = _where(alerts.c.failed_posts >= 0, saved_searches.c.name.in_(names))
    return db.execute(waiting.order_by(alerts.c.failed_posts, alerts.c.id).limit(1)).first()


def note_post(db: Connection, number: int, *, is_delivered: bool) -> None:
    failures = None if is_delivered else alerts.c.failed_posts + 1
    db.execute(update(alerts).filter_by(id=number).values(failed_posts=failures))


def forget_matches(db: Connection, video_id: int) -> None:
    """For a video that is being removed. Only its events stay, so that none is told twice."""
    sha256 = select(videos.c.sha256).where(videos.c.id == video_id).scalar_subquery()
    own = update(alerts).where(alerts.c.video_sha256 == sha256)
    db.execute(own.values(match=None, is_announced=True, failed_posts=None))


def _where(*conditions: ColumnElement[bool]) -> Select[Any]:
    named = select(alerts, saved_searches.c.name).join(saved_searches)
    return named.where(alerts.c.match.is_not(None), *conditions)
