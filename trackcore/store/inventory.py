"""The counts and lists that `status` shows. Kept apart so that it need not import numpy."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, case, func, select

from trackcore.store.schema import batches, cameras, changes, videos


def tracks_by_camera(db: Connection) -> dict[int, int]:
    """Each camera's number of tracks, summed from the change log: far quicker than counting."""
    log = changes.c
    tracks = (log.last_serial - log.first_serial + 1) * case((log.added, 1), else_=-1)
    rows = db.execute(select(log.camera_id, func.sum(tracks)).group_by(log.camera_id))
    return {camera_id: int(count) for camera_id, count in rows if count}


def listed_videos(db: Connection) -> Sequence[Row[Any]]:
    """A row for each video, without its frame times and recipe."""
    own = videos.c
    listing = select(
        *own["id", "name", "camera_id", "state", "reason", "seconds"],
        *own["started_at", "start_source", "start_note"],
        *own["has_footage", "imported", "tracks", "blind_spans", "fps_assumed"],
    )
    return db.execute(listing.order_by(own.id)).all()


def due_video_ids(db: Connection, among: Iterable[int] | None = None) -> set[int]:
    """The videos that were tracked with other areas to ignore than their camera has now."""
    areas = dict(db.execute(select(cameras.c.id, cameras.c.ignored_areas)).all())
    return _ids_by_recipe(
        db, among, lambda camera_id, recipe: recipe.get("ignored_areas", []) != areas[camera_id]
    )


def ids_by_motion_alone(db: Connection, among: Iterable[int] | None = None) -> set[int]:
    return _ids_by_recipe(db, among, lambda _, recipe: is_by_motion_alone(recipe))


def is_by_motion_alone(recipe: dict[str, Any]) -> bool:
    """Whether its detector takes a model, and had to do without."""
    return "model" in recipe and recipe["model"] is None


def _ids_by_recipe(
    db: Connection, among: Iterable[int] | None, holds: Callable[[int, dict[str, Any]], bool]
) -> set[int]:
    """The tracked videos, of these or of all, for whose camera id and recipe a condition holds."""
    own, found = videos.c, set[int]()
    tracked = select(own.camera_id, own.recipe).where(own.camera_id.is_not(None), ~own.imported)
    for part in (
        [tracked] if among is None else (tracked.where(own.id.in_(ids)) for ids in batches(among))
    ):
        for camera_id, recipe in db.execute(part.distinct()).all():
            if holds(camera_id, json.loads(recipe)):
                alike = part.filter_by(camera_id=camera_id, recipe=recipe)
                found.update(db.scalars(alike.with_only_columns(own.id)))
    return found
