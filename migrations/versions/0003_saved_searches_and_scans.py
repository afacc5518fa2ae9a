"""Saved searches, and the scan of each video's file."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "saved_searches",
        sa.Column("id", _ID, nullable=False),
        sa.Column("camera_id", _ID, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("query", sa.JSON, nullable=False),
        sa.Column("marks", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_saved_searches"),
        sa.ForeignKeyConstraint(["camera_id"], ["cameras.id"], name="fk_saved_searches_camera_id"),
        sa.UniqueConstraint("camera_id", "name", name="uq_saved_searches_camera_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "scans",
        sa.Column("video_id", _ID, autoincrement=False, nullable=False),
        sa.Column("quarter_turns", sa.Integer, nullable=False),
        sa.Column("packets", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("video_id", name="pk_scans"),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name="fk_scans_video_id", ondelete="CASCADE"
        ),
    )
