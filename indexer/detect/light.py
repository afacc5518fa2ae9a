"""Following a change of light or exposure over the whole picture."""

import cv2
import numpy as np

from indexer import planes
from trackcore.arrays import Pixels
from trackcore.maths.kernel import kernel

_GRID = 32
_BLANK_SHARE = 0.25
_LEVELS = np.arange(256)


def relit(picture: Pixels, like: Pixels) -> Pixels:
    """`picture` in the light of another picture of the view. Both are `indexer.planes`."""
    pairs = list(zip(planes.split(picture), planes.split(like), strict=True))
    lines = [_fit_line(plane, target) for plane, target in pairs]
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


def in_one_light(pictures: list[Pixels]) -> list[Pixels]:
    """The pictures, all in the light of the one with the median contrast, less the blank ones."""
    usual = sorted(pictures, key=_contrast)[len(pictures) // 2]
    return [relit(picture, usual) for picture in pictures if not is_blank(picture, usual)]


def is_blank(picture: Pixels, beside: Pixels) -> bool:
    """Whether it is so much darker, or more dazzled, that too little of the view is left in it."""
    return _contrast(picture) < _BLANK_SHARE * _contrast(beside)


def _contrast(picture: Pixels) -> float:
    return float(planes.split(picture)[0][::8, ::8].std())


def _fit_line(source: Pixels, target: Pixels) -> tuple[float, float]:
    """The gain and offset that take most of one plane to another, whatever stands in either."""
    rows, columns = (max(side // _GRID, 1) for side in source.shape)
    return _robust_line(source[::rows, ::columns].flatten(), target[::rows, ::columns].flatten())


@kernel
def _robust_line(xs: Pixels, ys: Pixels) -> tuple[float, float]:
    """Least squares, again and again, each time with less heed to the points far from the line."""
    gain, offset = 1.0, 0.0
    for scale in (64.0, 24.0, 12.0, 6.0, 4.0, 4.0):
        total = sum_x = sum_y = sum_xx = sum_xy = 0.0
        for i in range(len(xs)):
            x, y = float(xs[i]), float(ys[i])
            miss = (gain * x + offset - y) / scale
            weight = 1 / ((1 + miss * miss) * (1 + miss * miss))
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
