"""Naming an object's main colours."""

import math

import cv2
import numpy as np

from indexer.appearance.cutouts import SIDE
from trackcore.appearance import COLOURS, MOST_COLOURS
from trackcore.arrays import Flags, Floats
from trackcore.maths.kernel import kernel

_BLACK, _GREY, _WHITE, _RED, _ORANGE, _YELLOW, _GREEN, _BLUE, _PURPLE, _PINK, _BROWN = range(11)
# Nearly everything has shade, tyres or windows, so black and grey must cover more of it to count.
_LEAST_SHARES = np.array([0.33, 0.36, 0.2, 0.1, 0.12, 0.1, 0.14, 0.17, 0.14, 0.14, 0.2])
# Pixels towards the sides of a box are likelier a neighbour's, and at its foot a shadow's.
_STEPS = (np.arange(SIDE) + 0.5) / SIDE
_WEIGHTS = np.outer(np.interp(_STEPS, [0, 0.2, 0.5, 1], [0.2, 1, 1, 0.1]), np.sin(np.pi * _STEPS))
_STRONGEST_CAST = 18.0


def colour_shares(lab: Floats, own: Flags) -> Floats:
    """(n, colours) the share of each cutout's own pixels that has each name."""
    depths = cv2.blur(own.reshape(-1, SIDE).astype(np.float32), (5, 3)).reshape(own.shape)
    shares = np.zeros((len(lab), len(COLOURS)))
    _tally(lab, own * depths * depths * _WEIGHTS, shares)
    return shares / shares.sum(axis=1, keepdims=True)


def main_colours(shares: Floats) -> tuple[str, ...]:
    """At least one name for an object's (colours,) shares, the most striking first."""
    claims = shares / _LEAST_SHARES
    order = np.argsort(-claims, kind="stable")[:MOST_COLOURS]
    return tuple(COLOURS[n] for n in order if claims[n] >= min(claims.max(), 1))


@kernel
def _tally(lab: Floats, weights: Floats, shares: Floats) -> None:
    """The light's colour tinges an object and its ground alike, and the ground's bleeds into it.

    So chroma does not count as far as it only leans the way that the ground's does.
    """
    for n in range(len(lab)):
        ground_a, ground_b, count = 0.0, 0.0, float(SIDE)
        for y in range(SIDE):
            for x in range(SIDE):
                if not weights[n, y, x]:
                    ground_a, ground_b = ground_a + lab[n, y, x, 1], ground_b + lab[n, y, x, 2]
                    count += 1
        length = math.hypot(ground_a, ground_b) + 1e-9
        cast = min(length / count, _STRONGEST_CAST)
        ground_a, ground_b = ground_a / length, ground_b / length
        for y in range(SIDE):
            for x in range(SIDE):
                if weights[n, y, x]:
                    a, b = lab[n, y, x, 1], lab[n, y, x, 2]
                    lean = min(max(a * ground_a + b * ground_b, 0.0), cast)
                    name = name_of(lab[n, y, x, 0], a - lean * ground_a, b - lean * ground_b)
                    shares[n, name] += weights[n, y, x]


@kernel
def name_of(lightness: float, a: float, b: float) -> int:
    """The place in `COLOURS` of a CIELAB colour. Cameras wash colours out, so little will do."""
    chroma = math.sqrt(a * a + b * b)
    # Glass and paint mirror the sky, so it takes more to be blue.
    if chroma < 7.5 + (0.15 if b < 0 else 0.1) * lightness or lightness < 6:
        return _BLACK if lightness < 28 else _GREY if lightness < 66 else _WHITE
    hue = math.degrees(math.atan2(b, a)) % 360
    if hue < min(15 + chroma, 48) or hue >= 345:
        return _RED if lightness < 58 else _PINK
    if hue < 82:
        return _ORANGE if chroma > 35 and lightness > 50 else _BROWN
    if hue < 112:
        return _YELLOW if lightness > 30 and chroma > 20 else _BROWN if hue < 100 else _GREEN
    if hue < 195:
        return _GREEN
    if hue < 310:
        return _BLUE
    return _PURPLE if lightness < 55 or hue < 325 else _PINK
