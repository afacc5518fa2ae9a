"""Ruling tracks out without aligning them."""

import numpy as np

from retrieval.index.grid import Bits, Grid
from retrieval.index.paths import STEP
from retrieval.matching import ssdm
from trackcore.arrays import Floats

_SAMPLES_PER_PROBE = 4
_MOST_PROBES = 12
_REACHES = np.geomspace(STEP, 2, 64)


def passing_near(sketch: Floats, grid: Grid, deviation: float) -> Bits:
    """The tracks that come near enough to each of a few samples to deviate no more than this."""
    count = min(len(sketch) // _SAMPLES_PER_PROBE + 2, _MOST_PROBES)
    probes = sketch[np.linspace(0, len(sketch) - 1, count).round().astype(int), :2]
    # A track that stays some reach from a probe stays a gap from each other sample.
    between = np.linalg.norm(probes[:, None] - sketch[:, :2], axis=2)
    gaps = _REACHES[:, None, None] - between
    density = 1 + ssdm.DENSITY_WEIGHT * (gaps > ssdm.FAR + 1.5 * STEP)
    least = ((density * np.maximum(gaps - STEP / 2, 0)) ** 2).mean(axis=2)
    reaches = np.append(_REACHES, np.inf)[(least <= deviation**2).sum(axis=0)]
    each = [grid.near(probe[None], reach) for probe, reach in zip(probes, reaches, strict=True)]
    return np.bitwise_and.reduce(each)
