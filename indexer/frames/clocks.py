"""Finding the seconds of burnt-in clocks: small patches of a caption that keep changing.

For a few seconds, a distant walker is such a patch too. So one is a clock only if it goes to and
fro for longer than a walker stays, or if it changes while the packets hold nothing but ticks.
"""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from indexer.frames import planes
from indexer.frames.morphology import closed, dilated
from trackcore.arrays import Flags, Ints, Pixels
from trackcore.camera import Area

LASTING_SECONDS = 30.0
"""The slowest walker who is tracked has left a cell, and those beside it, by then."""
_LEAST_REVERSALS = 8
"""A cell gets lighter and darker so often by then. A slow walker darkens it, and leaves."""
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
            since thin digits change a cell little. Noise does as much, so only packets prove those.
    """

    def __init__(self, caption_share: float, levels: float) -> None:
        self._share, self._groups = caption_share, 0
        self._tallies = _Tally(levels, LASTING_SECONDS), _Tally(levels / 2, math.inf)

    @property
    def captions(self) -> tuple[Area, ...]:
        return _rectangle(0, 0, 1, self._share), _rectangle(0, 1 - self._share, 1, 1)

    @property
    def has_seen_enough(self) -> bool:
        """Whether a clock would be among the `candidates` by now."""
        return self._groups > 2 * _LEAST_TICKS

    @property
    def has_seen_ticks(self) -> bool:
        """Whether something in the captions ticks, even if it is too large to be overlooked."""
        return any(tally.is_proved.any() for tally in self._tallies)

    def note(self, before: Pixels, after: Pixels, time: float, *, is_tick: bool) -> None:
        """Take two thumbnails in a row. `is_tick` says that only ticks lie between them."""
        change = planes.split(after)[0].astype(np.int16) - planes.split(before)[0]
        margin = math.ceil(self._share * len(change))
        change[margin:-margin] = 0
        for tally in self._tallies:
            tally.add(change, time, is_tick=is_tick)

    def end_group(self) -> None:
        """The thumbnails of one more group of pictures have been noted."""
        self._groups += 1

    def candidates(self) -> tuple[Area, ...]:
        """The patches that may yet prove to be clocks."""
        return _first_found(tally.ticking(self._groups) for tally in self._tallies)

    def clocks(self) -> tuple[Area, ...]:
        return _first_found(each.ticking(self._groups) & each.is_proved for each in self._tallies)


class _Tally:
    """How often each cell has changed by some levels, and how often it or one beside it has.

    Attributes:
        is_proved: the cells by which something has changed as no walker does.
    """

    def __init__(self, levels: float, lasting_seconds: float) -> None:
        self._levels, self._lasting_seconds = levels, lasting_seconds
        self._own, self._near, self._signs, self._reversals = np.zeros((4, 1, 1), np.int32)
        self._since, self.is_proved = np.full((1, 1), np.inf), np.zeros((1, 1), bool)

    def add(self, change: Ints, time: float, *, is_tick: bool) -> None:
        changed = np.abs(change) >= self._levels
        is_near = _and_beside(changed)
        self._own, self._near = self._own + changed, self._near + is_near
        self._since = np.where(is_near, np.minimum(self._since, time), self._since)
        self._reversals = self._reversals + (changed & (change * self._signs < 0))
        self._signs = np.where(changed, np.sign(change), self._signs)
        goes_to_and_fro = _and_beside(self._reversals >= _LEAST_REVERSALS)
        has_lasted = goes_to_and_fro & (time - self._since >= self._lasting_seconds)
        self.is_proved = self.is_proved | (is_near & (has_lasted | is_tick))

    def ticking(self, groups: int) -> Flags:
        is_frequent = self._near >= max(_LEAST_TICKS, _TICK_SHARE * groups)
        return is_frequent & (self._own >= _OWN_SHARE * self._near)


def _and_beside(cells: Flags) -> Flags:
    return dilated(cells.view(np.uint8), 3).view(bool)


def _first_found(choices: Iterable[Flags]) -> tuple[Area, ...]:
    return next(filter(None, map(_digits_among, choices)), ())


def _digits_among(cells: Flags) -> tuple[Area, ...]:
    """The small patches, unless there are too many. A larger one is still watched."""
    boxes = cv2.connectedComponentsWithStats(closed(cells.view(np.uint8), 3))[2][1:, :4]
    rows, columns = cells.shape
    largest = _LARGEST_DIGITS_DIAGONALS * math.hypot(rows, columns)
    boxes = boxes[np.hypot(*boxes[:, 2:].T) <= largest]
    if len(boxes) > _MOST_CLOCKS:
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
