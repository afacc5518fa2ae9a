"""Reading ahead: frames in blocks of some seconds, each in one light."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from indexer import planes
from trackcore.arrays import Pixels
from trackcore.footage.frame import Frame

BLOCK_SECONDS = 16.0

_SHORTEST_SECONDS = 1.0
_STILL_LEVELS = 7
_SWITCH_LEVELS = 14
_SWITCH_SHARE = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    time: float
    picture: Pixels
    """In the form of `indexer.planes`. While nothing changes, moments share one array."""


@dataclass(frozen=True, eq=False)
class Block:
    moments: list[Moment]

    @cached_property
    def changes(self) -> list[Moment]:
        """The first moment, and each that differs from the one before. Only these are analysed."""
        pairs = itertools.pairwise(self.moments)
        return [self.moments[0], *(now for last, now in pairs if now.picture is not last.picture)]


def blocks_of(frames: Iterable[Frame], size: tuple[int, int]) -> Iterator[Block]:
    """A block ends early where the lights are switched. A short last one joins the one before."""
    block: list[Moment] = []
    last_thumbnail = _halved(_halved(np.zeros((size[1] * 3 // 2, size[0]), np.uint8)))
    for frame in frames:
        picture = planes.stack(*frame.yuv(*size))
        thumbnail = _halved(_halved(picture))
        changes = cv2.absdiff(thumbnail, last_thumbnail)
        if block and changes.max() < _STILL_LEVELS:
            picture = block[-1].picture
        else:
            last_thumbnail = thumbnail
        if block and _is_switch(changes) and frame.time - block[0].time > _SHORTEST_SECONDS:
            yield Block(block)
            block = []
        block.append(Moment(frame.time, picture))
        if frame.time - block[0].time > 1.5 * BLOCK_SECONDS and (cut := len(block) * 2 // 3):
            yield Block(block[:cut])
            del block[:cut]
    if block:
        yield Block(block)


def _halved(picture: Pixels) -> Pixels:
    height, width = picture.shape
    return cv2.resize(picture, (max(width // 2, 1), max(height // 2, 3)))


def _is_switch(changes: Pixels) -> bool:
    luma = changes[: len(changes) * 2 // 3]
    return bool(np.count_nonzero(luma > _SWITCH_LEVELS) > _SWITCH_SHARE * luma.size)
