"""What a detector is given, and what it gives."""

import itertools
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np

from indexer.background.blobs import Blobs
from indexer.camera_motion.camera_path import Motion
from indexer.camera_motion.canvas import Canvas
from indexer.detect.parameters import DetectionParameters
from trackcore.arrays import Flags, Floats, Pixels
from trackcore.camera import Area
from trackcore.errors import InvalidInputError
from trackcore.footage.frame import Frame

SURE_SCORE = 0.5
"""A box with a lower score may continue a track, but never starts one."""

_FARTHEST_FRACTIONS = 3.0
"""A box may reach beyond the picture, but one this far from its middle is in pixels."""


@dataclass(frozen=True, slots=True, eq=False)
class Survey:
    """What a video shows, at the size at which it is analysed. A panning one shows a panorama.

    Attributes:
        background: the view, as empty as it could be had, in the form of `frames.planes`.
        motion_mask: (height, width) 1 where anything was seen to move.
        blobs: the lone foreground blobs of the surveyed frames.
        canvas: how the camera moves.
    """

    background: Pixels
    motion_mask: Pixels
    blobs: Blobs
    canvas: Canvas

    @property
    def size(self) -> tuple[int, int]:
        """The width and height."""
        return self.motion_mask.shape[1], self.motion_mask.shape[0]

    @property
    def roams(self) -> bool:
        """Whether the camera travels or cuts, so that its frames come as they were recorded."""
        return self.canvas.motion == Motion.ROAMING


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    """What is known of the view before its frames are analysed.

    Attributes:
        survey: what this video shows. Its `size` suits the analysis of frames.
        neighbours: the same for the camera's other videos, which may differ in size, light or view.
        ignored_areas: where nothing is wanted. Boxes centred there are dropped after detection,
            so a detector need not look at these.
        parameters: the thresholds of the built-in detectors.
        clocks: the seconds of burnt-in clocks, if they are known. A tick is no change of the view.
        pauses: the numbers of the frames that the next ones repeat. Each has to be analysed,
            however little it has changed, since those may be a little further on.
    """

    survey: Survey
    neighbours: Sequence[Survey] = ()
    ignored_areas: Sequence[Area] = ()
    parameters: DetectionParameters = field(default_factory=DetectionParameters)
    clocks: Sequence[Area] = ()
    pauses: Container[int] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Detections:
    """The objects in one frame.

    Attributes:
        time: the frame's time, in seconds.
        boxes: (n, 4) left, top, right and bottom in picture fractions.
        looks: (n, d) appearance descriptors: any numbers that stay alike for one object and differ
            between objects. Without them, tracks are joined by motion alone.
        mask: (height, width) of any size, not 0 on the objects, if the detector makes one.
        classes: (n,) what each is, such as "person", if the detector knows.
        scores: (n,) how sure the detector is of each, from 0 to 1. Without them, all count as 1.
        lighting: a number that changes when the lights are switched, or the camera goes over to
            infrared. Looks are compared only between frames that have the same one.
    """

    time: float
    boxes: Floats
    looks: Floats | None = None
    mask: Pixels | None = None
    classes: Sequence[str] | None = None
    scores: Floats | None = None
    lighting: int = 0

    @property
    def scores_or_ones(self) -> Floats:
        return np.ones(len(self.boxes)) if self.scores is None else self.scores

    def __getitem__(self, rows: Flags) -> Self:
        """Some of the objects."""
        return replace(
            self,
            boxes=self.boxes[rows],
            looks=None if self.looks is None else self.looks[rows],
            classes=self.classes and list(itertools.compress(self.classes, rows)),
            scores=None if self.scores is None else self.scores[rows],
        )


class Detector(Protocol):
    def detect(self, frames: Iterable[Frame], scene: Scene) -> Iterator[Detections]:
        """Find the objects in each frame, in order. Reading some frames ahead is allowed.

        One object serves many calls, in any order and in any process, so keep no state on it.
        """


def checked_detections(given: Detections) -> Detections:
    """With arrays throughout. A user's detector may have misread the protocol, and is told how."""
    boxes = np.asarray(given.boxes, np.float64) if len(given.boxes) else np.empty((0, 4))
    if boxes.shape[1:] != (4,) or not (np.abs(boxes - 0.5) < _FARTHEST_FRACTIONS).all():
        raise InvalidInputError(
            "a detector gives rows of left, top, right and bottom in fractions of the picture, "
            f"not {np.round(boxes[0], 2).tolist()}"
        )
    classes = None if given.classes is None else list(given.classes)
    if classes is not None and [isinstance(name, str) for name in classes] != [True] * len(boxes):
        raise InvalidInputError(
            f"a detector's classes are one name for each box, not {classes[:5]} "
            f"for {len(boxes)} boxes"
        )
    scores = None if given.scores is None else np.asarray(given.scores, np.float64)
    if scores is not None and (scores.shape != (len(boxes),) or not all(abs(scores - 0.5) <= 0.5)):
        raise InvalidInputError(
            "a detector's scores are one number from 0 to 1 for each box, "
            f"not {scores.ravel()[:5].round(2).tolist()} for {len(boxes)} boxes"
        )
    return replace(given, boxes=boxes, classes=classes, scores=scores)
