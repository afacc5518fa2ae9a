"""Named lines and areas, and people's names for routes and corrections to them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _camera(table: str) -> sa.Column[Any]:
    reference = sa.ForeignKey("cameras.id", name=f"fk_{table}_camera_id")
    return sa.Column("camera_id", Id, reference, nullable=False)


def _create_numbered(table: str, *columns: sa.Column[Any]) -> None:
    key = sa.PrimaryKeyConstraint("id", name=f"pk_{table}")
    number = sa.Column("id", Id, autoincrement=True)
    op.create_table(table, number, _camera(table), *columns, key, sqlite_autoincrement=True)
    op.create_index(f"ix_{table}_camera_id", table, ["camera_id"])


def upgrade() -> None:
    op.create_table(
        "places",
        _camera("places"),
        sa.Column("name", sa.Text),
        sa.Column("figure", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("camera_id", "name", name="pk_places"),
    )
    _create_numbered(
        "route_names",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("imported_name", sa.Text),
        sa.Column("examples", sa.JSON, nullable=False),
    )
    _create_numbered(
        "route_corrections",
        sa.Column("name", sa.Text),
        sa.Column("video_sha256", sa.Text, nullable=False),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("seconds", "x", "y")),
    )
