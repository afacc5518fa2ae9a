"""Estimating the ground under a slow crowd, which covers it in most frames."""

import cv2
import numpy as np

from indexer.background.blobs import contours_of, filled
from indexer.background.parameters import BackgroundParameters
from indexer.frames import planes
from indexer.frames.morphology import closed, dilated, opened
from trackcore.arrays import Pixels


def ground_under_crowds(
    samples: list[Pixels], median: Pixels, params: BackgroundParameters
) -> tuple[Pixels, Pixels]:
    """Where the view is crowded, take each pixel from the sample most like the ground around.

    Args:
        median: the samples' median, or the like. All are `frames.planes`, in one light.

    Returns:
        The estimate, and (height, width) 1 where enough of the samples agree with it.
    """
    agreeing = _agreeing(samples, median, params.different_levels)
    crowded = (agreeing < (1 - params.crowded_share) * len(samples)).view(np.uint8)
    crowded = opened(closed(crowded, params.crowd_gap_pixels), params.margin_pixels)
    if not crowded.any():
        return median, crowded
    # The middle of a crowd may be covered all the while, and is then no ground to go by.
    crowded = dilated(filled(contours_of(crowded, params), crowded, params), params.margin_pixels)
    guess = _inpainted(median, crowded, params.inpainting_shrink)
    ground, least = median, crowded * 255
    for sample in samples:
        residuals = cv2.blur(planes.difference(sample, guess), (3, 3))
        ground = planes.patched(ground, sample, (residuals < least).view(np.uint8))
        least = cv2.min(least, residuals)
    cleared = (planes.difference(ground, median) > params.different_levels).view(np.uint8)
    bulky = dilated(opened(cleared, params.thinnest_crowd_pixels), params.limb_reach_pixels)
    if not bulky.any():
        return ground, bulky
    # Ground looks the same whenever it shows; a passer-by who happens to match it comes once.
    support, usual = (_agreeing(samples, p, params.same_ground_levels) for p in (ground, median))
    return ground, bulky & (support > params.ground_support * usual)


def _agreeing(samples: list[Pixels], picture: Pixels, levels: int) -> Pixels:
    """(height, width) how many of the samples lie within so many levels of the picture."""
    agree = [planes.difference(sample, picture) <= levels for sample in samples]
    return np.sum(agree, axis=0, dtype=np.uint8)


def _inpainted(picture: Pixels, where: Pixels, shrink: int) -> Pixels:
    """A blurred picture in which some places are filled in from their surroundings."""
    height, width = where.shape
    size = tuple(max(side // (2 * shrink), 1) * 2 for side in (width, height))
    small = planes.split(planes.resized(picture, *size))
    holes = (
        cv2.resize(where * 255, each.shape[::-1], interpolation=cv2.INTER_AREA) for each in small
    )
    painted = (
        cv2.inpaint(plane, hole, 2, cv2.INPAINT_TELEA)
        for plane, hole in zip(small, holes, strict=True)
    )
    return planes.resized(planes.stack(*painted), width, height)
