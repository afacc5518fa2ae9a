"""Connected regions of a foreground mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from trackcore.arrays import Floats, Pixels
from trackcore.maths.kernel import kernel


@dataclass(frozen=True, slots=True, eq=False)
class Blobs:
    """Regions, largest first, in pixels.

    Attributes:
        boxes: (n, 4) left, top, right and bottom.
        areas: (n,) the area within each outline.
        solidities: (n,) the share of its convex hull that each fills.
    """

    boxes: Floats
    areas: Floats
    solidities: Floats


def find_blobs(mask: Pixels) -> Blobs:
    rows = []
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        if width * height >= 9:
            # An outline runs through the middle of the outermost pixels.
            rim = (width + height) * 0.75
            area = cv2.contourArea(outline) + rim
            hull = cv2.contourArea(cv2.convexHull(outline)) + rim
            rows.append((area, left, top, left + width, top + height, area / hull))
    table = np.array(sorted(rows, reverse=True)).reshape(-1, 6)
    return Blobs(table[:, 1:5].copy(), table[:, 0].copy(), table[:, 5].copy())


def whole_objects(boxes, areas):
    return _whole_objects(boxes, areas, 0.25, 25.0, 1.6)


@kernel
def _whole_objects(boxes: Floats, areas: Floats, reach, least, most) -> Floats:
    """(m, 4) the boxes of objects: each blob with the fragments that lie against it."""
    boxes, areas = boxes.copy(), areas.copy()
    for whole in range(len(boxes)):
        for part in range(whole + 1, len(boxes)):
            if areas[whole] == 0 or areas[part] == 0:
                continue
            a, b = boxes[whole], boxes[part]
            gap = max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])
            if gap < reach * np.sqrt(areas[whole]) + 1 and areas[part] < 0.3 * areas[whole] + 60:
                a[:2], a[2:] = np.minimum(a[:2], b[:2]), np.maximum(a[2:], b[2:])
                areas[whole] += areas[part]
                areas[part] = 0
    return boxes[areas >= least]
