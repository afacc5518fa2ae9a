"""Each track's class, colours and features, people's labels, and what classifiers made of them."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("tracks", sa.Column("class_name", sa.Text))
    op.add_column("tracks", sa.Column("colours", sa.Text))
    op.add_column("tracks", sa.Column("features", sa.LargeBinary))
    op.create_table(
        "labels",
        sa.Column("id", _ID, nullable=False),
        sa.Column("camera_id", _ID, nullable=False),
        sa.Column("track_id", _ID),
        sa.Column("class_name", sa.Text, nullable=False),
        sa.Column("video_sha256", sa.Text, nullable=False),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("seconds", "x", "y", "size")),
        sa.PrimaryKeyConstraint("id", name="pk_labels"),
        sa.ForeignKeyConstraint(["camera_id"], ["cameras.id"], name="fk_labels_camera_id"),
        sa.ForeignKeyConstraint(
            ["track_id"], ["tracks.id"], name="fk_labels_track_id", ondelete="SET NULL"
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "trainings",
        sa.Column("id", _ID, nullable=False),
        sa.Column("camera_id", _ID, nullable=False),
        sa.Column("classifier", sa.Text, nullable=False),
        sa.Column("accuracy", sa.Double, nullable=False),
        sa.Column("example_classes", sa.JSON, nullable=False),
        sa.Column("example_features", sa.LargeBinary, nullable=False),
        sa.Column("overruled_classes", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_trainings"),
        sa.ForeignKeyConstraint(["camera_id"], ["cameras.id"], name="fk_trainings_camera_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "predictions",
        sa.Column("id", _ID, nullable=False),
        sa.Column("training_id", _ID, nullable=False),
        sa.Column("last_track_id", sa.BigInteger, nullable=False),
        sa.Column("class_name", sa.Text),
        sa.Column("track_ids", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_predictions"),
        sa.ForeignKeyConstraint(
            ["training_id"], ["trainings.id"], name="fk_predictions_training_id", ondelete="CASCADE"
        ),
        sqlite_autoincrement=True,
    )
    for table, column in (
        ("labels", "camera_id"),
        ("labels", "track_id"),
        ("predictions", "training_id"),
    ):
        op.create_index(f"ix_{table}_{column}", table, [column])
