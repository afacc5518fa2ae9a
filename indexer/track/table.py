"""All the detections of a stretch of video, as one table that tracking works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.boxes import centres, extents
from indexer.detect.protocol import Detections
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel
from trackcore.maths.paths import diagonal_scale

_LEAST_SIDE = 1e-3


@dataclass(frozen=True, slots=True, eq=False)
class DetectionTable:
    """One row for each detection, in order of time. Lengths are in picture diagonals.

    Attributes:
        frame_times: (f,) seconds.
        frame_starts: (f + 1,) the first row of each frame, and the number of rows.
        frames, times: (n,) each row's position in `frame_times`, and its time.
        boxes: (n, 4).
        centres, sides: (n, 2) the same boxes, as centre and as width and height.
        looks: (n, d), where d may be 0.
        crowding: (n,) the share of the box that others of its frame overlap.
        picture: (2,) the picture's width and height.
    """

    frame_times: Floats
    frame_starts: Ints
    frames: Ints
    times: Floats
    boxes: Floats
    centres: Floats
    sides: Floats
    looks: Floats
    crowding: Floats
    picture: Floats

    @classmethod
    def of(cls, found: Sequence[Detections], aspect: float) -> Self:
        picture = diagonal_scale(aspect)
        counts = [len(each.boxes) for each in found]
        frame_times = np.array([each.time for each in found])
        starts = np.cumsum([0, *counts])
        frames = np.repeat(np.arange(len(found)), counts)
        boxes = np.concatenate([each.boxes for each in found]) * np.tile(picture, 2)
        looks = [each.looks for each in found if each.looks is not None and len(each.looks)]
        has_looks = looks and sum(map(len, looks)) == len(boxes)
        return cls(
            frame_times,
            starts,
            frames,
            frame_times[frames],
            boxes,
            centres(boxes),
            extents(boxes).clip(_LEAST_SIDE),
            np.concatenate(looks, dtype=np.float64) if has_looks else np.empty((len(boxes), 0)),
            _crowding(boxes, starts),
            picture,
        )

    @property
    def sizes(self) -> Floats:
        """(n,) the side of a square of each box's area: the unit in which motion is judged."""
        return np.sqrt(self.sides[:, 0] * self.sides[:, 1])


@kernel
def covered_share(box: Floats, others: Floats) -> float:
    """The overlaps of `others` with a box, added up, as a share of the box."""
    total = 0.0
    for other in others:
        width = min(box[2], other[2]) - max(box[0], other[0])
        height = min(box[3], other[3]) - max(box[1], other[1])
        total += max(width, 0) * max(height, 0)
    return total / max((box[2] - box[0]) * (box[3] - box[1]), 1e-12)


@kernel
def _crowding(boxes: Floats, starts: Ints) -> Floats:
    shares = np.empty(len(boxes))
    for frame in range(len(starts) - 1):
        for row in range(starts[frame], starts[frame + 1]):
            shares[row] = covered_share(boxes[row], boxes[starts[frame] : starts[frame + 1]]) - 1
    return shares.clip(0, 1)
