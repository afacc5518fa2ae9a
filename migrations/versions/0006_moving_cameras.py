"""Which cameras have a panorama, and where each video's frames lie on its camera's picture."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column(
        "cameras", sa.Column("is_panorama", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table(
        "poses",
        sa.Column("video_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("start_seconds", sa.Double, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("video_id", "start_seconds", name="pk_poses"),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name="fk_poses_video_id", ondelete="CASCADE"
        ),
    )
