"""The videos that people have removed, so that a run that nobody asked for leaves them out."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Column, Connection, delete, func, insert, select

from trackcore.store import locations, scans
from trackcore.store.locations import Location
from trackcore.store.schema import batches, removals
from trackcore.video import Video


@dataclass(frozen=True, slots=True)
class Removal:
    """One copy of a removed video. It has no location if its file had moved."""

    sha256: str
    first_packet_bytes: int | None
    location: Location | None


def add(db: Connection, video: Video) -> None:
    """Call this while the video is still stored."""
    sizes = scans.packet_sizes(db, video.id)
    first = int(sizes[0]) if len(sizes) else None
    places = [
        {"path": os.fsencode(each.path), "size": each.size, "modified_ns": each.modified_ns}
        for each in locations.of_video(db, video.id)
    ]
    db.execute(delete(removals).where(removals.c.sha256 == video.sha256))
    identity: dict[str, object] = {"sha256": video.sha256, "first_packet_bytes": first}
    db.execute(insert(removals), [identity | place for place in places] or [identity])


def latest_id(db: Connection) -> int:
    return db.scalar(select(func.max(removals.c.id))) or 0


def at(db: Connection, after_id: int, paths: Iterable[Path]) -> list[Removal]:
    """The later removals of what lay at these paths."""
    return _with(db, after_id, removals.c.path, map(os.fsencode, paths))


def like(
    db: Connection, after_id: int, sha256s: Iterable[str], first_packet_bytes: Iterable[int]
) -> list[Removal]:
    """The later removals that have one of these hashes, or whose first packet has such a size."""
    same = _with(db, after_id, removals.c.sha256, sha256s)
    return same + _with(db, after_id, removals.c.first_packet_bytes, first_packet_bytes)


def _with(
    db: Connection, after_id: int, column: Column[Any], values: Iterable[Any]
) -> list[Removal]:
    return [
        Removal(
            row.sha256,
            row.first_packet_bytes,
            row.path and Location(Path(os.fsdecode(row.path)), row.size, row.modified_ns),
        )
        for batch in batches(values)
        for row in db.execute(select(removals).where(removals.c.id > after_id, column.in_(batch)))
    ]
