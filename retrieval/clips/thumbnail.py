"""The stroboscopic picture of a match: one object at several moments on one background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from retrieval.clips.overlay import draw_arrowhead, draw_dot, draw_line
from retrieval.clips.pictures import frames_of
from retrieval.clips.reel import Excerpt, Reel
from trackcore.arrays import Floats, Ints, Pixels
from trackcore.errors import FootageError
from trackcore.footage.reader import Footage
from trackcore.track import Trajectory

LONG_SIDE = 480

_MOST_MOMENTS = 6
# What one thumbnail may decode: six frames of 1080p, or 110 of CAVIAR. A key frame counts as one
# frame, and any other as all those since its key frame.
_DECODED_PIXELS = 6 * 1920 * 1080
_MARGIN = 0.06
_SMALLEST_CROP = 0.4
_BACKGROUND_BRIGHTNESS = 0.78
_CHANGED_LEVELS = 12


@dataclass(frozen=True, slots=True)
class _Crop:
    """A part of the picture that has the picture's shape, in picture fractions."""

    left: float
    top: float
    side: float

    @classmethod
    def around(cls, boxes: Floats) -> Self:
        low, high = boxes[:, :2].min(axis=0).clip(0, 1), boxes[:, 2:].max(axis=0).clip(0, 1)
        side = float(np.clip((high - low).max() + 2 * _MARGIN, _SMALLEST_CROP, 1))
        left, top = np.clip((low + high - side) / 2, 0, 1 - side).tolist()
        return cls(left, top, side)

    def of_picture(self, picture: Pixels, size: tuple[int, int]) -> Pixels:
        height, width = picture.shape[:2]
        rows = slice(int(self.top * height), int(np.ceil((self.top + self.side) * height)))
        columns = slice(int(self.left * width), int(np.ceil((self.left + self.side) * width)))
        method = cv2.INTER_AREA if self.side * width > 1.5 * size[0] else cv2.INTER_CUBIC
        return np.asarray(cv2.resize(picture[rows, columns], size, interpolation=method), np.uint8)

    def of_trajectory(self, trajectory: Trajectory) -> Trajectory:
        corner = np.tile([self.left, self.top], 2)
        return replace(trajectory, boxes=(trajectory.boxes - corner) / self.side)


def strobe(reel: Reel, footages: Sequence[Footage]) -> Pixels:
    """The reel's object along its path, cut from frames that are quick to decode."""
    crop, matched = _framed(reel)
    size = _size(reel.camera.aspect)
    decoded_size = footages[0].fitted(round(size[0] * size[1] / crop.side**2))
    moments = {
        time: crop.of_picture(frame.rgb(*decoded_size), size)
        for time, frame in frames_of(_chosen_frames(reel, footages, matched), footages)
    }
    if not moments:
        raise FootageError("no frame could be decoded in the time asked for")
    background = _background(list(moments.values()))
    picture = _with_path(background, matched)
    boxes = matched.at(np.array(list(moments))).boxes
    for moment, box in zip(moments.values(), boxes, strict=True):
        _paste(picture, moment, background if len(moments) > 2 else None, box)
    return picture


def diagram(reel: Reel, camera_picture: Pixels) -> Pixels:
    """For a track without footage: its path on the camera's picture, dotted at equal times."""
    crop, matched = _framed(reel)
    picture = _with_path(crop.of_picture(camera_picture, _size(reel.camera.aspect)), matched)
    times = np.linspace(matched.times[0], matched.times[-1], _MOST_MOMENTS, endpoint=False)
    for point in matched.at(times).path:
        draw_dot(picture, point)
    return picture


def _size(aspect: float) -> tuple[int, int]:
    short_side = max(round(LONG_SIDE * min(aspect, 1 / aspect)), 1)
    return (LONG_SIDE, short_side) if aspect >= 1 else (short_side, LONG_SIDE)


