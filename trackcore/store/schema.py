"""The tables. A change here needs a script in `migrations/` and a new `SCHEMA_VERSION`."""

import itertools
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    select,
)

SCHEMA_VERSION = "0025"
VERSION_TABLE = "alembic_version"
LARGEST_ID = 2**63 - 1
BATCH_ROWS = 5000
"""Rows in one statement: far below SQLite's limit on variables, and enough to spread its cost."""

_Value = TypeVar("_Value")

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

# SQLite numbers rows by itself only in a column declared INTEGER, which has 64 bits there.
Id = BigInteger().with_variant(Integer(), "sqlite")


class Utc(TypeDecorator[datetime]):
    """A moment, stored as UTC without a zone so that SQLite and PostgreSQL agree."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def is_id(number: int) -> bool:
    """Whether a user's number fits an id column. Drivers raise on one that does not."""
    return 0 < number <= LARGEST_ID


def batches(values: Iterable[_Value]) -> Iterator[list[_Value]]:
    """As many at a time as one statement takes."""
    remaining = iter(values)
    while batch := list(itertools.islice(remaining, BATCH_ROWS)):
        yield batch


def required(name: str, kind: Any, *constraints: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, *constraints, nullable=False, **options)


archive = Table(
    "archive",
    metadata,
    Column("uuid", Text, primary_key=True),
    required("revision", BigInteger),
    # Serials are handed out from here under the write lock, so they rise in the order of commits.
    required("last_serial", BigInteger),
)

THIS_REVISION = select(archive.c.revision).scalar_subquery()

cameras = Table(
    "cameras",
    metadata,
    Column("id", Id, primary_key=True),
    required("name", Text, unique=True),
    required("width", Integer),
    required("height", Integer),
    Column("picture", LargeBinary),
    required("time_zone", Text),
    required("clock_offset_seconds", Double),
    required("ignored_areas", JSON),
    required("is_panorama", Boolean, server_default=false()),
    Column("ground", JSON(none_as_null=True)),
    required("is_plan", Boolean, server_default=false()),
    required("ground_points", JSON, server_default="[]"),
    required("hidden_areas", JSON, server_default="[]"),
    sqlite_autoincrement=True,
)

former_names = Table(
    "former_names",
    metadata,
    Column("name", Text, primary_key=True),
    required("camera_id", Id, ForeignKey("cameras.id")),
)

videos = Table(
    "videos",
    metadata,
    Column("id", Id, primary_key=True),
    required("sha256", Text, unique=True),
    required("name", Text),
    Column("camera_id", Id, ForeignKey("cameras.id"), index=True),
    required("state", Text),
    Column("reason", Text),
    Column("width", Integer),
    Column("height", Integer),
    required("seconds", Double),
    Column("started_at", Utc),
    Column("start_source", Text),
    Column("claimed_at", Utc),
    Column("claimed_local", Text),
    Column("claim_source", Text),
    Column("start_note", Text),
    required("has_footage", Boolean),
    required("imported", Boolean),
    required("recipe", Text),
    required("first_frame_number", Integer),
    Column("frame_times", LargeBinary),
    # Its number of segments, kept so that listing an archive need not count them.
    required("tracks", BigInteger, server_default="0"),
    required("blind_spans", JSON, server_default="[]"),
    required("fps_assumed", Boolean, server_default=false()),
    required(
        "revision", BigInteger, server_default="0", default=THIS_REVISION, onupdate=THIS_REVISION
    ),
    Index("ix_videos_revision", "camera_id", "revision"),
    # These three find the videos around a moment.
    Index("ix_videos_seconds", "camera_id", "seconds"),
    Index("ix_videos_started_at", "camera_id", "started_at"),
    Index("ix_videos_claimed_at", "camera_id", "claimed_at", "started_at"),
    sqlite_autoincrement=True,
)

locations = Table(
    "locations",
    metadata,
    # Bytes, because a file name need not be valid text. A bare name is in the uploads folder.
    Column("path", LargeBinary, primary_key=True),
    required("video_id", Id, ForeignKey("videos.id"), index=True),
    required("size", BigInteger),
    required("modified_ns", BigInteger),
)

uploads = Table(
    "uploads",
    metadata,
    Column("name", LargeBinary, primary_key=True),
    # How it is to be indexed, until that has been tried.
    Column("request", JSON(none_as_null=True)),
)

removals = Table(
    "removals",
    metadata,
    Column("id", Id, primary_key=True),
    required("sha256", Text, index=True),
    Column("first_packet_bytes", Integer),
    # Where it lay, if its file had not moved.
    Column("path", LargeBinary),
    Column("size", BigInteger),
    Column("modified_ns", BigInteger),
    sqlite_autoincrement=True,
)

