"""A camera's ignored areas, as tests on points and as masks."""

from collections.abc import Sequence

import cv2
import numpy as np

from indexer.travel import travels
from trackcore.arrays import Flags, Floats, Pixels
from trackcore.camera import Area
from trackcore.maths.boxes import centres
from trackcore.track import Trajectory


def outside(points: Floats, areas: Sequence[Area]) -> Flags:
    """(n,) whether each of (n, 2) points, in picture fractions, lies in none of the areas."""
    polygons = [np.array(area, np.float32) for area in areas]
    return np.array(
        [
            all(cv2.pointPolygonTest(polygon, point, False) < 0 for polygon in polygons)
            for point in points.clip(0, 1).tolist()
        ],
        bool,
    )


def screened(
    trajectory: Trajectory, areas: Sequence[Area], aspect: float, video_seconds: float
) -> Trajectory | None:
    """The part of it outside the areas, if that still gets anywhere."""
    if not areas:
        return trajectory
    rest = trajectory[outside(centres(trajectory.boxes), areas)]
    return rest if travels(rest, aspect, video_seconds) else None


def mask_of(areas: Sequence[Area], width: int, height: int) -> Pixels:
    """(height, width) 255 inside the areas."""
    mask = np.zeros((height, width), np.uint8)
    for area in areas:
        cv2.fillPoly(mask, [np.rint(np.multiply(area, (width, height))).astype(np.int32)], 255)
    return mask
