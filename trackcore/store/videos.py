"""Stored videos and their frame times."""

from dataclasses import asdict, fields, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from trackcore.errors import InvalidInputError, NotFoundError
from trackcore.footage.clock import FrameClock
from trackcore.store import tracks
from trackcore.store.schema import locations, videos
from trackcore.video import State, Video

_VIDEOS = select(*(videos.c[field.name] for field in fields(Video))).order_by(videos.c.id)


def every(db: Connection, camera_id: int | None = None) -> list[Video]:
    return _where(db) if camera_id is None else _where(db, videos.c.camera_id == camera_id)


def get(db: Connection, video_id: int) -> Video:
    if found := _where(db, videos.c.id == video_id):
        return found[0]
    raise NotFoundError(f"no video with the id {video_id} in this archive")


def with_content(db: Connection, sha256: str) -> Video | None:
    return next(iter(_where(db, videos.c.sha256 == sha256)), None)


def choose(db: Connection, id_or_name: int | str, camera_id: int | None = None) -> Video:
    """The video with this id, or with this name where that is unique."""
    known, wanted = every(db, camera_id), str(id_or_name)
    found = [v for v in known if str(v.id) == wanted] or [v for v in known if v.name == wanted]
    if not found:
        place = "in this archive" if camera_id is None else "of this camera"
        raise NotFoundError(f'no video "{wanted}" {place}; `trackgrep status` lists them')
    if len(found) > 1:
        ids = ", ".join(str(video.id) for video in found)
        raise InvalidInputError(f'several videos are named "{wanted}"; give one id of: {ids}')
    return found[0]


def save(db: Connection, video: Video, clock: FrameClock | None = None) -> Video:
    """Add a video, or update the one with the same content. Returns it with its id."""
    values: dict[str, Any] = asdict(video) | ({"frame_times": clock.pack()} if clock else {})
    del values["id"]
    same = update(videos).where(videos.c.sha256 == video.sha256)
    video_id = db.scalar(same.values(values).returning(videos.c.id))
    if video_id is None:
        video_id = db.execute(insert(videos).values(values).returning(videos.c.id)).scalar_one()
    return replace(video, id=video_id)


def remove(db: Connection, video_id: int) -> None:
    """Forget a video, its tracks and its locations. The file is left alone."""
    tracks.remove(db, video_id)
    db.execute(delete(locations).where(locations.c.video_id == video_id))
    db.execute(delete(videos).where(videos.c.id == video_id))


def clock(db: Connection, video_id: int) -> FrameClock:
    """The frame times of a video that did not fail."""
    packed = db.execute(select(videos.c.frame_times).where(videos.c.id == video_id)).scalar_one()
    return FrameClock.unpack(packed)


def _where(db: Connection, *conditions: ColumnElement[bool]) -> list[Video]:
    rows = db.execute(_VIDEOS.where(*conditions)).mappings()
    return [Video(**{**row, "state": State(row["state"])}) for row in rows]
