"""The archive's revision, and the log that tells a search index what it has missed."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from trackcore.store import schema


@dataclass(frozen=True, slots=True)
class Revision:
    """One state of one archive. Every track that is added later has a higher id."""

    archive_uuid: str
    number: int
    last_track_id: int


@dataclass(frozen=True, slots=True)
class Change:
    """A run of track ids, all of one camera, that one revision added or removed."""

    revision: int
    added: bool
    track_ids: range


def current(db: Connection) -> Revision:
    return Revision(*db.execute(select(schema.archive)).one())


def since(db: Connection, revision: int, camera_id: int) -> list[Change]:
    """The changes to a camera's tracks after a revision, oldest first."""
    log = schema.changes.c
    rows = db.execute(
        select(log.revision, log.added, log.first_track_id, log.last_track_id)
        .where(log.revision > revision, log.camera_id == camera_id)
        .order_by(log.id)
    )
    return [Change(number, added, range(first, last + 1)) for number, added, first, last in rows]


def record(db: Connection, camera_id: int, track_ids: Sequence[int], *, added: bool) -> None:
    """Log that this transaction added or removed tracks, given in rising order."""
    runs: list[list[int]] = []
    for track_id in track_ids:
        if runs and runs[-1][1] + 1 == track_id:
            runs[-1][1] = track_id
        else:
            runs.append([track_id, track_id])
    entry = {"revision": current(db).number, "camera_id": camera_id, "added": added}
    for first, last in runs:
        db.execute(insert(schema.changes), entry | {"first_track_id": first, "last_track_id": last})
