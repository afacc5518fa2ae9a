"""Looking at objects in the frames that pass by on their way to the detector."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer import planes
from indexer.appearance import features
from indexer.appearance.colours import colour_shares, main_colours
from indexer.appearance.cutouts import cut_out, in_lab, own_pixels, unlike_scenery
from indexer.appearance.owners import rows_by_owner
from indexer.appearance.tint import are_in_colour
from indexer.boxes import covered_shares, extents, in_diagonals
from indexer.detect.protocol import Detections
from indexer.survey import Survey
from trackcore.appearance import UNKNOWN, Appearance
from trackcore.arrays import Flags, Floats, Ints, Pixels
from trackcore.footage.frame import Frame
from trackcore.track import Trajectory

GLIMPSE_SECONDS = 0.4
GLIMPSES_A_TRACK = 5

_MOST_IN_A_FRAME = 24
_EDGE = 0.005
_LEAST_SIDE = 1e-3


class _Glimpses(NamedTuple):
    """One row for each look at an object. `flaws` rises as it is hidden or cut off."""

    times: Floats
    boxes: Floats
    flaws: Floats
    in_colour: Flags


class Onlooker:
    """Keeps cutouts of what is detected, to describe each object once it has been tracked."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._waiting: deque[tuple[float, Pixels]] = deque()
        self._glimpses: list[_Glimpses] = []
        self._cutouts: list[Pixels] = []

    def passing(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The same frames. Some are remembered until their detections come, maybe much later."""
        last_interval = None
        for frame in frames:
            if (interval := math.floor(frame.time / GLIMPSE_SECONDS + 1e-3)) != last_interval:
                self._waiting.append((frame.time, self._picture(frame)))
                last_interval = interval
            yield frame

    def notice(self, found: Detections, mask: Pixels | None) -> None:
        """Take the detections of the next frame that has passed."""
        while self._waiting and self._waiting[0][0] <= found.time:
            time, picture = self._waiting.popleft()
            if time == found.time and len(found.boxes):
                self._keep(time, picture, mask, found.boxes)

    def look(self, frame: Frame, boxes: Floats) -> None:
        """Take a frame whose boxes are known already."""
        self._keep(frame.time, self._picture(frame), None, boxes)

    def describe(self, trajectories: Sequence[Trajectory], aspect: float) -> list[Appearance]:
        """The colours and features of each, from its clearest glimpses."""
        if not self._glimpses:
            return [UNKNOWN] * len(trajectories)
        every = _Glimpses(*map(np.concatenate, zip(*self._glimpses, strict=True)))
        sides = np.maximum(extents(in_diagonals(every.boxes.clip(0, 1), aspect)), _LEAST_SIDE)
        owned = rows_by_owner(trajectories, every.times, every.boxes)
        return [
            _appearance(
                np.array([self._cutouts[r] for r in rows]), sides[rows], every.in_colour[rows]
            )
            if len(rows := _clearest(own, every.flaws))
            else UNKNOWN
            for own in owned
        ]

    def _picture(self, frame: Frame) -> Pixels:
        return planes.stack(*frame.yuv(*self._survey.size))

    def _keep(self, time: float, picture: Pixels, mask: Pixels | None, boxes: Floats) -> None:
        is_cut_off = (np.abs(boxes - 0.5) > 0.5 - _EDGE).any(axis=1)
        flaws = covered_shares(boxes, boxes).sum(axis=1) + 0.3 * is_cut_off
        if len(boxes) > _MOST_IN_A_FRAME:  # A crowd takes turns, which bounds the memory.
            turn = np.random.default_rng(len(self._glimpses)).permutation(len(boxes))
            boxes, flaws = boxes[turn[:_MOST_IN_A_FRAME]], flaws[turn[:_MOST_IN_A_FRAME]]
        if mask is None:
            mask = unlike_scenery(picture, self._survey.scenery)
        cutouts = cut_out(picture, mask, boxes)
        times = np.full(len(boxes), time)
        self._glimpses.append(_Glimpses(times, boxes, flaws, are_in_colour(picture, cutouts)))
        self._cutouts.extend(cutouts)


def _clearest(rows: Ints, flaws: Floats) -> Ints:
    """The least flawed glimpse of each part of an object's passage, unless it is far the worse."""
    if len(rows) == 0:
        return rows
    parts = np.array_split(rows, min(GLIMPSES_A_TRACK, len(rows)))
    # Among equals the middle one, since objects come and go half hidden.
    middles_first = (np.roll(part, -(len(part) // 2)) for part in parts)
    best = np.array([part[flaws[part].argmin()] for part in middles_first])
    return best[flaws[best] <= flaws[best].min() + 0.25]


def _appearance(cutouts: Pixels, sides: Floats, in_colour: Flags) -> Appearance:
    lab, own = in_lab(cutouts), own_pixels(cutouts)
    colours: tuple[str, ...] = ()
    if in_colour.mean() >= 0.5:
        colours = main_colours(colour_shares(lab, own)[in_colour].mean(axis=0))
    return Appearance(None, colours, features.pack(features.features_of(lab, own, sides).mean(0)))
