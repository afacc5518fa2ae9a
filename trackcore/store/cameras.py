"""Stored cameras."""

from dataclasses import asdict, fields, replace
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from trackcore.camera import Camera
from trackcore.errors import ConflictError, InvalidInputError, NotFoundError
from trackcore.store.schema import cameras

LONGEST_NAME = 200

_CAMERAS = select(*(cameras.c[field.name] for field in fields(Camera))).order_by(cameras.c.name)


def every(db: Connection) -> list[Camera]:
    return [_camera(row) for row in db.execute(_CAMERAS)]


def get(db: Connection, camera_id: int) -> Camera:
    row = db.execute(_CAMERAS.where(cameras.c.id == camera_id)).first()
    if row is None:
        raise NotFoundError(f"no camera with the id {camera_id} in this archive")
    return _camera(row)


def find(db: Connection, name: str) -> Camera | None:
    row = db.execute(_CAMERAS.where(cameras.c.name == checked_name(name))).first()
    return None if row is None else _camera(row)


def choose(db: Connection, name: str | None) -> Camera:
    """The camera of this name or, with no name, the only one."""
    if name is not None and (camera := find(db, name)):
        return camera
    known = every(db)
    if not known:
        raise empty_archive_error()
    names = ", ".join(camera.name for camera in known)
    if name is not None:
        raise NotFoundError(f'no camera "{name}" in this archive; it has: {names}')
    if len(known) > 1:
        raise InvalidInputError(f"this archive has several cameras; name one of: {names}")
    return known[0]


def empty_archive_error() -> ConflictError:
    return ConflictError("this archive is empty; index some footage or import tracks first")


def add(db: Connection, name: str, width: int, height: int, picture: bytes | None = None) -> Camera:
    values = asdict(Camera(0, checked_name(name), width, height))
    del values["id"]
    added = insert(cameras).values(**values, picture=picture).returning(cameras.c.id)
    return get(db, db.execute(added).scalar_one())


def save(db: Connection, camera: Camera) -> None:
    checked_name(camera.name)
    db.execute(update(cameras).where(cameras.c.id == camera.id).values(asdict(camera)))


def picture(db: Connection, camera_id: int) -> bytes | None:
    """The JPEG to draw on. A camera of imported tracks may have none."""
    return db.scalar(select(cameras.c.picture).where(cameras.c.id == camera_id))


def with_pictures(db: Connection) -> set[int]:
    return set(db.scalars(select(cameras.c.id).where(cameras.c.picture.is_not(None))))


def set_picture(db: Connection, camera_id: int, jpeg: bytes) -> None:
    db.execute(update(cameras).where(cameras.c.id == camera_id).values(picture=jpeg))


def checked_name(name: str) -> str:
    has_control_codes = any(c < " " or "\ud800" <= c <= "\udfff" for c in name)
    if not name.strip() or len(name) > LONGEST_NAME or has_control_codes:
        raise InvalidInputError(
            f"a camera's name is 1 to {LONGEST_NAME} characters on one line, not {name[:40]!r}"
        )
    return name


def _camera(row: Row[Any]) -> Camera:
    areas = tuple(tuple((x, y) for x, y in area) for area in row.ignored_areas)
    return replace(Camera(**row._asdict()), ignored_areas=areas)
