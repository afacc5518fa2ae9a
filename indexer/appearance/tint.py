"""Telling footage in colour from grey and infrared footage, in which any colour would be wrong."""

import numpy as np

from indexer import planes
from trackcore.arrays import Flags, Floats, Pixels

_STRIDE = 5
_LEAST_SHARE_IN_BAND = 0.02
_COLOURED_LEVELS = 6
_LEAST_SHARE_OF_PICTURE = 0.02
_LEAST_SHARE_OF_OBJECT = 0.15


def are_in_colour(picture: Pixels, cutouts: Pixels) -> Flags:
    """(n,) whether a picture, in the form of `indexer.planes`, shows these objects in colour.

    Grey and infrared footage may be tinted, but its chroma then follows from its luma alone.
    """
    luma, u, v = planes.split(picture)
    sparse = slice(None, None, _STRIDE)
    whole = np.dstack([plane[sparse, sparse] for plane in (luma[::2, ::2], u, v)])
    tint = _tint(whole.reshape(-1, 3))
    if _are_off(tint, whole).mean() > _LEAST_SHARE_OF_PICTURE:
        return np.ones(len(cutouts), bool)
    return _are_off(tint, cutouts[:, ::2, ::2]).mean(axis=(1, 2)) > _LEAST_SHARE_OF_OBJECT


def _tint(pixels: Pixels) -> Floats:
    """(256, 2) the usual U and V at each level of luma, from (n, 3) Y, U and V."""
    bands = pixels[:, 0] >> 4
    counts = np.bincount(bands, minlength=16)
    # A band that few pixels lie in would explain away the one coloured thing that does.
    common = np.flatnonzero(counts >= _LEAST_SHARE_IN_BAND * len(pixels))
    luma, u, v = (np.bincount(bands, plane, 16)[common] / counts[common] for plane in pixels.T)
    return np.column_stack([np.interp(np.arange(256), luma, plane) for plane in (u, v)])


def _are_off(tint: Floats, pixels: Pixels) -> Flags:
    away = pixels[..., 1:3] - tint.take(pixels[..., 0], axis=0)
    return away[..., 0] ** 2 + away[..., 1] ** 2 > _COLOURED_LEVELS**2
