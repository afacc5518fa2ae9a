"""The numbers that classifiers read. They come from an object's own pixels and nothing else."""

import cv2
import numpy as np

from indexer.appearance import similarity, surfaces
from indexer.appearance.cutouts import SIDE
from trackcore.arrays import Flags, Floats

WEIGHTS = np.array([1.0] * 14 + [0.5] * 48)
_OUTSIDE_LIGHTNESS = -50


def features_of(lab: Floats, own: Flags, extents: Floats) -> Floats:
    """(n, d) for cutouts in CIELAB, whose boxes have these (n, 2) sides in picture diagonals."""
    shapes = [_shape(mask, sides / SIDE) for mask, sides in zip(own, extents, strict=True)]
    colours = np.einsum("nyxc,nyx->nc", lab, own) / own.sum(axis=(1, 2))[:, None]
    surface = surfaces.texture(lab[..., 0], own), surfaces.statistics(lab[..., 0], own)
    alone = np.where(own, lab[..., 0], _OUTSIDE_LIGHTNESS).astype(np.float32)
    halved = cv2.resize(alone.reshape(-1, SIDE), None, fx=0.5, fy=0.5)
    similarities = similarity.self_similarities(halved.reshape(len(lab), similarity.SIDE, -1))
    return np.column_stack([shapes, colours, *surface, similarities])


def pack(features: Floats) -> bytes:
    return features.astype("<f2").tobytes()


def unpack(packed: bytes) -> Floats:
    """(n, d) from the packed features of n tracks, end to end."""
    return np.frombuffer(packed, "<f2").reshape(-1, len(WEIGHTS)).astype(np.float64)


def _shape(own: Flags, pixel: Floats) -> list[float]:
    outlines = cv2.findContours(own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    outline = (max(outlines, key=cv2.contourArea) * pixel).astype(np.float32)
    area = np.count_nonzero(own) * pixel[0] * pixel[1]
    perimeter = cv2.arcLength(outline, True) + 2 * (pixel[0] + pixel[1])
    return [np.log(area), np.log(perimeter), min(4 * np.pi * area / perimeter**2, 1)]
