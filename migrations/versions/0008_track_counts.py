"""Each video's number of tracks, in place of two summaries of a track that the search index has."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("videos", sa.Column("tracks", sa.BigInteger, nullable=False, server_default="0"))
    op.execute(
        "UPDATE videos SET tracks = (SELECT count(*) FROM segments WHERE video_id = videos.id)"
    )
    op.drop_column("tracks", "length")
    op.drop_column("tracks", "size")
