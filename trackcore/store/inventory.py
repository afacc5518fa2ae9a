"""How much an archive holds. It unpacks no arrays, so listing an archive needs no numpy."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, case, func, select

from trackcore.store.schema import changes, videos


def tracks_by_camera(db: Connection) -> dict[int, int]:
    """From the log of changes, which is far shorter than the list of tracks."""
    log = changes.c
    tracks = (log.last_track_id - log.first_track_id + 1) * case((log.added, 1), else_=-1)
    rows = db.execute(select(log.camera_id, func.sum(tracks)).group_by(log.camera_id))
    return {camera_id: int(count) for camera_id, count in rows if count}


def listed_videos(db: Connection) -> Sequence[Row[Any]]:
    """Each video's plain columns."""
    own = videos.c
    listing = select(
        *own["id", "name", "camera_id", "state", "reason", "seconds"],
        *own["started_at", "start_source", "has_footage", "imported", "tracks"],
    )
    return db.execute(listing.order_by(own.id)).all()
