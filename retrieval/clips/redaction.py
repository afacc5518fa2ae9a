"""Hiding bystanders and fixed areas in the frames of an exhibit.

Nothing here depends on having detected the bystanders. Outside its subject's box, a frame is
replaced by one coarse picture of the empty scene, so there is nothing left to sharpen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import cv2
import numpy as np
from pydantic import Field

from retrieval.model.inputs import Area, Input
from trackcore.arrays import Floats, Pixels
from trackcore.boxes import shared_areas
from trackcore.camera import Camera
from trackcore.footage.warping import Size, size_of, warped
from trackcore.poses import Poses
from trackcore.track import Trajectory

MOST_AREAS = 50
COVER_COLOUR = (96, 96, 96)

_BACKDROP_CELLS = 40
"""Along the backdrop's longer side. A face an eighth as wide as the picture is 5 cells wide."""
_LONGEST_UNSEEN_SECONDS = 0.5
"""Where the subject was not seen for longer, its box is a guess, and may hold anyone."""
_OWN_WIDTH_SHARE = 0.5
"""This share of the subject's box, around its middle, shows even if someone is behind it."""
_AREA_MASK_SIZE = 2048, 2048
_SLACK_SECONDS = 0.001
"""A track's times may differ from its frames' by so much, as imported ones are rounded."""

HiddenAreas = Annotated[
    tuple[Area, ...],
    Field(max_length=MOST_AREAS, description="Areas to cover in grey, beside the camera's own."),
]


class Redaction(Input):
    """What to hide."""

    hide_others: bool = Field(
        default=False, description="Show only the object, on a blurred empty scene."
    )
    hide_areas: HiddenAreas = ()

    @property
    def hides_anything(self) -> bool:
        return self.hide_others or bool(self.hide_areas)

    def for_camera(self, camera: Camera) -> Self:
        """With the areas that are saved with the camera."""
        areas = tuple(dict.fromkeys((*camera.hidden_areas, *self.hide_areas)))
        return self.model_copy(update={"hide_areas": areas})


NO_REDACTION = Redaction()


def coarse(picture: Pixels, size: Size) -> Pixels:
    """The picture at `size`, with too little detail left to recognise anyone who stood in it."""
    cells = np.ceil(np.multiply(size, _BACKDROP_CELLS / max(size))).astype(int).tolist()
    small = cv2.resize(picture, cells, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(small, size, interpolation=cv2.INTER_CUBIC), np.uint8)


@dataclass(frozen=True, slots=True, eq=False)
class Subject:
    """The one object that stays visible. All trajectories are on the clip's clock.

    Attributes:
        others: the other tracked objects, which are hidden even inside the subject's box.
        scene: the camera's picture of the empty scene, at any size.
    """

    trajectory: Trajectory
    others: Sequence[Trajectory]
    scene: Pixels


class Redactor:
    """Redacts the frames of one clip. Without a `subject`, it only covers the areas."""

    def __init__(self, areas: Sequence[Area], subject: Subject | None) -> None:
        self._subject = subject
        self._covered = _mask_of(areas) if areas else None
        self._backdrops: dict[Size, Pixels] = {}
        if subject:
            times = subject.trajectory.times
            usual_step = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
            self._longest_gap = max(_LONGEST_UNSEEN_SECONDS, 2.5 * usual_step)
            self._seen_times = times[subject.trajectory.seen]

    def frame(self, picture: Pixels, time: float, poses: Poses) -> Pixels:
        """A redacted copy of the frame that is shown at `time`."""
        size = size_of(picture)
        to_frame = np.linalg.inv(poses.at(np.array([time]))[0])
        if self._subject is None:
            return self._cover(picture.copy(), to_frame)
        backdrop = self._backdrop(self._subject, size)
        backdrop = warped(backdrop, to_frame, size) if len(poses) else backdrop.copy()
        visible = self._visible(self._subject, time, poses, size)
        return self._cover(cv2.copyTo(picture, visible, backdrop), to_frame)

    def camera_picture(self, picture: Pixels) -> Pixels:
        """A redacted copy of the camera's picture, in which someone may be standing."""
        shown = self._blurred(picture, size_of(picture)) if self._subject else picture.copy()
        return self._cover(shown, np.eye(3))

    def _blurred(self, scene: Pixels, size: Size) -> Pixels:
        """The areas are covered first, or blurring would carry their colours past the cover."""
        return coarse(self._cover(scene.copy(), np.eye(3)), size)

    def _backdrop(self, subject: Subject, size: Size) -> Pixels:
        if size not in self._backdrops:
            self._backdrops[size] = self._blurred(subject.scene, size)
        return self._backdrops[size]

    def _visible(self, subject: Subject, time: float, poses: Poses, size: Size) -> Pixels:
        """A mask of the subject's box, less what other tracked objects take of it."""
        mask = np.zeros(size[::-1], np.uint8)
        if not self._is_seen(time):
            return mask
        present = (
            each
            for each in subject.others
            if each.times[0] - _SLACK_SECONDS <= time <= each.times[-1] + _SLACK_SECONDS
        )
        own, *others = (
            poses.in_frame(each.at(np.array([time]))).boxes[0]
            for each in (subject.trajectory, *present)
        )
        others = [box for box in others if shared_areas(box, own) > 0]
        margin = (own[2] - own[0]) * (1 - _OWN_WIDTH_SHARE) / 2
        _fill(mask, own, 1)
        for box in others:
            _fill(mask, box, 0)
        _fill(mask, own + np.array([margin, 0, -margin, 0]), 1)
        for box in others:
            if box[3] > own[3]:  # Its feet are lower, so it is in front.
                _fill(mask, box, 0)
        return mask

    def _is_seen(self, time: float) -> bool:
        times = self._seen_times
        before = np.searchsorted(times, time + _SLACK_SECONDS) - 1
        after = np.searchsorted(times, time - _SLACK_SECONDS)
        is_within = before >= 0 and after < len(times)
        return bool(is_within and times[after] - times[before] <= self._longest_gap)

    def _cover(self, picture: Pixels, to_frame: Floats) -> Pixels:
        if self._covered is not None:
            # Warping repeats the mask's border, so an area at the picture's edge also covers
            # what a shaking camera sees beyond that edge.
            covered = warped(self._covered, to_frame, size_of(picture))
            picture[cv2.dilate(covered, np.ones((3, 3), np.uint8)) > 0] = COVER_COLOUR
        return picture


def _mask_of(areas: Sequence[Area]) -> Pixels:
    mask = np.zeros(_AREA_MASK_SIZE, np.uint8)
    for area in areas:  # One at a time, since OpenCV leaves out where polygons overlap.
        cv2.fillPoly(mask, [np.rint(np.multiply(area, _AREA_MASK_SIZE)).astype(np.int32)], 255)
    return mask


def _fill(mask: Pixels, box: Floats, value: int) -> None:
    left, top, right, bottom = np.rint(box.clip(0, 1) * np.tile(size_of(mask), 2)).astype(int)
    mask[top:bottom, left:right] = value
