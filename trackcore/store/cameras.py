"""Stored cameras."""

from dataclasses import asdict, fields, replace
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    MetaData,
    Row,
    bindparam,
    delete,
    exists,
    insert,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from trackcore.camera import Camera, checked_name
from trackcore.errors import ConflictError, InvalidInputError, NotFoundError
from trackcore.store.schema import cameras, former_names, is_id, videos

_CAMERAS = select(*(cameras.c[field.name] for field in fields(Camera))).order_by(cameras.c.name)
_WITH_ID = _CAMERAS.where(cameras.c.id == bindparam("id"))
_WITH_NAME = _CAMERAS.where(cameras.c.name == bindparam("name"))
_PICTURE = select(cameras.c.picture).where(cameras.c.id == bindparam("id"))
_WITH_PICTURES = select(cameras.c.id).where(cameras.c.picture.is_not(None))


def every(db: Connection) -> list[Camera]:
    return [_camera(row) for row in db.execute(_CAMERAS)]


def get(db: Connection, camera_id: int) -> Camera:
    row = db.execute(_WITH_ID, {"id": camera_id}).first() if is_id(camera_id) else None
    if row is None:
        raise NotFoundError(f"no camera with the id {camera_id} in this archive")
    return _camera(row)


def find(db: Connection, name: str) -> Camera | None:
    row = db.execute(_WITH_NAME, {"name": checked_name(name)}).first()
    return None if row is None else _camera(row)


def find_by_any_name(db: Connection, name: str) -> Camera | None:
    """Like `find`, but former names match too, so that a scheduled job survives a rename."""
    if camera := find(db, name):
        return camera
    target = db.scalar(select(former_names.c.camera_id).where(former_names.c.name == name))
    return None if target is None else get(db, target)


def former_names_of(db: Connection, camera_id: int) -> list[str]:
    return sorted(db.scalars(select(former_names.c.name).filter_by(camera_id=camera_id)))


def former_names_in_use(db: Connection) -> set[str]:
    return set(db.scalars(select(former_names.c.name)))


def add_former_name(db: Connection, camera_id: int, name: str) -> None:
    db.execute(delete(former_names).where(former_names.c.name == name))
    db.execute(insert(former_names).values(name=name, camera_id=camera_id))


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


def add(db: Connection, name: str, width: int, height: int, time_zone: str = "UTC") -> Camera:
    values = asdict(Camera(0, checked_name(name), width, height, time_zone))
    del values["id"]
    added = insert(cameras).values(values).returning(cameras.c.id)
    return get(db, db.execute(added).scalar_one())


def restore(db: Connection, camera: Camera, jpeg: bytes | None) -> None:
    """Bring back a camera that was deleted, under its own id."""
    if find(db, camera.name):
        raise ConflictError(f'there is another camera "{camera.name}" now; rename it first')
    db.execute(insert(cameras).values(**asdict(camera), picture=jpeg))


def save(db: Connection, camera: Camera) -> None:
    checked_name(camera.name)
    db.execute(update(cameras).where(cameras.c.id == camera.id).values(asdict(camera)))


def remove(db: Connection, camera_id: int) -> None:
    """Delete a camera that has no videos, with every row that refers to it."""
    for column in _references(db):
        db.execute(delete(column.table).where(column == camera_id))
    db.execute(delete(cameras).where(cameras.c.id == camera_id))


def merge_into(db: Connection, camera: Camera, target: Camera) -> None:
    """Move an empty camera's places, routes, labels and so on to `target`, and delete it."""
    for column in _references(db):
        try:
            db.execute(update(column.table).where(column == camera.id).values({column: target.id}))
        except IntegrityError as error:
            raise ConflictError(
                f'"{camera.name}" and "{target.name}" have {column.table.name.replace("_", " ")} '
                "of the same name; rename or remove one of them first"
            ) from error
    remove(db, camera.id)
    add_former_name(db, target.id, camera.name)


def remove_if_unused(db: Connection, camera_id: int) -> None:
    """Delete a camera if it has no videos.

    If users have changed its settings or saved anything for it, delete only its picture.
    """
    if db.scalar(select(exists().where(videos.c.camera_id == camera_id))):
        return
    camera = get(db, camera_id)
    plain = Camera(camera.id, camera.name, camera.width, camera.height)
    # A mosaic and a plan are made by the videos, and not by a user.
    own = replace(camera, is_plan=False, ground=None) if camera.is_plan else camera
    is_set_up = replace(own, is_panorama=False) != plain
    if is_set_up or any(db.scalar(select(exists().where(c == camera_id))) for c in _references(db)):
        set_picture(db, camera_id, None)
    else:
        remove(db, camera_id)


def picture(db: Connection, camera_id: int) -> bytes | None:
    """The JPEG to draw on. A camera of imported tracks may have none."""
    return db.scalar(_PICTURE, {"id": camera_id})


def with_pictures(db: Connection) -> set[int]:
    return set(db.scalars(_WITH_PICTURES))


def set_picture(db: Connection, camera_id: int, jpeg: bytes | None) -> None:
    db.execute(update(cameras).where(cameras.c.id == camera_id).values(picture=jpeg))


def _references(db: Connection) -> list[Column[Any]]:
    """Every foreign key to `cameras`, found by reflection so that no new table is missed."""
    stored = MetaData()
    stored.reflect(db)
    return [
        key.parent
        for table in reversed(stored.sorted_tables)
        for key in table.foreign_keys
        if key.column.table.name == cameras.name
    ]


def _camera(row: Row[Any]) -> Camera:
    ignored, hidden = (
        tuple(tuple((x, y) for x, y in area) for area in areas)
        for areas in (row.ignored_areas, row.hidden_areas)
    )
    ground = row.ground and tuple(map(tuple, row.ground))
    marked = tuple(map(tuple, row.ground_points))
    camera = replace(Camera(**row._asdict()), ignored_areas=ignored, hidden_areas=hidden)
    return replace(camera, ground=ground, ground_points=marked)
