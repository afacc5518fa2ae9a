"""The background model: the view with nobody in it.

A median of frames keeps whoever stands still for long. So wherever two estimates of the background
differ, the contour of the difference decides: an object has an edge all around it in the picture
that holds it, and not in the other. All pictures are in the form of `frames.planes`.
"""

import functools
from collections.abc import Sequence

import cv2
import numpy as np

from indexer.background.crowds import ground_under_crowds
from indexer.background.lighting import is_blank, relit
from indexer.background.parameters import BackgroundParameters
from indexer.frames import planes
from indexer.frames.morphology import closed, dilated, gradient
from trackcore.arrays import Pixels


class BackgroundModel:
    """The background of one chunk, kept up to date in `picture`.

    Args:
        surveyed: the background of the whole video, as far as its survey shows it.
        motion_mask: (height, width) not 0 where something moves in the video. Elsewhere all is
            background, whatever other videos show.
        neighbours: the backgrounds of the camera's other videos, of the same size.
    """

    def __init__(
        self,
        surveyed: Pixels,
        motion_mask: Pixels,
        neighbours: Sequence[Pixels],
        params: BackgroundParameters,
    ) -> None:
        self.picture = self._surveyed = surveyed
        self._motion_mask, self._neighbours, self._params = motion_mask, neighbours, params
        self._is_new = True
        self._covered_seconds = np.zeros(motion_mask.shape, np.float32)

    def update(self, samples: list[Pixels], seconds: float) -> None:
        """Take over the median of samples of the next `seconds`, except where an object stands."""
        params = self._params
        if is_blank(self.picture, samples[0], params):  # A blackout is over: start again.
            self.picture, self._is_new = self._surveyed, True
        # The survey may not have shown the ground under someone who comes early and stays long.
        recent = estimate_background(samples, params) if self._is_new else planes.median(samples)
        known = relit(self.picture, recent)
        covered = self._standing_in(recent, known) > 0
        self._covered_seconds = (self._covered_seconds + seconds) * covered
        covered &= self._covered_seconds < params.absorbed_seconds
        self.picture = planes.patched(recent, known, covered.view(np.uint8))
        if self._is_new and self._neighbours:
            self._patch_from_neighbours(motion_mask_of(samples, self.picture, params))
        if self._is_new:  # Last, because it gives a rougher background than other videos do.
            self.picture = without_crowds(samples, self.picture, params)
        self._is_new = False

    def _standing_in(self, recent: Pixels, known: Pixels) -> Pixels:
        """Where to keep the known background. After a blackout or a change of view, nowhere."""
        params = self._params
        if is_blank(self.picture, recent, params) or not _is_same_view(recent, known, params):
            return np.zeros_like(self._motion_mask)
        if _is_blurred(known, recent, params):
            return np.zeros_like(self._motion_mask)  # Every thin thing would pass for an object.
        is_doubtful = self._is_new or cv2.absdiff(self.picture, known).mean() > params.relit_levels
        ratio = params.doubtful_edge_ratio if is_doubtful else params.edge_ratio
        return _objects_in(recent, known, params, ratio)

    def _patch_from_neighbours(self, moving: Pixels) -> None:
        """Remove people who are in every frame of this video, with the ground that others show."""
        params, moving = self._params, moving | self._motion_mask
        alike = [other for other in self._neighbours if is_same_scene(self.picture, other, params)]
        others = [relit(other, self.picture) for other in alike]
        consensus = planes.median([self.picture, *others])
        for other in (consensus, *others, consensus):
            objects = _mostly_within(_objects_in(self.picture, other, params), moving)
            self.picture = planes.patched(self.picture, other, objects)


