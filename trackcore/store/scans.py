"""Each video's packet table, stored because scanning an hour of 1080p reads gigabytes."""

import zlib
from pathlib import Path

import numpy as np
from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    bindparam,
    delete,
    insert,
    select,
)

from trackcore.arrays import Ints
from trackcore.errors import NotFoundError
from trackcore.footage.frame import Orientation
from trackcore.footage.packets import PacketTable
from trackcore.footage.reader import Footage
from trackcore.store import videos
from trackcore.store.schema import Id, metadata, required
from trackcore.video import Video

_FORMAT = b"\x01"
_MIRRORED = 4
"""What is added to `quarter_turns` if the picture is mirrored before it is turned."""

scans = Table(
    "scans",
    metadata,
    Column(
        "video_id",
        Id,
        ForeignKey("videos.id", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    required("quarter_turns", Integer),
    required("packets", LargeBinary),
    # Narrows the search for the video that a longer file has grown from.
    required("first_packet_bytes", Integer, server_default="0", index=True),
)
_DELETE = delete(scans).where(scans.c.video_id == bindparam("video"))
_INSERT = insert(scans)
_BEGINNING_WITH = select(scans.c.video_id).where(scans.c.first_packet_bytes == bindparam("size"))


def save(db: Connection, video_id: int, footage: Footage) -> None:
    db.execute(_DELETE, {"video": video_id})
    turns = footage.orientation.quarter_turns + _MIRRORED * footage.orientation.is_mirrored
    scan = {"quarter_turns": turns, "packets": _pack(footage.packets)}
    first = int(footage.packets.sizes[0])
    db.execute(_INSERT, {"video_id": video_id, "first_packet_bytes": first, **scan})


def footage(db: Connection, video: Video, path: Path) -> Footage:
    """Open a video at `path` from its stored packet table and clock, without scanning it."""
    assert video.width is not None
    assert video.height is not None
    scan = db.execute(scans.select().where(scans.c.video_id == video.id)).one_or_none()
    if scan is None:
        raise NotFoundError(f'the video "{video.name}" was removed meanwhile')
    return Footage(
        path,
        video.width,
        video.height,
        Orientation(scan.quarter_turns % _MIRRORED, scan.quarter_turns >= _MIRRORED),
        videos.clock(db, video.id),
        _unpack(scan.packets),
        created_at=None,
        missing_frames=0,
    )


def beginning_with(db: Connection, packet_bytes: int) -> list[int]:
    """The ids of the videos whose first packet has this size."""
    return list(db.scalars(_BEGINNING_WITH, {"size": packet_bytes}))


def packet_sizes(db: Connection, video_id: int) -> Ints:
    """Empty for a video that failed, or that has no footage."""
    packed = db.scalar(select(scans.c.packets).where(scans.c.video_id == video_id))
    return np.empty(0, np.int32) if packed is None else _unpack(packed).sizes


def _pack(table: PacketTable) -> bytes:
    """A version byte, then each column's differences, compressed. `cumsum` undoes any overflow."""
    columns = np.stack([table.frames, table.stamps, table.sizes, table.is_key])
    return _FORMAT + zlib.compress(np.diff(columns, prepend=0).astype("<i8").tobytes())


def _unpack(packed: bytes) -> PacketTable:
    steps = np.frombuffer(zlib.decompress(packed[len(_FORMAT) :]), "<i8")
    frames, stamps, sizes, is_key = steps.reshape(4, -1).cumsum(axis=1)
    return PacketTable(frames.astype(np.int32), stamps.copy(), sizes.astype(np.int32), is_key != 0)
