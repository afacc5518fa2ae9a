"""The lines and areas that people have named."""

from typing import Any

from sqlalchemy import JSON, Column, Connection, ForeignKey, Table, Text, delete, insert, select

from trackcore.store.schema import Id, metadata, required

places = Table(
    "places",
    metadata,
    Column("camera_id", Id, ForeignKey("cameras.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    required("figure", JSON),
)


def every(db: Connection, camera_id: int) -> dict[str, dict[str, Any]]:
    """Each place's figure by its name, in the order of the names."""
    rows = db.execute(select(*places.c["name", "figure"]).where(places.c.camera_id == camera_id))
    return dict(sorted((row.name, row.figure) for row in rows))


def save(db: Connection, camera_id: int, name: str, figure: dict[str, Any]) -> None:
    remove(db, camera_id, name)
    db.execute(insert(places).values(camera_id=camera_id, name=name, figure=figure))


def remove(db: Connection, camera_id: int, name: str) -> None:
    db.execute(delete(places).where(places.c.camera_id == camera_id, places.c.name == name))
