"""The archive's revision, and the log that tells a search index what it has missed."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from trackcore.store import schema

_CURRENT = select(schema.archive)
_RECORD = insert(schema.changes).values(revision=schema.THIS_REVISION)


@dataclass(frozen=True, slots=True)
class Revision:
    """One state of one archive. Every track that is written later has a higher serial."""

    archive_uuid: str
    number: int
    last_serial: int


@dataclass(frozen=True, slots=True)
class Change:
    """A run of serials, all of one camera, that one revision added or removed."""

    revision: int
    added: bool
    serials: range


def current(db: Connection) -> Revision:
    return Revision(*db.execute(_CURRENT).one())


def since(db: Connection, revision: int, camera_id: int) -> list[Change]:
    """The changes to a camera's tracks after a revision, oldest first."""
    log = schema.changes.c
    rows = db.execute(
        select(log.revision, log.added, log.first_serial, log.last_serial)
        .where(log.revision > revision, log.camera_id == camera_id)
        .order_by(log.id)
    )
    return [Change(number, added, range(first, last + 1)) for number, added, first, last in rows]


def record(db: Connection, camera_id: int, serials: Sequence[int], *, added: bool) -> None:
    """Log that this transaction added or removed tracks, given by rising serial."""
    runs: list[list[int]] = []
    for serial in serials:
        if runs and runs[-1][1] + 1 == serial:
            runs[-1][1] = serial
        else:
            runs.append([serial, serial])
    entry = {"camera_id": camera_id, "added": added}
    for first, last in runs:
        db.execute(_RECORD, entry | {"first_serial": first, "last_serial": last})
