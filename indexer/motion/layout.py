"""Choosing the picture on which a video's frames are laid: one frame's view, or a panorama."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from indexer.motion.chart import chart
from indexer.motion.glance import Glance
from indexer.motion.outlines import corners, displacement, magnification
from trackcore.arrays import Floats
from trackcore.footage.warping import Size, in_fractions, size_of, to_pixels

SHAKE_DIAGONALS = 0.006
"""A smaller movement is steadied too, but is not worth a look at every frame."""

PAN_DIAGONALS = 0.08
_SHAKING_SHARE = 0.25
_LEAST_FITTING_SHARE = 1 / 3
_MOST_PLANES = 25
_FARTHEST_FRAMES = 4.0
_MAGNIFICATIONS = 1 / 40, 8.0
_MOST_PANORAMA_FRAMES = 4.0


class Motion(StrEnum):
    """What a camera does in one video."""

    STILL = "still"
    """At least most of the time."""
    SHAKING = "shaking"
    PANNING = "panning"
    """It turns or zooms within one scene."""
    ROAMING = "roaming"
    """It travels, or cuts from shot to shot, so no one picture holds its frames."""


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """How some samples of a video lie on one picture.

    Attributes:
        size: the picture's, at about the scale of the samples.
        poses: for each sample that belongs on it, the transform between their fractions.
    """

    motion: Motion
    size: Size
    poses: dict[int, Floats]


def lay_out(glances: Sequence[Glance]) -> Layout:
    size, poses = size_of(glances[0].luma), chart(glances)
    home, planes = _home(poses, size), _planes(poses)
    own = _seen_from(home, poses)
    if max(displacement(p, np.eye(3), size) for p in own.values()) > _diagonals(
        PAN_DIAGONALS, size
    ):
        layout = _panorama([_fitting(_seen_from(plane, poses), size) for plane in planes], size)
    else:
        layout = _one_view(glances, own, home)
    fits = len(layout.poses) >= _LEAST_FITTING_SHARE * len(glances)
    return (
        layout
        if fits
        else Layout(Motion.ROAMING, size, dict.fromkeys(range(len(glances)), np.eye(3)))
    )


def _planes(poses: dict[int, Floats]) -> list[int]:
    return sorted(poses)[:: len(poses) // _MOST_PLANES + 1]


def _home(poses: dict[int, Floats], size: Size) -> int:
    """The sample that lies nearest to where the camera usually points."""
    outlines = np.array([corners(pose, size) for pose in poses.values()])
    return list(poses)[np.abs(outlines - np.median(outlines, axis=0)).sum(axis=(1, 2)).argmin()]


def _seen_from(index: int, poses: dict[int, Floats]) -> dict[int, Floats]:
    back = np.linalg.inv(poses[index])
    return {other: back @ poses[other] for other in sorted(poses)}


def _one_view(glances: Sequence[Glance], poses: dict[int, Floats], home: int) -> Layout:
    """A sample that was not found, such as one by night, is taken to show the view too."""
    size, found = size_of(glances[home].luma), list(poses.values())
    steps = [displacement(a, b, size) for a, b in itertools.pairwise(found)]
    shakes = sum(step > _diagonals(SHAKE_DIAGONALS, size) for step in steps)
    return Layout(
        Motion.SHAKING if shakes > _SHAKING_SHARE * len(steps) else Motion.STILL,
        size,
        {
            index: in_fractions(poses.get(index, np.eye(3)), size, size)
            for index, glance in enumerate(glances)
            if index in poses or not glance.shows_other_than(glances[home])
        },
    )


def _fitting(poses: dict[int, Floats], size: Size) -> dict[int, Floats]:
    """Those that a plane shows well: towards a quarter turn from it, frames grow without end."""
    return {
        index: pose
        for index, pose in poses.items()
        if np.abs(corners(pose, size) / size - 0.5).max() < _FARTHEST_FRAMES
        and _MAGNIFICATIONS[0] < magnification(pose, size) < _MAGNIFICATIONS[1]
    }


def _panorama(choices: list[dict[int, Floats]], size: Size) -> Layout:
    """On the plane that holds the most samples, and stretches them least."""

    def merit(poses: dict[int, Floats]) -> tuple[int, float]:
        return len(poses), -float(np.prod(np.ptp(_outline(poses, size), axis=0))) / _usual(
            poses, size
        )

    poses = max(choices, key=merit)
    outline = _outline(poses, size)
    (left, top), (width, height) = outline.min(axis=0), np.ptp(outline, axis=0)
    scale = (
        min(1 / _usual(poses, size), _MOST_PANORAMA_FRAMES * np.prod(size) / (width * height))
        ** 0.5
    )
    canvas = 2 * max(round(width * scale / 2), 1), 2 * max(round(height * scale / 2), 1)
    framing = np.array([[1 / width, 0, -left / width], [0, 1 / height, -top / height], [0, 0, 1]])
    return Layout(
        Motion.PANNING, canvas, {i: framing @ p @ to_pixels(size) for i, p in poses.items()}
    )


def _outline(poses: dict[int, Floats], size: Size) -> Floats:
    return np.concatenate([corners(pose, size) for pose in poses.values()])


def _usual(poses: dict[int, Floats], size: Size) -> float:
    """The median magnification."""
    return float(np.median([magnification(pose, size) for pose in poses.values()]))


def _diagonals(count: float, size: Size) -> float:
    return count * float(np.hypot(*size))
