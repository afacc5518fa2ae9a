"""Where each video's file lies. A copy is one more location of the same video."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Executable, bindparam, delete, insert, select, update

from trackcore.errors import NotFoundError
from trackcore.files import absolute, display_path, files_of, sha256_of
from trackcore.store.schema import batches, locations, videos
from trackcore.store.schema import uploads as upload_names
from trackcore.video import Video

_AT = select(locations.c.video_id).where(locations.c.path == bindparam("path"))
_OF_VIDEO = select(locations).where(locations.c.video_id == bindparam("video"))
_AT_PATHS = select(locations).where(locations.c.path.in_(bindparam("paths")))
_OF_VIDEOS = select(locations).where(locations.c.video_id.in_(bindparam("videos")))
_FORGET = delete(locations).where(locations.c.path == bindparam("path"))
_INSERT = insert(locations)


@dataclass(frozen=True, slots=True)
class Location:
    """A file's path, size and modification time. While they hold, it is not hashed again."""

    path: Path
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: Path) -> Self:
        parts = [file.stat() for file in files_of(path)]
        modified_ns = max((part.st_mtime_ns for part in parts), default=0)
        return cls(absolute(path), sum(part.st_size for part in parts), modified_ns)

    @property
    def is_current(self) -> bool:
        """Whether the file still lies there, unchanged."""
        with suppress(OSError):
            return self.of(self.path) == self
        return False


def uploads_folder(db: Connection) -> Path:
    folder: Path = db.get_execution_options()["uploads_folder"]
    return folder


def every(db: Connection) -> dict[Location, int]:
    """The id of the video at each known location."""
    return _read(db, select(locations))


def known_among(db: Connection, found: Iterable[Location]) -> dict[Location, int]:
    """The id of the video at each of these that is known, and unchanged."""
    return {place: video_id for place, video_id, is_same in _looked_up(db, found) if is_same}


def changed_among(db: Connection, found: Iterable[Location]) -> list[Location]:
    """Those at whose path another size or modification time was last seen."""
    return [place for place, _, is_same in _looked_up(db, found) if not is_same]


def video_at(db: Connection, path: Path) -> int | None:
    """The id of the video that was last seen at an absolute path, whatever lies there now."""
    return db.scalar(_AT, {"path": _stored(db, path)})


def of_video(db: Connection, video_id: int) -> list[Location]:
    return list(_read(db, _OF_VIDEO, video=video_id))


def of_videos(db: Connection, video_ids: Iterable[int]) -> dict[Location, int]:
    found: dict[Location, int] = {}
    for batch in batches(video_ids):
        found |= _read(db, _OF_VIDEOS, videos=batch)
    return found


def of_camera(db: Connection, camera_id: int, latest: int | None = None) -> list[Location]:
    """Where a camera's footage lies: all of it, or so many of the files that were stored last."""
    own = (
        select(locations).join(videos).where(videos.c.camera_id == camera_id, videos.c.has_footage)
    )
    return list(_read(db, own.order_by(videos.c.id.desc()).limit(latest)))


def in_uploads_folder(db: Connection) -> dict[Location, int]:
    folder, path = uploads_folder(db), locations.c.path
    root = os.fsencode(folder.anchor)  # The index passes over the paths that begin with it.
    outside_root = select(locations).where((path < root) | (path > root + b"\xff"))
    return {place: n for place, n in _read(db, outside_root).items() if place.path.parent == folder}


def forget(db: Connection, path: Path) -> None:
    db.execute(_FORGET, {"path": _stored(db, path)})


def save(db: Connection, location: Location, video_id: int) -> None:
    forget(db, location.path)
    state = {"size": location.size, "modified_ns": location.modified_ns}
    db.execute(_INSERT, {"path": _stored(db, location.path), "video_id": video_id, **state})


def file_of(db: Connection, video: Video) -> Path:
    """A file that has the video's content, or has grown from it. Else raises `NotFoundError`."""
    if not video.has_footage:
        raise NotFoundError(
            f'"{video.name}" has no footage; import it again with --replace and --video FILE'
        )
    known = of_video(db, video.id)
    for location in known:
        if location.is_current or (
            location.path.exists() and sha256_of(location.path, location.size) == video.sha256
        ):
            return location.path
    last_seen = "".join(f" at {display_path(location.path)}" for location in known[:1])
    raise NotFoundError(
        f'the footage of "{video.name}"{last_seen} has moved or changed; index it where it is now'
    )


def uploads(db: Connection) -> list[Path]:
    names = db.scalars(select(upload_names.c.name).order_by(upload_names.c.name))
    return [uploads_folder(db) / os.fsdecode(name) for name in names]


def add_upload(db: Connection, path: Path) -> None:
    forget_upload(db, path)
    db.execute(insert(upload_names).values(name=_stored(db, path)))


def waiting_uploads(db: Connection) -> dict[Path, dict[str, Any]]:
    """The uploads that have yet to be indexed, each with the request that it came with."""
    own = upload_names.c
    rows = db.execute(select(own.name, own.request).where(own.request.is_not(None)))
    return dict(sorted((uploads_folder(db) / os.fsdecode(row.name), row.request) for row in rows))


def set_upload_request(db: Connection, path: Path, request: dict[str, Any] | None) -> None:
    listed = upload_names.c.name == _stored(db, path)
    db.execute(update(upload_names).where(listed).values(request=request))


def forget_upload(db: Connection, path: Path) -> bool:
    """Take a file off the list of uploads, and return whether it was on it."""
    listed = upload_names.c.name == _stored(db, path)
    return db.execute(delete(upload_names).where(listed)).rowcount > 0


def _read(db: Connection, chosen: Executable, **values: object) -> dict[Location, int]:
    rows = db.execute(chosen, values)
    folder = uploads_folder(db)  # Joining it to an absolute path gives that path.
    return {Location(folder / os.fsdecode(r.path), r.size, r.modified_ns): r.video_id for r in rows}


def _looked_up(db: Connection, found: Iterable[Location]) -> Iterator[tuple[Location, int, bool]]:
    """Each whose path is known, with the video there and whether the file is unchanged."""
    for batch in batches(found):
        paths = [_stored(db, place.path) for place in batch]
        rows = {path: rest for path, *rest in db.execute(_AT_PATHS, {"paths": paths})}
        for path, place in zip(paths, batch, strict=True):
            if path in rows:
                video_id, *state = rows[path]
                yield place, video_id, state == [place.size, place.modified_ns]


def _stored(db: Connection, path: Path) -> bytes:
    """An upload is stored by its name alone, so that it is still found when the archive moves."""
    return os.fsencode(path.name if path.parent == uploads_folder(db) else path)
