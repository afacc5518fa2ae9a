"""The names that cameras had before they were renamed or merged."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "former_names",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column(
            "camera_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.PrimaryKeyConstraint("name", name="pk_former_names"),
        sa.ForeignKeyConstraint(["camera_id"], ["cameras.id"], name="fk_former_names_camera_id"),
    )
