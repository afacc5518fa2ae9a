"""The view with nobody in it.

A median of frames keeps whoever stands still for long. So wherever two estimates of the scenery
differ, the outline of the difference decides: an object has an edge all around it in the picture
that holds it, and not in the other.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from indexer import planes
from indexer.detect.light import relit
from indexer.survey import Survey
from trackcore.arrays import Pixels

FIXTURE_SECONDS = 180.0
"""What stands for this long, such as a parked car, becomes scenery."""

_DIFFERENT = 14
_RUN_SAMPLES = 5
_OTHER_VIEW_SHARE = 0.3
_LARGEST_OBJECT_SHARE = 0.25
_SMALLEST_OBJECT_PIXELS = 12
_CLEARER = 1.15
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_MARGIN = np.ones((5, 5), np.uint8)


class Scenery:
    """The background of one chunk, kept up to date. `picture` is in `indexer.planes` form."""

    def __init__(self, survey: Survey, neighbours: Sequence[Survey]) -> None:
        self.picture = _emptiest(survey, neighbours)
        self._covered_seconds = np.zeros(planes.split(self.picture)[0].shape, np.float32)

    def update(self, recent: Pixels, seconds: float) -> None:
        """Take over the median of the next `seconds`, except where something stands in it."""
        known = relit(self.picture, recent)
        covered = objects_in(recent, known) > 0
        self._covered_seconds = (self._covered_seconds + seconds) * covered
        covered &= self._covered_seconds < FIXTURE_SECONDS
        self.picture = _patched(recent, known, covered.view(np.uint8))


def objects_in(picture: Pixels, other: Pixels) -> Pixels:
    """(height, width) 1 on and just around what stands in `picture` and not in `other`."""
    different = cv2.morphologyEx(differences(picture, other), cv2.MORPH_CLOSE, _NEIGHBOURS)
    here, there = _edges(picture), _edges(other)
    found = np.zeros_like(different)
    for outline in cv2.findContours(different, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if (
            _SMALLEST_OBJECT_PIXELS
            <= cv2.contourArea(outline)
            <= _LARGEST_OBJECT_SHARE * found.size
        ):
            x, y = outline[:, 0].T
            if here[y, x].sum() > _CLEARER * there[y, x].sum():
                cv2.drawContours(found, [outline], 0, 1, cv2.FILLED)
    return cv2.dilate(found, _MARGIN)


def differences(picture: Pixels, other: Pixels) -> Pixels:
    """(height, width) 1 where two pictures plainly differ."""
    return (_combined(cv2.absdiff(picture, other)) > _DIFFERENT).view(np.uint8)


def _emptiest(survey: Survey, neighbours: Sequence[Survey]) -> Pixels:
    """The video's median, cleared with parts of the video and with other videos of the view."""
    usual = planes.median(survey.samples)
    samples = [relit(sample, usual) for sample in survey.samples]
    picture = planes.median(samples)
    runs = [samples[i : i + _RUN_SAMPLES] for i in range(0, len(samples), _RUN_SAMPLES - 1)]
    parts = [planes.median(run) for run in runs if len(run) > 2]
    videos = [planes.resized(planes.median(each.samples), *survey.size) for each in neighbours]
    videos = [relit(video, picture) for video in videos]
    videos = [v for v in videos if differences(picture, v).mean() < _OTHER_VIEW_SHARE]
    consensus = planes.median([picture, *videos])
    # What never stirs in this video is scenery here, whatever other videos show.
    stirs = cv2.dilate(np.max([differences(each, picture) for each in samples], axis=0), _MARGIN)
    for other in (consensus, *videos, *parts, consensus):
        picture = _patched(picture, other, _mostly_within(objects_in(picture, other), stirs))
    return picture


def _mostly_within(regions: Pixels, area: Pixels) -> Pixels:
    _, labels = cv2.connectedComponents(regions)
    shares = np.bincount(labels.ravel(), area.ravel()) / np.bincount(labels.ravel()).clip(1)
    return regions * (shares > 0.5)[labels]


def _patched(picture: Pixels, patch: Pixels, where: Pixels) -> Pixels:
    return cv2.copyTo(patch, planes.spread(where), picture.copy())


def _edges(picture: Pixels) -> Pixels:
    return _combined(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _NEIGHBOURS))


def _combined(amounts: Pixels) -> Pixels:
    """(height, width) one amount for each pixel, from those of its three planes."""
    luma, u, v = planes.split(amounts)
    return cv2.max(luma, cv2.resize(cv2.add(u, v), luma.shape[::-1]))
