"""Reading ahead: frames in blocks of some seconds, each block in one light."""

import itertools
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from indexer.background.lighting import brightened, gain_for
from indexer.background.noise import denoised
from indexer.background.parameters import BackgroundParameters
from indexer.frames import planes
from indexer.frames.ignored_areas import mask_of
from indexer.frames.morphology import dilated
from trackcore.arrays import Pixels
from trackcore.camera import Area
from trackcore.footage.frame import Frame

_CELL_PIXELS = 4
"""The side of a thumbnail's cell."""


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    """A frame at the analysed size, as `frames.planes`, and brightened if it is dim.

    While nothing changes, consecutive moments share one picture.

    Attributes:
        light_levels: the frame's mean luma before it was brightened.
    """

    time: float
    picture: Pixels
    thumbnail: Pixels
    light_levels: float


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive frames that share one estimate of the background."""

    moments: list[Moment]

    @cached_property
    def changes(self) -> list[Moment]:
        """The first moment, and each that differs from the one before. Only these are analysed."""
        pairs = itertools.pairwise(self.moments)
        return [self.moments[0], *(now for last, now in pairs if now.picture is not last.picture)]

    def is_night(self, params: BackgroundParameters) -> bool:
        return bool(np.median([each.light_levels for each in self.moments]) < params.night_levels)


class Exposure:
    """Brightens consecutive frames if they are dim, by a gain that changes only in steps."""

    def __init__(self, params: BackgroundParameters) -> None:
        self._params, self._gain = params, 1.0

    def moment(self, frame: Frame, size: tuple[int, int]) -> Moment:
        picture, params = planes.stack(*frame.yuv(*size)), self._params
        thumbnail = _thumbnail(picture)
        light_levels = cv2.mean(planes.split(thumbnail)[0])[0]
        wanted = gain_for(thumbnail, params)
        if wanted == 1 or not 1 / params.gain_step < wanted / self._gain < params.gain_step:
            self._gain = wanted
        if self._gain > 1:
            picture = brightened(picture, self._gain, params)
            thumbnail = _thumbnail(picture)
        return Moment(frame.time, picture, thumbnail, light_levels)


def watched_cells(
    size: tuple[int, int], ignored_areas: Sequence[Area], captions: Sequence[Area]
) -> Pixels:
    """Not 0 on the cells of a thumbnail whose changes count.

    Those just inside an ignored area do, since a box that is centred outside may reach into it.
    """
    watched = dilated(~mask_of(ignored_areas, *size), 3 * _CELL_PIXELS) & ~mask_of(captions, *size)
    return (_thumbnail(planes.spread(watched)) > 127).view(np.uint8)


def change_between(thumbnail: Pixels, other: Pixels, watched: Pixels | None) -> float:
    """The levels by which the most changed of the `watched_cells` differs."""
    return cv2.norm(thumbnail, other, cv2.NORM_INF, watched)


def blocks_of(
    frames: Iterable[Frame],
    size: tuple[int, int],
    params: BackgroundParameters,
    watched: Pixels | None = None,
    pauses: Container[int] = (),
) -> Iterator[Block]:
    """A block ends early where the lights are switched.

    Half a block more is read before one is cut off, so that the last is never short.

    Args:
        watched: as `watched_cells` gives.
        pauses: the numbers of frames that count as a change in any case.
    """
    moments = _moments(frames, size, watched, pauses, params)
    return (_denoised(Block(each), params) for each in _runs(moments, params))


def _runs(moments: Iterable[Moment], params: BackgroundParameters) -> Iterator[list[Moment]]:
    block: list[Moment] = []
    switch = 0  # Where in the block another light has begun, which may yet prove a flash.
    for moment in moments:
        if block and moment.time - block[0].time > params.shortest_block_seconds:
            switch = (switch or len(block)) if is_switch(block[switch - 1], moment, params) else 0
        block.append(moment)
        if switch:
            cut = switch if moment.time - block[switch].time > params.flash_seconds else 0
        else:
            is_full = moment.time - block[0].time > 1.5 * params.block_seconds
            cut = len(block) * 2 // 3 if is_full else 0
        if cut:
            yield block[:cut]
            block, switch = block[cut:], 0
    yield from filter(None, (block[:switch], block[switch:]))


def _denoised(block: Block, params: BackgroundParameters) -> Block:
    pictures = [moment.picture for moment in block.changes]
    filtered = dict(zip(map(id, pictures), denoised(pictures, params), strict=True))
    return Block([replace(each, picture=filtered[id(each.picture)]) for each in block.moments])


def _moments(
    frames: Iterable[Frame],
    size: tuple[int, int],
    watched: Pixels | None,
    pauses: Container[int],
    params: BackgroundParameters,
) -> Iterator[Moment]:
    last, exposure = None, Exposure(params)
    for frame in frames:
        if last and frame.is_repeat:
            yield Moment(frame.time, last.picture, last.thumbnail, last.light_levels)
            continue
        moment = exposure.moment(frame, size)
        if (
            last
            and frame.number not in pauses
            and change_between(moment.thumbnail, last.thumbnail, watched) < params.unchanged_levels
        ):
            moment = replace(moment, picture=last.picture, thumbnail=last.thumbnail)
        yield (last := moment)


def _thumbnail(picture: Pixels) -> Pixels:
    """A quarter of the width and height. Halving twice is OpenCV's fastest way to average."""
    for _ in range(2):
        height, width = picture.shape
        picture = cv2.resize(picture, (max(width // 2, 1), max(height // 2, 3)))
    return picture


def is_switch(before: Moment, after: Moment, params: BackgroundParameters) -> bool:
    luma = planes.split(cv2.absdiff(before.thumbnail, after.thumbnail))[0]
    return bool(np.count_nonzero(luma > params.switch_levels) > params.switch_share * luma.size)
