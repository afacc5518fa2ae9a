"""How large an upright person looks at each place in the picture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.boxes import extents
from indexer.detect.blobs import Blobs

_SLIMNESS = 0.2, 0.6
_TOLERANCE = 0.12
_LEAST_EXAMPLES = 12
_LEAST_SHARE = 0.2
_LEAST_HEIGHT_PIXELS = 12
_TRIALS = 200


class Stature(NamedTuple):
    """On flat ground, height in pixels is `base + slope × row of the feet`."""

    base: float
    slope: float
    slimness: float
    """Width over height."""


def learn_stature(sightings: Sequence[Blobs], width: int, height: int) -> Stature | None:
    """The line that most lone, upright blobs agree on, or None if there is none.

    There is none on a road, or in a view from above, where people lie at any angle.
    """
    boxes = np.concatenate([blobs.boxes for blobs in sightings])
    areas = np.concatenate([blobs.areas for blobs in sightings])
    inside = (boxes[:, :2] > 0).all(axis=1) & (boxes[:, 2:] < (width, height)).all(axis=1)
    whole = inside & (extents(boxes).max(axis=1) >= _LEAST_HEIGHT_PIXELS)
    (widths, heights), feet, areas = extents(boxes[whole]).T, boxes[whole, 3], areas[whole]
    slimness = widths / heights
    upright = (
        (slimness > _SLIMNESS[0]) & (slimness < _SLIMNESS[1]) & (areas > 0.4 * widths * heights)
    )
    if upright.sum() < _LEAST_EXAMPLES:
        return None
    weights = np.sqrt(areas) / np.sqrt(areas).sum()
    feet, heights, slimness, weights = (a[upright] for a in (feet, heights, slimness, weights))

    a, b = np.random.default_rng(0).choice(len(feet), (2, _TRIALS), p=weights / weights.sum())
    slopes = ((heights[a] - heights[b]) / (feet[a] - feet[b] + 0.5)).clip(0, 1.5)
    expected = heights[a, None] + slopes[:, None] * (feet - feet[a, None])
    votes = (1 - ((expected / heights - 1) / _TOLERANCE) ** 2).clip(0)
    agrees = votes[np.argmax(votes @ weights)] > 0
    for _ in range(3):
        rows = feet - feet[agrees].mean()
        slope = max(rows[agrees] @ heights[agrees] / (rows[agrees] @ rows[agrees] + 100), 0)
        base = heights[agrees].mean() - slope * feet[agrees].mean()
        agrees = np.abs(base + slope * feet - heights) < _TOLERANCE * heights
    if agrees.sum() < _LEAST_EXAMPLES or weights[agrees].sum() < _LEAST_SHARE:
        return None
    return Stature(float(base), float(slope), float(np.median(slimness[agrees])))