poses = Table(
    "poses",
    metadata,
    Column("video_id", Id, ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("start_seconds", Double, primary_key=True),
    required("packed", LargeBinary),
)

tracks = Table(
    "tracks",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    # A track keeps its id, but gets a new serial each time that it is written. The search index
    # and classifiers go by serials, to tell what is new to them. A new track's id is its serial.
    required("serial", BigInteger, server_default="0"),
    required("camera_id", Id, ForeignKey("cameras.id")),
    Column("source_id", Text),
    Column("route", Text),
    # On the track's own clock.
    required("start_seconds", Double),
    required("end_seconds", Double),
    Column("class_name", Text),
    Column("colours", Text),
    Column("features", LargeBinary),
    Column("look", LargeBinary),
    Index("ix_tracks_camera_id", "camera_id", "serial"),
)

tentative_tracks = Table(
    "tentative_tracks",
    metadata,
    Column(
        "video_id",
        Id,
        ForeignKey("videos.id", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    Column("number", Integer, primary_key=True, autoincrement=False),
    required("points", LargeBinary),
    Column("class_name", Text),
    Column("colours", Text),
    Column("features", LargeBinary),
    Column("look", LargeBinary),
)

segments = Table(
    "segments",
    metadata,
    Column("track_id", Id, ForeignKey("tracks.id", ondelete="CASCADE"), primary_key=True),
    Column("video_id", Id, ForeignKey("videos.id"), primary_key=True, index=True),
    required("offset_seconds", Double),
    required("points", LargeBinary),
)

aliases = Table(
    "aliases",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    required("track_id", Id, ForeignKey("tracks.id", ondelete="CASCADE"), index=True),
    required("video_id", Id),
)

embeddings = Table(
    "embeddings",
    metadata,
    Column("track_id", Id, ForeignKey("tracks.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Text, primary_key=True),
    required("vector", LargeBinary),
)

phrases = Table(
    "phrases",
    metadata,
    Column("text", Text, primary_key=True),
    required("model", Text),
    required("vector", LargeBinary),
)

changes = Table(
    "changes",
    metadata,
    Column("id", Id, primary_key=True),
    required("revision", BigInteger, index=True),
    required("camera_id", Id),
    required("added", Boolean),
    required("first_serial", BigInteger),
    required("last_serial", BigInteger),
    Index("ix_changes_camera_id", "camera_id", "revision"),
    sqlite_autoincrement=True,
)

# The next four name tracks by id, without a foreign key: an id may be an alias, or be lost.
labels = Table(
    "labels",
    metadata,
    Column("id", Id, primary_key=True),
    required("camera_id", Id, ForeignKey("cameras.id"), index=True),
    required("track_id", Id, index=True),
    required("class_name", Text),
    sqlite_autoincrement=True,
)

route_corrections = Table(
    "route_corrections",
    metadata,
    Column("id", Id, primary_key=True),
    required("camera_id", Id, ForeignKey("cameras.id"), index=True),
    Column("name", Text),
    required("track_id", Id),
    sqlite_autoincrement=True,
)

checks = Table(
    "checks",
    metadata,
    Column("id", Id, primary_key=True),
    # Not the video's id, so that its checks come back with a video that was removed.
    required("video_sha256", Text, index=True),
    required("seconds", Double),
    required("kind", Text),
    Column("place", Text),
    Column("destination", Text),
    Column("way", Text),
    required("verdict", Text),
    Column("track_id", Id),
    Column("class_name", Text),
    sqlite_autoincrement=True,
)

saved_searches = Table(
    "saved_searches",
    metadata,
    Column("id", Id, primary_key=True),
    required("camera_id", Id, ForeignKey("cameras.id")),
    required("name", Text),
    # The query's fields, but for its camera and the tracks that it names, which are in `marks`.
    required("query", JSON),
    required("marks", JSON),
    UniqueConstraint("camera_id", "name"),
    sqlite_autoincrement=True,
)

track_corrections = Table(
    "track_corrections",
    metadata,
    Column("id", Id, primary_key=True),
    required("kind", Text),
    required("state", Text),
    required("made_at", Utc),
    required("track_id", Id),
    required("parted_ids", JSON),
    required("descriptions", Text),
    sqlite_autoincrement=True,
)

correction_anchors = Table(
    "correction_anchors",
    metadata,
    Column(
        "correction_id",
        Id,
        ForeignKey("track_corrections.id", ondelete="CASCADE"),
        primary_key=True,
    ),
    Column("role", Text, primary_key=True),
    Column("video_sha256", Text, primary_key=True, index=True),
    required("offset_seconds", Double),
    required("points", LargeBinary),
)

anchors = Table(
    "anchors",
    metadata,
    Column("track_id", Id, primary_key=True, autoincrement=False),
    required("video_sha256", Text, index=True),
    required("points", LargeBinary),
    required("is_awaited", Boolean, server_default=false()),
)

arrivals = Table(
    "arrivals",
    metadata,
    Column("id", Id, primary_key=True),
    required("video_sha256", Text, index=True),
    # The video's length then. One that grows arrives again.
    required("seconds", Double),
    # The archive's, when it was logged. No video that was written before then is new.
    required("revision", BigInteger, server_default="0"),
    sqlite_autoincrement=True,
)

alert_cursors = Table(
    "alert_cursors",
    metadata,
    Column("search_id", Id, ForeignKey("saved_searches.id", ondelete="CASCADE"), primary_key=True),
    # Both are ids of arrivals.
    required("set_after", Id),
    required("checked_until", Id),
)

alerts = Table(
    "alerts",
    metadata,
    Column("id", Id, primary_key=True),
    required("uuid", Text, unique=True),
    required("search_id", Id, ForeignKey("saved_searches.id", ondelete="CASCADE")),
    required("found_at", Utc),
    # The event: enough to know it again.
    required("track_id", Id),
    required("video_sha256", Text, index=True),
    required("start_seconds", Double),
    required("end_seconds", Double),
    required("x", Double),
    required("y", Double),
    # Null once its video has been removed.
    Column("match", JSON(none_as_null=True)),
    required("is_announced", Boolean, index=True),
    # Null unless it is still to be posted.
    Column("failed_posts", Integer, index=True),
    sqlite_autoincrement=True,
)
