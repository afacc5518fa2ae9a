"""Storing a video's poses, 1,000 to a row, so that a short clip need not load them all."""

import numpy as np
from sqlalchemy import Connection, bindparam, delete, func, insert, select

from trackcore.poses import Poses
from trackcore.store.schema import poses

_FORMAT = b"\x01"
_POSE = np.dtype([("time", "<f8"), ("transform", "<f4", (3, 3))])
_POSES_PER_ROW = 1000
_DELETE = delete(poses).where(poses.c.video_id == bindparam("video"))


def save(db: Connection, video_id: int, new: Poses) -> None:
    db.execute(_DELETE, {"video": video_id})
    rows = np.empty(len(new), _POSE)
    rows["time"], rows["transform"] = new.times, new.transforms
    for first in range(0, len(rows), _POSES_PER_ROW):
        # Each row repeats the next row's first pose, so that it can be interpolated up to there.
        packed = _FORMAT + rows[first : first + _POSES_PER_ROW + 1].tobytes()
        start = float(new.times[first]) if first else 0.0
        db.execute(insert(poses).values(video_id=video_id, start_seconds=start, packed=packed))


def of_video(db: Connection, video_id: int, start: float = 0.0, end: float | None = None) -> Poses:
    """A video's poses: all, or at least those needed to interpolate from `start` to `end`."""
    own, starts = poses.c.video_id == video_id, poses.c.start_seconds
    first = db.scalar(select(func.max(starts)).where(own, starts <= start)) or 0.0
    within = starts >= first if end is None else starts.between(first, max(end, first))
    runs = db.scalars(select(poses.c.packed).where(own, within))
    rows = np.frombuffer(b"".join(run[len(_FORMAT) :] for run in runs), _POSE)
    times, firsts = np.unique(rows["time"], return_index=True)
    return Poses(times, rows["transform"][firsts].astype(np.float64))
