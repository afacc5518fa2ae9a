"""Finding the seconds of burnt-in clocks: small patches of a caption that keep changing."""

import math

import cv2
import numpy as np

from indexer.frames import planes
from indexer.frames.morphology import closed
from trackcore.arrays import Pixels
from trackcore.camera import Area

_LEAST_TICKS = 3
_TICK_SHARE = 0.25
"""A clock's last digits change so many times, and so often for each group of pictures."""
_LARGEST_DIGITS_DIAGONALS = 0.04
"""Next to nothing that travels stays within so small a box."""
_MOST_CLOCKS = 2
"""The camera's and the recorder's."""


class ClockFinder:
    """It is shown only thumbnails in which nothing moves outside the captions.

    Args:
        caption_share: how much of the top and of the bottom of the picture may hold a clock.
        levels: the least change of a cell that is a tick.
    """

    def __init__(self, caption_share: float, levels: float) -> None:
        self._share, self._levels = caption_share, levels
        self._groups, self._changes = 0, np.zeros((1, 1), np.int32)
        self._last: Pixels | None = None

    @property
    def captions(self) -> tuple[Area, ...]:
        return _rectangle(0, 0, 1, self._share), _rectangle(0, 1 - self._share, 1, 1)

    @property
    def has_seen_enough(self) -> bool:
        return self._groups > _LEAST_TICKS

    def note(self, thumbnail: Pixels, *, follows_last: bool) -> None:
        if follows_last and self._last is not None:
            change = planes.split(cv2.absdiff(self._last, thumbnail))[0]
            self._changes = self._changes + (change >= self._levels)
        self._last = thumbnail

    def end_group(self) -> None:
        """The thumbnails of one more group of pictures have been noted."""
        self._groups += 1

    def clocks(self) -> tuple[Area, ...]:
        rows, columns = self._changes.shape
        ticks = self._changes >= max(_LEAST_TICKS, _TICK_SHARE * self._groups)
        margin = math.ceil(self._share * rows)
        ticks[margin:-margin] = False
        boxes = cv2.connectedComponentsWithStats(closed(ticks.view(np.uint8), 3))[2][1:, :4]
        largest = _LARGEST_DIGITS_DIAGONALS * math.hypot(rows, columns)
        if len(boxes) > _MOST_CLOCKS or (np.hypot(*boxes[:, 2:].T) > largest).any():
            return ()
        # The tens, to the left, change too seldom to stand out.
        return tuple(
            _rectangle(
                (x - width - 1) / columns,
                (y - 1) / rows,
                (x + width + 1) / columns,
                (y + height + 1) / rows,
            )
            for x, y, width, height in boxes.tolist()
        )


def _rectangle(left: float, top: float, right: float, bottom: float) -> Area:
    return (left, top), (right, top), (right, bottom), (left, bottom)
