"""The detector `frame-difference`: whatever differs from the frames just before and after it."""

import bisect
import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter

import cv2
import numpy as np

from indexer import planes
from indexer.detect.blocks import Block, Moment
from indexer.detect.histogram import LEVELS, Histogram
from indexer.detect.light import is_blank, relit
from indexer.detect.masking import MaskDetector
from indexer.detect.protocol import Scene
from indexer.motion.estimate import global_motion
from trackcore.arrays import Floats, Pixels
from trackcore.maths.fuzzy import FuzzyCMeans

_STEP_SECONDS = 0.2
_TRAVELLING_STEP_SECONDS = 0.08
"""As a camera travels, near and far things soon stop fitting one model of its motion."""
_STEPS = np.array([-3, -2, -1, 1, 2, 3])
_PLAIN_LEVELS = 28
"""Any larger difference counts as this, so that one frame cannot outvote the others."""
_NOISE_MULTIPLE = 4
_DENSITY_PIXELS = 5
_LEAST_DENSITY = 0.6
_GAP = np.ones((3, 3), np.uint8)

_FCM = FuzzyCMeans()


class FrameDifferenceDetector(MaskDetector):
    """Intersects accumulated one-step and two-step differences, and clusters what remains."""

    needs_scenery = False

    def masks(self, blocks: Iterator[Block], scene: Scene) -> Iterator[Pixels]:
        roams = scene.survey.roams
        step = _TRAVELLING_STEP_SECONDS if roams else _STEP_SECONDS
        shots = _shots((moment for block in blocks for moment in block.changes), roams)
        centres = np.array([[0.0], [1.0]])
        for shot, around in _in_context(shots, 2 * step * _STEPS.max()):
            differences = _intersected(shot, around, step)
            centres = _FCM.fit(*Histogram.of(differences), centres)
            yield _foreground(differences, centres)


@dataclass(frozen=True, slots=True, eq=False)
class _Shot:
    """A median-filtered frame.

    Attributes:
        pose: (3, 3) from its pixels to those of the first frame; None for a steady camera.
    """

    time: float
    picture: Pixels
    pose: Floats | None

    def difference(self, other: "_Shot") -> Pixels:
        """(height, width) in grey levels, with the other in this one's light and place."""
        picture = other.picture
        if self.pose is not None and other.pose is not None:
            picture = planes.warped(picture, np.linalg.solve(self.pose, other.pose), self.picture)
        return planes.difference(self.picture, relit(picture, self.picture))


def _shots(moments: Iterable[Moment], roams: bool) -> Iterator[_Shot]:
    last, pose = None, np.eye(3)
    for moment in moments:
        luma = planes.split(moment.picture)[0]
        if roams and last is not None and (motion := global_motion(luma, last)) is not None:
            pose = pose @ motion
        last = luma
        yield _Shot(moment.time, cv2.medianBlur(moment.picture, 3), pose if roams else None)


def _in_context(shots: Iterator[_Shot], seconds: float) -> Iterator[tuple[_Shot, list[_Shot]]]:
    """Each shot, with all from so long before it until so long after it, in order."""
    around, index = [], 0
    while True:
        while index == len(around) or around[-1].time < around[index].time + seconds:
            if (shot := next(shots, None)) is None:
                break
            around.append(shot)
        if index == len(around):
            return
        while index > 1 and around[1].time <= around[index].time - seconds:
            around, index = around[1:], index - 1
        yield around[index], around
        index += 1


def _intersected(shot: _Shot, around: list[_Shot], step: float) -> Pixels:
    """(height, width) the lesser of the two accumulated differences; 255 where both are plain."""
    difference = functools.cache(lambda other: cv2.min(shot.difference(other), _PLAIN_LEVELS))
    means = []
    for stride in (step, 2 * step):
        others = [_shot_at(around, shot, seconds) for seconds in stride * _STEPS]
        if terms := [difference(other) for other in others if other is not None]:
            total = functools.reduce(cv2.add, terms)
            means.append(cv2.convertScaleAbs(total, alpha=255 / _PLAIN_LEVELS / len(terms)))
    return functools.reduce(cv2.min, means) if means else np.zeros_like(difference(shot))


def _shot_at(around: list[_Shot], shot: _Shot, seconds: float) -> _Shot | None:
    """The nearest that is at least about so many seconds from `shot`, unless it is blank."""
    index = bisect.bisect(around, shot.time + 0.9 * seconds, key=attrgetter("time")) - (seconds < 0)
    if 0 <= index < len(around) and not is_blank(around[index].picture, shot.picture):
        return around[index]
    return None


def _foreground(differences: Pixels, centres: Floats) -> Pixels:
    """(height, width) 1 where most of the pixels around belong to the upper cluster."""
    low, high = np.sort(centres[:, 0])
    noise = _NOISE_MULTIPLE * np.median(differences[::8, ::8]) / 255
    memberships = s_function(LEVELS, low, max(high, noise, 0.7))
    density = cv2.blur(
        cv2.LUT(differences, np.rint(255 * memberships).astype(np.uint8)), (_DENSITY_PIXELS,) * 2
    )
    return cv2.morphologyEx((density > 255 * _LEAST_DENSITY).view(np.uint8), cv2.MORPH_CLOSE, _GAP)


def s_function(values: Floats, low: float, high: float) -> Floats:
    """Zadeh's S: 0 up to `low`, 1 from `high`, and two parabolas between."""
    shares = ((values - low) / (high - low)).clip(0, 1)
    return np.where(shares < 0.5, 2 * shares**2, 1 - 2 * (1 - shares) ** 2)
