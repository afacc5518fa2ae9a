"""Finding the seconds of burnt-in clocks: small patches of a caption that keep changing."""

import math

import cv2
import numpy as np

from indexer.frames import planes
from indexer.frames.morphology import closed, dilated
from trackcore.arrays import Pixels
from trackcore.camera import Area

_LEAST_TICKS = 3
_TICK_SHARE = 0.25
"""A clock's last digits change so many times, and so often for each group of pictures."""
_OWN_SHARE = 0.25
"""Two digits often put as much ink into one cell, so it changes at only this share of the ticks."""
_LARGEST_DIGITS_DIAGONALS = 0.04
"""Next to nothing that travels stays within so small a box."""
_MOST_CLOCKS = 2
"""The camera's and the recorder's."""


class ClockFinder:
    """It is shown only thumbnails in which nothing moves outside the captions.

    Args:
        caption_share: how much of the top and of the bottom of the picture may hold a clock.
        levels: the least change of a cell that is a tick. If that shows no clock, half of it is,
            since thin digits change a cell little.
    """

    def __init__(self, caption_share: float, levels: float) -> None:
        self._share, self._groups = caption_share, 0
        self._tallies = _Tally(levels), _Tally(levels / 2)

    @property
    def captions(self) -> tuple[Area, ...]:
        return _rectangle(0, 0, 1, self._share), _rectangle(0, 1 - self._share, 1, 1)

    @property
    def has_seen_enough(self) -> bool:
        """Whether it would have found a clock by now."""
        return self._groups > 2 * _LEAST_TICKS

    def note(self, before: Pixels, after: Pixels) -> None:
        change = planes.split(cv2.absdiff(before, after))[0]
        margin = math.ceil(self._share * len(change))
        change[margin:-margin] = 0
        for tally in self._tallies:
            tally.add(change)

    def end_group(self) -> None:
        """The thumbnails of one more group of pictures have been noted."""
        self._groups += 1

    def clocks(self) -> tuple[Area, ...]:
        least = max(_LEAST_TICKS, _TICK_SHARE * self._groups)
        return next(filter(None, (tally.clocks(least) for tally in self._tallies)), ())


class _Tally:
    """How often each cell has changed by some levels, and how often it or one beside it has."""

    def __init__(self, levels: float) -> None:
        self._levels = levels
        self._own, self._near = np.zeros((2, 1, 1), np.int32)

    def add(self, change: Pixels) -> None:
        changed = (change >= self._levels).view(np.uint8)
        self._own, self._near = self._own + changed, self._near + dilated(changed, 3)

    def clocks(self, least_ticks: float) -> tuple[Area, ...]:
        ticks = (self._near >= least_ticks) & (self._own >= _OWN_SHARE * self._near)
        boxes = cv2.connectedComponentsWithStats(closed(ticks.view(np.uint8), 3))[2][1:, :4]
        rows, columns = ticks.shape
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
