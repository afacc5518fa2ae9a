"""Naming an object's main colours, and telling footage that has none."""

import numpy as np

from indexer import planes
from indexer.appearance.cutouts import SIDE
from trackcore.appearance import COLOURS, MOST_COLOURS
from trackcore.arrays import Flags, Floats, Pixels
from trackcore.maths.kernel import kernel

_BLACK, _GREY, _WHITE, _RED, _ORANGE, _YELLOW, _GREEN, _BLUE, _PURPLE, _PINK, _BROWN = range(11)
# Nearly everything has dark parts and grey edges, so those must cover more of it to count.
_LEAST_SHARES = np.array([0.25, 0.35, 0.2, *[0.14] * 8])
# Pixels towards the sides of a box are likelier a neighbour's, and at its foot a shadow's.
_STEPS = (np.arange(SIDE) + 0.5) / SIDE
_WEIGHTS = np.outer(np.minimum(1, 4 * np.minimum(_STEPS, 1 - _STEPS)), np.sin(np.pi * _STEPS))

_TINT_STRIDE = 5
_TINT_PRIOR = 0.02
_COLOURED_LEVELS = 6
_LEAST_COLOURED_SHARE = 0.02
_LEAST_COLOURED_SHARE_OF_OBJECT = 0.15


def colour_shares(lab: Floats, own: Flags) -> Floats:
    """(n, colours) the share of each cutout's own pixels that has each name."""
    shares = np.zeros((len(lab), len(COLOURS)))
    _tally(lab, own * _WEIGHTS, shares)
    return shares / shares.sum(axis=1, keepdims=True)


def main_colours(shares: Floats) -> tuple[str, ...]:
    """At least one name for an object's (colours,) shares, the largest first."""
    order = np.argsort(-shares, kind="stable")
    main = order[(shares >= _LEAST_SHARES)[order]][:MOST_COLOURS].tolist() or order[:1].tolist()
    return tuple(COLOURS[number] for number in main)


def are_in_colour(picture: Pixels, cutouts: Pixels) -> Flags:
    """(n,) whether a picture, in the form of `indexer.planes`, shows these objects in colour.

    Grey and infrared footage may be tinted, but its chroma then follows from its luma alone.
    """
    luma, u, v = planes.split(picture)
    step = _TINT_STRIDE
    whole = np.dstack([luma[:: 2 * step, :: 2 * step], u[::step, ::step], v[::step, ::step]])
    tint = _tint(whole.reshape(-1, 3))
    if _are_off(tint, whole).mean() > _LEAST_COLOURED_SHARE:
        return np.ones(len(cutouts), bool)
    return _are_off(tint, cutouts[:, ::2, ::2]).mean(axis=(1, 2)) > _LEAST_COLOURED_SHARE_OF_OBJECT


def _tint(pixels: Pixels) -> Floats:
    """(16, 2) the usual U and V in each band of luma, from (n, 3) Y, U and V."""
    bands = pixels[:, 0] >> 4
    sums = np.column_stack([np.bincount(bands, pixels[:, plane], 16) for plane in (1, 2)])
    # A band that few pixels lie in would explain away the one coloured thing that does.
    counts = np.bincount(bands, minlength=16)[:, None] + _TINT_PRIOR * len(pixels)
    return (sums + _TINT_PRIOR * sums.sum(axis=0)) / counts


def _are_off(tint: Floats, pixels: Pixels) -> Flags:
    away = pixels[..., 1:3] - tint[pixels[..., 0] >> 4]
    return away[..., 0] ** 2 + away[..., 1] ** 2 > _COLOURED_LEVELS**2


@kernel
def _tally(lab: Floats, weights: Floats, shares: Floats) -> None:
    for n in range(len(lab)):
        for y in range(SIDE):
            for x in range(SIDE):
                if weights[n, y, x]:
                    name = name_of(lab[n, y, x, 0], lab[n, y, x, 1], lab[n, y, x, 2])
                    shares[n, name] += weights[n, y, x]


@kernel
def name_of(lightness: float, a: float, b: float) -> int:
    """The place in `COLOURS` of a CIELAB colour. Cameras wash colours out, so little will do."""
    chroma = np.sqrt(a * a + b * b)
    if chroma < 11 + 0.05 * lightness or lightness < 8:
        return _BLACK if lightness < 30 else _GREY if lightness < 72 else _WHITE
    hue = np.degrees(np.arctan2(b, a)) % 360
    if hue < 48 or hue >= 345:
        if hue < 48 and hue > 30 and chroma < 25:
            return _BROWN if lightness < 62 else _PINK
        return _RED if lightness < 58 else _PINK
    if hue < 80:
        return _ORANGE if chroma > 45 and lightness > 50 else _BROWN
    if hue < 110:
        return _YELLOW if lightness > 60 and chroma > 28 else _BROWN if hue < 95 else _GREEN
    if hue < 195:
        return _GREEN
    if hue < 308:
        return _BLUE
    return _PURPLE if lightness < 58 or hue < 325 else _PINK
