"""What lets one more video be stored, and alerted on, without reading all the others."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.create_index("ix_videos_seconds", "videos", ["camera_id", "seconds"])
    op.create_index("ix_videos_started_at", "videos", ["camera_id", "started_at"])
    op.create_index("ix_videos_claimed_at", "videos", ["camera_id", "claimed_at", "started_at"])
    op.add_column(
        "arrivals", sa.Column("revision", sa.BigInteger, nullable=False, server_default="0")
    )