def _framed(reel: Reel) -> tuple[_Crop, Trajectory]:
    """The crop, and the reel's part of the track in fractions of that crop."""
    assert reel.track is not None
    whole = reel.track.trajectory
    matched = whole.at(np.unique(whole.times.clip(reel.start, reel.end)))
    crop = _Crop.around(matched.boxes)
    return crop, crop.of_trajectory(matched)


def _chosen_frames(reel: Reel, footages: Sequence[Footage], matched: Trajectory) -> list[Excerpt]:
    """For each stretch of the path its most central frame, or else its cheapest."""
    times = reel.frame_times
    costs = np.concatenate([_costs(e, f) for e, f in zip(reel.excerpts, footages, strict=True)])
    places = _places_along(matched, times)
    stretches = [np.flatnonzero(places.astype(int) == n) for n in np.unique(places.astype(int))]
    chosen = np.array([rows[np.abs(places[rows] % 1 - 0.5).argmin()] for rows in stretches])
    if costs[chosen].sum() > _DECODED_PIXELS:
        chosen = np.array([rows[costs[rows].argmin()] for rows in stretches])
        chosen = chosen[costs[chosen].argsort(kind="stable")]
        chosen = chosen[: max(np.count_nonzero(costs[chosen].cumsum() <= _DECODED_PIXELS), 1)]
    return [e.only(np.flatnonzero(np.isin(e.times, times[chosen]))) for e in reel.excerpts]


def _costs(excerpt: Excerpt, footage: Footage) -> Ints:
    """The pixels to decode in order to reach each frame."""
    key_frames = footage.packets.frames[footage.packets.key_rows_for(excerpt.frames)]
    return (excerpt.frames - key_frames + 1) * footage.width * footage.height


def _places_along(matched: Trajectory, times: Floats) -> Floats:
    """How far along the path each time is, in stretches long enough to keep figures apart."""
    steps = np.linalg.norm(np.diff(matched.path, axis=0), axis=1) + 1e-9
    travelled = np.concatenate([[0], steps.cumsum()]) + 1e-9
    width = max(float(np.median(matched.boxes[:, 2] - matched.boxes[:, 0])), 1e-3)
    count = np.clip(travelled[-1] // width, 1, _MOST_MOMENTS)
    return np.interp(times, matched.times, travelled / travelled[-1]) * count * 0.999


def _background(moments: list[Pixels]) -> Pixels:
    """The median of the first, middle and last, in which whatever moves has gone."""
    a, b, c = moments[0], moments[len(moments) // 2], moments[-1]
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def _with_path(background: Pixels, matched: Trajectory) -> Pixels:
    picture = np.asarray(cv2.convertScaleAbs(background, alpha=_BACKGROUND_BRIGHTNESS), np.uint8)
    draw_line(picture, matched.path)
    draw_arrowhead(picture, matched.path)
    return picture


def _paste(picture: Pixels, moment: Pixels, background: Pixels | None, box: Floats) -> None:
    """Copy what differs from the background in and around a box, with a soft edge."""
    size = np.tile(picture.shape[1::-1], 2)
    # A bare point gives no extent, so a patch of a likely size stands in.
    reach = np.maximum((box[2:] - box[:2]) * 0.15, 0.015 if box[2] > box[0] else 0.1)
    left, top, right, bottom = (np.r_[box[:2] - reach, box[2:] + reach].clip(0, 1) * size).astype(
        int
    )
    if right - left < 5 or bottom - top < 5:
        return
    patch = np.s_[top:bottom, left:right]
    mask = np.zeros((bottom - top, right - left), np.float32)
    mask[2:-2, 2:-2] = 1
    if background is not None:
        change = cv2.blur(cv2.absdiff(moment[patch], background[patch]), (3, 3)).max(axis=2)
        mask *= change > _CHANGED_LEVELS
    weight = cv2.GaussianBlur(mask, (5, 5), 0)[..., None]
    picture[patch] = weight * moment[patch] + (1 - weight) * picture[patch]
