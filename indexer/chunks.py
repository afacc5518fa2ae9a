"""Step two of indexing: detecting and tracking in one stretch of a video."""

import itertools
import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from indexer import keyframes
from indexer.appearance.glimpses import Onlooker
from indexer.appearance.owners import checked_classes, voted_classes
from indexer.areas import outside
from indexer.boxes import centres
from indexer.detect import DETECTORS
from indexer.detect.protocol import Detections, Detector, Scene
from indexer.settings import Settings
from indexer.survey import Survey
from indexer.track import TRACKERS
from indexer.track.protocol import Tracker
from trackcore.appearance import Appearance
from trackcore.arrays import Floats, Ints
from trackcore.camera import Area
from trackcore.errors import InvalidInputError
from trackcore.footage.clock import FrameClock
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage
from trackcore.track import Trajectory

CHUNK_SECONDS = 300.0
OVERLAP_SECONDS = 8.0
BREAK_SECONDS = 5.0
"""A longer gap between frames is a break in the recording, which ends every track."""

_UNDIVIDED_SECONDS = 120.0
_FARTHEST_FRACTIONS = 3.0
_TRIAL_FRAMES = 100
_PROGRESS_FRAMES = 50


@dataclass(frozen=True, slots=True)
class Chunk:
    """A span of a video, in seconds from its first frame."""

    start: float
    end: float


@dataclass(frozen=True, slots=True, eq=False)
class ChunkTracks:
    """All that was followed in a chunk, also what stood still: it may move in the next one.

    Attributes:
        appearances: one for each trajectory.
    """

    chunk: Chunk
    aspect: float
    trajectories: list[Trajectory]
    damaged_frames: int = 0
    appearances: Sequence[Appearance] = ()


def plan_chunks(clock: FrameClock) -> list[Chunk]:
    """Overlapping spans of equal length, in an even number so that two workers finish together."""
    seconds = clock.seconds
    if seconds <= _UNDIVIDED_SECONDS:
        return [Chunk(0.0, seconds)]
    length = seconds / (2 * math.ceil(seconds / (2 * CHUNK_SECONDS)))
    with_frames = np.unique(clock.times_of(np.arange(len(clock))) // length).tolist()
    return [
        Chunk(index * length, min((index + 1) * length + OVERLAP_SECONDS, seconds))
        for index in with_frames
    ]


def track_chunk(
    footage: Footage,
    chunk: Chunk,
    surveys: Sequence[Survey],
    settings: Settings,
    ignored_areas: Sequence[Area] = (),
    on_progress: Callable[[float], None] | None = None,
) -> ChunkTracks:
    """Follow everything that moves in a chunk.

    Args:
        surveys: the video's own, then those of neighbouring videos of its camera.
        on_progress: called now and then with the share of the chunk that is done.
    """
    cv2.setNumThreads(1)
    scene = Scene(surveys[0], surveys[1:], ignored_areas)
    follower = _Follower(footage, chunk, scene, settings, on_progress)
    found, trajectories = follower.follow()
    appearances = follower.describe(found, trajectories)
    follower.report(1.0)
    return ChunkTracks(chunk, follower.aspect, trajectories, len(follower.damaged), appearances)


class _Follower:
    """Follows a chunk on the usual keyframes, and starts again on more if its objects are fast."""

    def __init__(
        self,
        footage: Footage,
        chunk: Chunk,
        scene: Scene,
        settings: Settings,
        on_progress: Callable[[float], None] | None,
    ) -> None:
        self.aspect = footage.width / footage.height
        self.damaged: set[int] = set()
        self._footage, self._chunk, self._scene = footage, chunk, scene
        self._detector: Detector = DETECTORS.build(settings.detector)
        self._tracker: Tracker = TRACKERS.build(settings.tracker)
        self._on_progress, self._done = on_progress, 0.0
        self._onlooker = Onlooker(scene.survey)

    def follow(self) -> tuple[list[Detections], list[Trajectory]]:
        usual, more = (
            keyframes.choose_keyframes(self._footage, self._chunk.start, self._chunk.end, seconds)
            for seconds in (keyframes.USUAL_SECONDS, keyframes.FAST_SECONDS)
        )
        if len(more) < 1.5 * len(usual):
            return self._followed(usual)
        stream, found = self._detected(usual), list[Detections]()
        # An early look saves going through the whole of a motorway twice.
        for count in (_TRIAL_FRAMES, None) if len(usual) > 3 * _TRIAL_FRAMES else (None,):
            found += itertools.islice(stream, count)
            trajectories = self._tracked(found)
            if keyframes.are_fast(trajectories, self.aspect):
                stream.close()
                self._onlooker = Onlooker(self._scene.survey)
                return self._followed(more)
        return found, trajectories

    def describe(self, found: list[Detections], trajectories: list[Trajectory]) -> list[Appearance]:
        looks = self._onlooker.describe(trajectories, self.aspect)
        names = voted_classes(trajectories, found)
        return [replace(look, class_name=name) for look, name in zip(looks, names, strict=True)]

    def report(self, share: float) -> None:
        self._done = max(self._done, share)
        if self._on_progress:
            self._on_progress(self._done)

    def _followed(self, numbers: Ints) -> tuple[list[Detections], list[Trajectory]]:
        found = list(self._detected(numbers))
        return found, self._tracked(found)

    def _detected(self, numbers: Ints) -> Generator[Detections, None, None]:
        frames = self._onlooker.passing(self._frames(numbers))
        for found in self._detector.detect(frames, self._scene):
            kept = _kept(found, self._scene.ignored_areas)
            self._onlooker.notice(kept, found.mask)
            yield kept

    def _frames(self, numbers: Ints) -> Iterator[Frame]:
        for count, frame in enumerate(self._footage.read(numbers, self.damaged)):
            if count % _PROGRESS_FRAMES == 0:
                self.report(count / len(numbers))
            yield frame

    def _tracked(self, found: list[Detections]) -> list[Trajectory]:
        stretches = _unbroken(found, self._footage.clock)
        return [t for stretch in stretches for t in self._tracker.track(stretch, self.aspect)]


def _kept(found: Detections, ignored_areas: Sequence[Area]) -> Detections:
    """The detections outside the ignored areas, without the mask, which would fill the memory."""
    boxes, looks, classes = _checked_boxes(found.boxes), found.looks, checked_classes(found)
    if ignored_areas:
        wanted = outside(centres(boxes), ignored_areas)
        boxes, looks = boxes[wanted], None if looks is None else looks[wanted]
        classes = classes and list(itertools.compress(classes, wanted))
    return Detections(found.time, boxes, looks, classes=classes)


def _checked_boxes(given: Floats) -> Floats:
    """A user's own detector may have misread the protocol, and its tracks would then be stored."""
    boxes = np.asarray(given, np.float64) if len(given) else np.empty((0, 4))
    if boxes.shape[1:] != (4,) or not (np.abs(boxes - 0.5) < _FARTHEST_FRACTIONS).all():
        raise InvalidInputError(
            "a detector gives rows of left, top, right and bottom in fractions of the picture, "
            f"not {np.round(boxes[0], 2).tolist()}"
        )
    return boxes


def _unbroken(found: list[Detections], clock: FrameClock) -> list[list[Detections]]:
    longest = max(BREAK_SECONDS, 2 * clock.frame_seconds)
    starts = np.flatnonzero(np.diff([each.time for each in found], prepend=-np.inf) > longest)
    return [found[a:b] for a, b in zip(starts, [*starts[1:], len(found)], strict=False)]
