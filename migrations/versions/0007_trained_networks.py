"""The detector that was trained for each camera."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    id_type = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "networks",
        sa.Column("id", id_type, nullable=False),
        sa.Column("camera_id", id_type, nullable=False),
        sa.Column("weights", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_networks"),
        sa.ForeignKeyConstraint(["camera_id"], ["cameras.id"], name="fk_networks_camera_id"),
    )
    op.create_index("ix_networks_camera_id", "networks", ["camera_id"])
