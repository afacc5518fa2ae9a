"""Following a change of light or exposure over the whole picture."""

import cv2
import numpy as np

from indexer import planes
from trackcore.arrays import Pixels
from trackcore.maths.kernel import kernel

_GRID = 32
_LEVELS = np.arange(256)


def relit(picture: Pixels, like: Pixels) -> Pixels:
    """`picture` in the light of another picture of the view. Both are `indexer.planes`."""
    pairs = list(zip(planes.split(picture), planes.split(like), strict=True))
    lines = [fit_line(plane, target) for plane, target in pairs]
    # Most frames need no change, and U and V hardly ever leave the middle of their range.
    shifts = [
        abs(gain * level + offset - level)
        for (gain, offset), levels in zip(lines, ((32, 224), (128,), (128,)), strict=True)
        for level in levels
    ]
    if max(shifts) < 1.5:
        return picture
    tables = [np.rint(gain * _LEVELS + offset).clip(0, 255) for gain, offset in lines]
    return planes.stack(
        *(cv2.LUT(plane, t.astype(np.uint8)) for (plane, _), t in zip(pairs, tables, strict=True))
    )


@kernel
def fit_line(source: Pixels, target: Pixels) -> tuple[float, float]:
    """The gain and offset that take most of one plane to another, whatever stands in either."""
    rows, columns = max(source.shape[0] // _GRID, 1), max(source.shape[1] // _GRID, 1)
    xs = source[::rows, ::columns].flatten().astype(np.float32)
    ys = target[::rows, ::columns].flatten().astype(np.float32)
    gain, offset = 1.0, 0.0
    for scale in (64.0, 24.0, 12.0, 6.0, 4.0, 4.0):
        total = sum_x = sum_y = sum_xx = sum_xy = 0.0
        for i in range(len(xs)):
            x, y = xs[i], ys[i]
            miss = (gain * x + offset - y) / scale
            weight = 1 / (1 + miss * miss) ** 2
            total += weight
            sum_x += weight * x
            sum_y += weight * y
            sum_xx += weight * x * x
            sum_xy += weight * x * y
        mean_x, mean_y = sum_x / total, sum_y / total
        # The constant keeps the gain near 1 on a plane that is nearly flat.
        gain = (sum_xy / total - mean_x * mean_y + 2) / (sum_xx / total - mean_x * mean_x + 2)
        offset = mean_y - gain * mean_x
    return gain, offset
