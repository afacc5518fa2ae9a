"""Objects cut out of a frame, all at one small size.

A cutout is (SIDE, SIDE, 4): the Y, U and V of its box, and 1 where the pixel is the object's own.
"""

import cv2
import numpy as np

from indexer import planes
from trackcore.arrays import Flags, Floats, Pixels
from trackcore.maths.kernel import kernel

SIDE = 32

_OWN_LUMA_LEVELS = 16
_OWN_CHROMA_LEVELS = 8
_LEAST_OWN_SHARE = 0.02
_ELLIPSE = np.hypot(*(np.indices((SIDE, SIDE)) - (SIDE - 1) / 2)) < SIDE / 2


def cut_out(picture: Pixels, mask: Pixels, boxes: Floats) -> Pixels:
    """(n, SIDE, SIDE, 4) from a picture in the form of `indexer.planes`.

    Args:
        mask: (height, width) of any size, not 0 on the objects. In a box where it marks next to
            nothing, the object is taken to be the ellipse that fills the box.
        boxes: (n, 4) in picture fractions.
    """
    cutouts = np.empty((len(boxes), SIDE, SIDE, 4), np.uint8)
    _sample(picture, np.ascontiguousarray(mask, np.uint8), boxes.clip(0, 1), cutouts)
    cutouts[cutouts[..., 3].sum(axis=(1, 2)) < _LEAST_OWN_SHARE * SIDE**2, ..., 3] = _ELLIPSE
    return cutouts


def unlike_scenery(picture: Pixels, scenery: Pixels) -> Pixels:
    """A mask for a detector that makes none. Both pictures are in the form of `indexer.planes`."""
    luma, u, v = planes.split(cv2.absdiff(picture, scenery))
    chroma = cv2.resize(cv2.max(u, v), luma.shape[::-1])
    differs = (luma > _OWN_LUMA_LEVELS) | (chroma > _OWN_CHROMA_LEVELS)
    return cv2.medianBlur(differs.view(np.uint8), 3)


def own_pixels(cutouts: Pixels) -> Flags:
    """(n, SIDE, SIDE)."""
    return cutouts[..., 3] > 0


def in_lab(cutouts: Pixels) -> Floats:
    """(n, SIDE, SIDE, 3) CIELAB: lightness from 0 to 100, green to red, and blue to yellow."""
    levels = cutouts[..., :3].reshape(-1, SIDE, 3).astype(np.float32)
    # Video keeps luma within 16 to 235, and chroma within 16 to 240.
    yuv = (levels - np.float32([16, 16, 16])) / np.float32([219, 224, 224])
    rgb = cv2.cvtColor(np.ascontiguousarray(yuv[..., [0, 2, 1]]), cv2.COLOR_YCrCb2RGB)
    return cv2.cvtColor(rgb.clip(0, 1), cv2.COLOR_RGB2Lab).reshape(-1, SIDE, SIDE, 3)


@kernel
def _sample(picture: Pixels, mask: Pixels, boxes: Floats, cutouts: Pixels) -> None:
    height, width = len(picture) * 2 // 3, picture.shape[1]
    for n in range(len(boxes)):
        steps = (np.arange(SIDE) + 0.5) / SIDE
        across = np.minimum(boxes[n, 0] + steps * (boxes[n, 2] - boxes[n, 0]), 0.99999)
        down = np.minimum(boxes[n, 1] + steps * (boxes[n, 3] - boxes[n, 1]), 0.99999)
        xs, mask_xs = (across * width).astype(np.int64), (across * mask.shape[1]).astype(np.int64)
        for row in range(SIDE):
            y, mask_y = int(down[row] * height), int(down[row] * len(mask))
            for column in range(SIDE):
                x = xs[column]
                cutouts[n, row, column, 0] = picture[y, x]
                cutouts[n, row, column, 1] = picture[height + y // 2, x // 2]
                cutouts[n, row, column, 2] = picture[height + y // 2, (width + x) // 2]
                cutouts[n, row, column, 3] = mask[mask_y, mask_xs[column]] != 0
