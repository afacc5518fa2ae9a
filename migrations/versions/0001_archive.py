"""Cameras, videos and tracks."""

import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _create(
    table: str,
    key: list[str],
    required: dict[str, Any],
    optional: dict[str, Any],
    *constraints: sa.Constraint,
    numbered: bool = False,
) -> sa.Table:
    return op.create_table(
        table,
        *(
            sa.Column(name, kind, nullable=name in optional, autoincrement=numbered and name in key)
            for name, kind in (required | optional).items()
        ),
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
        *constraints,
        sqlite_autoincrement=numbered,
    )


def _reference(table: str, column: str, parent: str, ondelete: str | None = None) -> sa.Constraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=name, ondelete=ondelete)


def upgrade() -> None:
    archive = _create(
        "archive",
        ["uuid"],
        {"uuid": sa.Text, "revision": sa.BigInteger, "last_track_id": sa.BigInteger},
        {},
    )
    op.bulk_insert(archive, [{"uuid": str(uuid.uuid4()), "revision": 0, "last_track_id": 0}])
    _create(
        "cameras",
        ["id"],
        {
            "id": Id,
            "name": sa.Text,
            "width": sa.Integer,
            "height": sa.Integer,
            "time_zone": sa.Text,
            "clock_offset_seconds": sa.Double,
            "ignored_areas": sa.JSON,
        },
        {"picture": sa.LargeBinary},
        sa.UniqueConstraint("name", name="uq_cameras_name"),
        numbered=True,
    )
    _create(
        "videos",
        ["id"],
        {
            "id": Id,
            "sha256": sa.Text,
            "name": sa.Text,
            "state": sa.Text,
            "seconds": sa.Double,
            "has_footage": sa.Boolean,
            "imported": sa.Boolean,
            "recipe": sa.Text,
            "first_frame_number": sa.Integer,
        },
        {
            "camera_id": Id,
            "reason": sa.Text,
            "width": sa.Integer,
            "height": sa.Integer,
            "started_at": sa.DateTime,
            "start_source": sa.Text,
            "frame_times": sa.LargeBinary,
        },
        sa.UniqueConstraint("sha256", name="uq_videos_sha256"),
        _reference("videos", "camera_id", "cameras"),
        numbered=True,
    )
    _create(
        "locations",
        ["path"],
        {
            "path": sa.LargeBinary,
            "video_id": Id,
            "size": sa.BigInteger,
            "modified_ns": sa.BigInteger,
        },
        {},
        _reference("locations", "video_id", "videos"),
    )
    _create(
        "tracks",
        ["id"],
        {
            "id": Id,
            "camera_id": Id,
            "start_seconds": sa.Double,
            "end_seconds": sa.Double,
            "length": sa.Double,
            "size": sa.Double,
        },
        {"source_id": sa.Text, "route": sa.Text},
        _reference("tracks", "camera_id", "cameras"),
    )
    _create(
        "segments",
        ["track_id", "video_id"],
        {"track_id": Id, "video_id": Id, "offset_seconds": sa.Double, "points": sa.LargeBinary},
        {},
        _reference("segments", "track_id", "tracks", ondelete="CASCADE"),
        _reference("segments", "video_id", "videos"),
    )
    _create(
        "changes",
        ["id"],
        {
            "id": Id,
            "revision": sa.BigInteger,
            "camera_id": Id,
            "added": sa.Boolean,
            "first_track_id": sa.BigInteger,
            "last_track_id": sa.BigInteger,
        },
        {},
        numbered=True,
    )
    for table, column in [
        ("videos", "camera_id"),
        ("locations", "video_id"),
        ("tracks", "camera_id"),
        ("segments", "video_id"),
        ("changes", "revision"),
    ]:
        op.create_index(f"ix_{table}_{column}", table, [column])
