"""The stored form of a trajectory: a version byte, then one little-endian record a point."""

import numpy as np

from trackcore.errors import ConflictError
from trackcore.track import Trajectory

_FORMAT = b"\x01"
_POINT = np.dtype([("time", "<f8"), ("box", "<f4", 4), ("seen", "?")])


def pack(trajectory: Trajectory) -> bytes:
    points = np.empty(len(trajectory.times), _POINT)
    points["time"] = trajectory.times
    points["box"] = trajectory.boxes
    points["seen"] = trajectory.seen
    return _FORMAT + points.tobytes()


def unpack(packed: bytes) -> Trajectory:
    if not packed.startswith(_FORMAT):
        raise ConflictError("a track was stored by a newer trackgrep; upgrade trackgrep to read it")
    points = np.frombuffer(packed, _POINT, offset=len(_FORMAT))
    return Trajectory(points["time"], points["box"], points["seen"])
