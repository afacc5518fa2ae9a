"""Step two of indexing: detecting and tracking in one stretch of a video."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from indexer.areas import outside
from indexer.detect import DETECTORS
from indexer.detect.protocol import Detections, Scene
from indexer.keyframes import choose_keyframes
from indexer.settings import Settings
from indexer.survey import Survey
from indexer.track import TRACKERS
from trackcore.camera import Area
from trackcore.footage.clock import FrameClock
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage
from trackcore.track import Trajectory

CHUNK_SECONDS = 300.0
OVERLAP_SECONDS = 8.0
BREAK_SECONDS = 5.0
"""A longer gap between frames is a break in the recording, which ends every track."""

_UNDIVIDED_SECONDS = 120.0
_PROGRESS_FRAMES = 50


@dataclass(frozen=True, slots=True)
class Chunk:
    """A span of a video, in seconds from its first frame."""

    start: float
    end: float


@dataclass(frozen=True, slots=True, eq=False)
class ChunkTracks:
    """All that was followed in a chunk, also what stood still: it may move in the next one."""

    chunk: Chunk
    aspect: float
    trajectories: list[Trajectory]
    damaged_frames: int = 0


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
    report = on_progress or (lambda share: None)
    numbers = choose_keyframes(footage, chunk.start, chunk.end)
    damaged: set[int] = set()

    def frames() -> Iterator[Frame]:
        for count, frame in enumerate(footage.read(numbers, damaged)):
            if count % _PROGRESS_FRAMES == 0:
                report(count / len(numbers))
            yield frame

    scene = Scene(surveys[0], surveys[1:], ignored_areas)
    detector, tracker = DETECTORS.build(settings.detector), TRACKERS.build(settings.tracker)
    found = [_kept(detections, ignored_areas) for detections in detector.detect(frames(), scene)]
    aspect = footage.width / footage.height
    trajectories = [
        trajectory
        for stretch in _unbroken(found, footage.clock)
        for trajectory in tracker.track(stretch, aspect)
    ]
    report(1.0)
    return ChunkTracks(chunk, aspect, trajectories, len(damaged))


def _kept(found: Detections, ignored_areas: Sequence[Area]) -> Detections:
    """The detections outside the ignored areas, without the mask, which would fill the memory."""
    boxes, looks = np.asarray(found.boxes, np.float64).reshape(-1, 4), found.looks
    if ignored_areas:
        wanted = outside((boxes[:, :2] + boxes[:, 2:]) / 2, ignored_areas)
        boxes, looks = boxes[wanted], None if looks is None else looks[wanted]
    return Detections(found.time, boxes, looks)


def _unbroken(found: list[Detections], clock: FrameClock) -> list[list[Detections]]:
    longest = max(BREAK_SECONDS, 2 * clock.frame_seconds)
    starts = np.flatnonzero(np.diff([each.time for each in found], prepend=-np.inf) > longest)
    return [found[a:b] for a, b in zip(starts, [*starts[1:], len(found)], strict=False)]
