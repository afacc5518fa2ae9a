"""Which pixels of a frame are not scenery."""

import cv2
import numpy as np

from indexer import planes
from trackcore.arrays import Pixels
from trackcore.maths.kernel import kernel

_NEIGHBOURS = np.ones((3, 3), np.uint8)


def tolerances(scenery: Pixels, samples: list[Pixels]) -> Pixels:
    """How far each value of the planes may stray from the scenery and still be scenery.

    It follows the pixel's own noise. Leaves and burnt-in clocks stray far, but so does a floor
    with a crowd on it, so a pixel is allowed much only where the scenery has detail.
    """
    strays = planes.ranked([cv2.absdiff(sample, scenery) for sample in samples])
    noise = cv2.blur(strays[len(strays) * 2 // 5].astype(np.float32), (3, 3)) * 6.0
    detail = cv2.morphologyEx(scenery, cv2.MORPH_GRADIENT, _NEIGHBOURS).astype(np.float32)
    for own, edges, least in zip(
        planes.split(noise), planes.split(detail), (9.0, 5.0, 5.0), strict=True
    ):
        usual = max(float(np.median(own[::4, ::4])), least)
        own[:] = np.clip(own, usual + 0.1 * edges, usual + 0.8 * edges)
    return noise.clip(0, 255).astype(np.uint8)


def foreground(frame: Pixels, scenery: Pixels, tolerance: Pixels) -> Pixels:
    """(height, width) 1 on whatever is neither scenery nor a soft shadow on it."""
    evidence = _evidence(frame, scenery, tolerance, 0.6, 0.12, 1.5)
    mask = (cv2.blur(evidence, (3, 3)) > 100).view(np.uint8)
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))


@kernel
def _evidence(frame, scenery, tolerance, dark, sharp, sc):
    height, width = len(frame) * 2 // 3, frame.shape[1]
    evidence = np.zeros((height, width), np.uint8)
    colours = np.empty(width // 2, np.float32)
    for y in range(height):
        if y % 2 == 0:
            row = height + y // 2
            for x in range(width // 2):
                v = x + width // 2
                du = (np.float32(frame[row, x]) - scenery[row, x]) / tolerance[row, x]
                dv = (np.float32(frame[row, v]) - scenery[row, v]) / tolerance[row, v]
                colours[x] = du * du + dv * dv
        for x in range(width):
            change = np.float32(frame[y, x]) - scenery[y, x]
            colour = colours[x // 2]
            strength = (change / tolerance[y, x]) ** 2 + colour
            if strength < 0.5:
                continue
            if (
                change < 0
                and frame[y, x] > dark * scenery[y, x]
                and colour < sc * sc + (change * 0.03) ** 2
            ):
                up, down, left, right = (
                    max(y - 1, 0),
                    min(y + 1, height - 1),
                    max(x - 1, 0),
                    min(x + 1, width - 1),
                )
                across = (np.int32(frame[y, right]) - scenery[y, right]) - (
                    np.int32(frame[y, left]) - scenery[y, left]
                )
                along = (np.int32(frame[down, x]) - scenery[down, x]) - (
                    np.int32(frame[up, x]) - scenery[up, x]
                )
                if abs(across) + abs(along) < sharp * scenery[y, x]:
                    continue
            evidence[y, x] = min(strength * 100, 200)
    return evidence
