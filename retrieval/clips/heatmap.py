"""Where things move in a camera's view, as a transparent picture to lay over it."""

import cv2
import numpy as np
from sqlalchemy import Connection, select

from trackcore.arrays import Pixels
from trackcore.camera import Camera
from trackcore.store import schema, tracks

_PIXELS = 480 * 270
_SAMPLED_TRACKS = 2000
_BLUR_PIXELS = 2.5
# Knuth's multiplicative hash: the same scattered sample from any database.
_SCATTER = 2654435761


def heat_map(db: Connection, camera: Camera) -> Pixels:
    """(height, width, 4) RGBA: hotter and more opaque where more tracks pass."""
    height = max(round((_PIXELS / camera.aspect) ** 0.5), 1)
    size = max(round(height * camera.aspect), 1), height
    passes = np.zeros(size[::-1], np.float32)
    for track in tracks.with_ids(db, _sample(db, camera.id)).values():
        points = np.rint(track.trajectory.path.clip(-1, 2) * size).astype(np.int32)
        passes += cv2.polylines(np.zeros(passes.shape, np.uint8), [points], False, (1,), 2)
    blurred = cv2.GaussianBlur(passes, (0, 0), _BLUR_PIXELS)
    # Where people go everywhere, only what is busier than usual is worth showing.
    usual, busiest = np.quantile(blurred, [0.5, 0.995])
    heat = np.clip((blurred - usual) / max(busiest - usual, 0.5), 0, 1) ** 0.7
    # Only from violet to orange: yellow is the sketch's colour.
    colours = cv2.applyColorMap((40 + heat * 130).astype(np.uint8), cv2.COLORMAP_PLASMA)
    return np.dstack([colours[..., ::-1], (heat * 255).astype(np.uint8)])


def _sample(db: Connection, camera_id: int) -> list[int]:
    column = schema.tracks.c
    scattered = select(column.id).order_by(column.id * _SCATTER % 2**32).limit(_SAMPLED_TRACKS)
    return list(db.scalars(scattered.where(column.camera_id == camera_id)))