def estimate_background(samples: list[Pixels], params: BackgroundParameters) -> Pixels:
    """The median of samples in one light, less the objects that some run of them does not show."""
    if len(samples) == 2:  # Their median would mix the colours of what is in either.
        return planes.patched(samples[0], samples[1], _objects_in(samples[0], samples[1], params))
    picture = planes.median(samples)
    for first in range(0, len(samples) - 2, params.run_samples - 1):
        run = planes.ranked(samples[first : first + params.run_samples])
        # A wide interquartile range means that someone passes there during the run.
        spread = planes.combined(run[-1 - len(run) // 4] - run[len(run) // 4])
        is_unsteady = (spread > params.different_levels).view(np.uint8)
        part = planes.patched(run[len(run) // 2], picture, is_unsteady)
        picture = planes.patched(picture, part, _objects_in(picture, part, params))
    return picture


def without_crowds(samples: list[Pixels], picture: Pixels, params: BackgroundParameters) -> Pixels:
    """An estimate of the background, less the smear that a slow crowd has left in it."""
    ground, is_supported = ground_under_crowds(samples, picture, params)
    if not is_supported.any():
        return picture
    crowds = _mostly_within(_objects_in(picture, ground, params), is_supported)
    return planes.patched(picture, ground, crowds)


def motion_mask_of(
    samples: list[Pixels], background: Pixels, params: BackgroundParameters
) -> Pixels:
    """(height, width) 1 on and around what changes in any of the samples."""
    changes = functools.reduce(np.maximum, (cv2.absdiff(each, background) for each in samples))
    moving = (planes.combined(changes) > params.different_levels).view(np.uint8)
    return dilated(moving, params.margin_pixels)


def is_same_scene(picture: Pixels, other: Pixels, params: BackgroundParameters) -> bool:
    """For the backgrounds of two videos, in any light.

    Relit, another place turns an even grey, which may pass for much of a road.
    """
    own, others = (planes.split(each)[0] for each in (picture, other))
    (mean, spread), (other_mean, other_spread) = map(cv2.meanStdDev, (own, others))
    # The variance of their difference is the sum of theirs, less twice the covariance.
    apart = cv2.norm(own, others, cv2.NORM_L2SQR) / own.size - (mean - other_mean) ** 2
    covariance = (spread**2 + other_spread**2 - apart) / 2
    is_related = (covariance > params.same_scene_correlation * spread * other_spread).item()
    return is_related and _is_same_view(picture, relit(other, picture), params)


def _is_same_view(picture: Pixels, other: Pixels, params: BackgroundParameters) -> bool:
    """For two pictures in the same light."""
    different = _differences(picture, other, params)
    return bool(np.count_nonzero(different) < params.other_view_share * different.size)


def _objects_in(
    picture: Pixels, other: Pixels, params: BackgroundParameters, edge_ratio: float | None = None
) -> Pixels:
    """(height, width) 1 on and just around what stands in `picture` and not in `other`."""
    different, ratio = _differences(picture, other, params), edge_ratio or params.edge_ratio
    edges = functools.cache(lambda: [planes.combined(gradient(each)) for each in (picture, other)])
    found = np.zeros_like(different)
    smallest, largest = params.smallest_standing_pixels, params.largest_object_share * found.size
    lumas = planes.split(picture)[0], planes.split(other)[0]
    # Darker and lighter regions are judged apart: side by side, they are often one in each picture.
    for opposite in (cv2.subtract(*lumas), cv2.subtract(*lumas[::-1])):
        regions = closed(different & (opposite <= params.different_levels), 3)
        for contour in cv2.findContours(regions, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
            if smallest <= cv2.contourArea(contour) <= largest:
                (x, y), (here, there) = contour[:, 0].T, edges()
                if here[y, x].sum() > ratio * there[y, x].sum():
                    cv2.drawContours(found, [contour], 0, 1, cv2.FILLED)
    return dilated(found, params.margin_pixels)


def _is_blurred(picture: Pixels, beside: Pixels, params: BackgroundParameters) -> bool:
    """Whether it has less fine detail nearly everywhere, and not just where objects stand."""
    own, others = (planes.cell_means(gradient(planes.split(each)[0])) for each in (picture, beside))
    return bool(np.mean(others - own > params.blurred_levels) > 1 - params.other_view_share)


def _differences(picture: Pixels, other: Pixels, params: BackgroundParameters) -> Pixels:
    return (planes.difference(picture, other) > params.different_levels).view(np.uint8)


def _mostly_within(regions: Pixels, area: Pixels) -> Pixels:
    """The regions of a mask of which more than half lies in another mask."""
    kept = np.zeros_like(regions)
    for contour in cv2.findContours(regions, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(contour)
        window = np.s_[top : top + height, left : left + width]
        if np.count_nonzero(regions[window] & area[window]) > np.count_nonzero(regions[window]) / 2:
            cv2.drawContours(kept, [contour], 0, 1, cv2.FILLED)
    return kept
