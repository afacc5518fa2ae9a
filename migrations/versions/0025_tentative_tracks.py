"""What gets nowhere within its own video, and may be part of a track in the one before or after."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "tentative_tracks",
        sa.Column("video_id", _ID, autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("points", sa.LargeBinary, nullable=False),
        sa.Column("class_name", sa.Text),
        sa.Column("colours", sa.Text),
        sa.Column("features", sa.LargeBinary),
        sa.Column("look", sa.LargeBinary),
        sa.PrimaryKeyConstraint("video_id", "number", name="pk_tentative_tracks"),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name="fk_tentative_tracks_video_id", ondelete="CASCADE"
        ),
    )
