"""What an object looks like, in a few numbers."""

import numpy as np

from trackcore.arrays import Floats, Pixels
from trackcore.maths.kernel import kernel

BANDS = 5


@kernel
def describe(frame: Pixels, mask: Pixels, boxes: Floats) -> Floats:
    """(n, 3 × BANDS) the mean Y, U and V of each box's foreground, in bands from top to bottom.

    Pixels count for more towards the middle, where they are less likely to be a neighbour's.
    """
    height, width = mask.shape
    looks = np.empty((len(boxes), 3 * BANDS), np.float32)
    for index, (left, top, right, bottom) in enumerate(boxes):
        sums = np.zeros((BANDS, 4))
        middle, half = (left + right - 1) / 2, (right - left) / 2
        step = 1 + int(half / 12)
        for y in range(max(int(top), 0), min(int(bottom), height), step):
            band = sums[min(int((y - int(top)) * BANDS / (bottom - top)), BANDS - 1)]
            for x in range(max(int(left), 0), min(int(right), width), step):
                weight = max(1 - abs(x - middle) / half, 0.01) * (mask[y, x] + 0.01)
                band[0] += weight * frame[y, x]
                band[1] += weight * frame[height + y // 2, x // 2]
                band[2] += weight * frame[height + y // 2, (width + x) // 2]
                band[3] += weight
        sums += sums.sum(axis=0) * 0.01 + 1e-9
        looks[index] = (sums[:, :3] / sums[:, 3:]).ravel()
    return looks
