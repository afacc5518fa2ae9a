"""Step two of indexing, where frames become tracks: detecting and tracking in one chunk."""

import itertools
import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from indexer.appearance.gallery import CropCollector
from indexer.camera_motion.camera_path import CameraPath, Motion
from indexer.camera_motion.stabiliser import Stabiliser, UnforeseenMotionError
from indexer.detect.fused import FusedDetector
from indexer.detect.masking import MaskDetector
from indexer.detect.protocol import Detections, Scene, Survey, checked_detections
from indexer.frames import planes
from indexer.frames.ignored_areas import outside
from indexer.frames.sampling import are_fast, key_frames, sample_frames
from indexer.frames.visibility import BlindSpanRecorder
from indexer.pipeline.parameters import ChunkParameters
from indexer.pipeline.settings import Settings
from indexer.pipeline.stillness import Stillness, find_stillness
from indexer.pipeline.survey import survey
from indexer.track.running import run_tracker, voted_classes
from trackcore.appearance import Appearance
from trackcore.arrays import Ints
from trackcore.boxes import centres
from trackcore.camera import Area
from trackcore.errors import InvalidInputError
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage
from trackcore.track import Trajectory
from trackcore.video import BlindSpan

_PROGRESS_SECONDS = 0.25
_SHIFT_SHARE = 0.1
"""Of a chunk's length: so much earlier may it start."""


@dataclass(frozen=True, slots=True)
class Chunk:
    """A span of a video, in seconds from its first frame."""

    start: float
    end: float


@dataclass(frozen=True, slots=True, eq=False)
class ChunkTracks:
    """All that was followed in a chunk, also what stood still: it may move in the next one.

    Attributes:
        aspect: that of the video's canvas, on which the trajectories lie.
        appearances: one for each trajectory.
    """

    chunk: Chunk
    aspect: float
    trajectories: list[Trajectory]
    appearances: list[Appearance]
    damaged_frames: int = 0
    camera_path: CameraPath = field(default_factory=CameraPath)
    blind_spans: tuple[BlindSpan, ...] = ()


def plan_chunks(footage: Footage, params: ChunkParameters = ChunkParameters()) -> list[Chunk]:
    """Overlapping spans of about one length, in an even number so that two workers finish together.

    Each starts at a key frame, if one is near, since decoding has to start at one anyway.
    """
    clock, seconds = footage.clock, footage.clock.seconds
    if seconds <= params.undivided_seconds:
        return [Chunk(0.0, seconds)]
    length = seconds / (2 * math.ceil(seconds / (2 * params.chunk_seconds)))
    indices = np.unique(clock.times_of(np.arange(len(clock))) // length)
    keys, even = clock.times_of(key_frames(footage)), indices * length
    before = keys[keys.searchsorted(even, "right") - 1]
    starts = np.where(even - before < _SHIFT_SHARE * length, before, even)
    start_of = dict(zip(indices.tolist(), starts.tolist(), strict=True))
    return [
        Chunk(start, min(start_of.get(i + 1, (i + 1) * length) + params.overlap_seconds, seconds))
        for i, start in start_of.items()
    ]


def track_chunk(
    footage: Footage,
    chunk: Chunk,
    surveys: Sequence[Survey],
    settings: Settings,
    ignored_areas: Sequence[Area] = (),
    on_progress: Callable[[float], None] | None = None,
    *,
    stillness: Stillness | None = None,
) -> ChunkTracks:
    """Follow everything that moves in a chunk.

    Args:
        surveys: the video's own, then those of neighbouring videos of its camera.
        on_progress: called now and then with the share of the chunk that is done.
        stillness: what `check_before_survey` found, if anything.
    """
    cv2.setNumThreads(1)
    (own, *neighbours), progress = surveys, _Progress(chunk, on_progress)
    try:
        scene = _scene(own, neighbours, ignored_areas, settings)
        tracks = _ChunkTracker(footage, chunk, scene, settings, progress).tracks(stillness)
    except UnforeseenMotionError:
        own = survey(footage, settings.parameters, thorough=True, on_frame=progress.keep_alive)
        scene = _scene(own, neighbours, ignored_areas, settings)
        tracks = _ChunkTracker(footage, chunk, scene, settings, progress).tracks(stillness)
    progress.report(1.0)
    return tracks


def _scene(
    own: Survey, neighbours: Sequence[Survey], ignored_areas: Sequence[Area], settings: Settings
) -> Scene:
    """A panorama is a picture of its own, on which neither neighbours nor areas can be laid."""
    if own.canvas.motion == Motion.PANNING:
        return Scene(own, parameters=settings.parameters)
    steady = [each for each in neighbours if each.canvas.motion in (Motion.STILL, Motion.SHAKING)]
    return Scene(own, steady, ignored_areas, settings.parameters)


class _Progress:
    """Never goes back, and reports often enough that a slow detector is not taken to hang."""

    def __init__(self, chunk: Chunk, on_progress: Callable[[float], None] | None) -> None:
        self._chunk, self._on_progress = chunk, on_progress
        self._done, self._reported_at = 0.0, -math.inf

    def reach(self, frame: Frame) -> None:
        if time.monotonic() > self._reported_at + _PROGRESS_SECONDS:
            start, end = self._chunk.start, self._chunk.end
            self.report((frame.time - start) / (end - start or 1))

    def keep_alive(self) -> None:
        if time.monotonic() > self._reported_at + _PROGRESS_SECONDS:
            self.report(self._done)

    def report(self, share: float) -> None:
        self._done, self._reported_at = max(self._done, share), time.monotonic()
        if self._on_progress:
            self._on_progress(self._done)


class _ChunkTracker:
    """Sampled frames → stabiliser → detector → tracker → each track's class and colours."""

    def __init__(
        self, footage: Footage, chunk: Chunk, scene: Scene, settings: Settings, progress: _Progress
    ) -> None:
        self._footage, self._chunk, self._scene, self._progress = footage, chunk, scene, progress
        self._params, own = settings.parameters, scene.survey
        self._detector, self._tracker = settings.build_detector(), settings.build_tracker()
        if own.roams and getattr(self._detector, "needs_scenery", False):
            raise InvalidInputError(
                "the camera travels or cuts between shots, so it has no background to subtract; "
                "index it with --detector frame-difference, or with the default and its model"
            )
        # The chunks of a long video have to agree on one canvas, so none may ask for another.
        is_alone = footage.clock.seconds <= self._params.chunks.undivided_seconds
        self._aspect = own.canvas.aspect
        self._stabiliser = Stabiliser(
            footage, own.canvas, own.background, raise_if_unforeseen=is_alone
        )

    def tracks(self, stillness: Stillness | None) -> ChunkTracks:
        """From the usual samples or, if those show that the objects are fast, from more."""
        sampling, chunk = self._params.sampling, self._chunk
        usual, more = (
            sample_frames(self._footage, chunk.start, chunk.end, seconds)
            for seconds in (sampling.usual_seconds, sampling.fast_seconds)
        )
        may_be_fast = len(more) >= sampling.least_fast_gain * len(usual)
        tracks = self._track_frames(usual, stillness, give_up_if_fast=may_be_fast)
        tracks = tracks or self._track_frames(more, None)
        assert tracks is not None
        return tracks

    def _track_frames(
        self, numbers: Ints, known: Stillness | None, *, give_up_if_fast: bool = False
    ) -> ChunkTracks | None:
        crops = CropCollector(self._scene.survey, self._params.appearance)
        own = self._scene.survey
        view, size = planes.split(own.background)[0], own.canvas.frame_size
        blind = BlindSpanRecorder(view, size, self._params.visibility)
        scene, is_still = self._scene, None
        if stillness := self._stillness(numbers, known):
            is_still = stillness.is_still
            pauses = numbers[:-1][is_still[1:] & ~is_still[:-1]]
            scene = replace(scene, clocks=stillness.clocks, pauses=set(pauses.tolist()))
        frames = self._stabiliser.frames(numbers, self._progress.reach, blind.admits, is_still)
        stream, found = self._detections(frames, scene, crops), list[Detections]()
        trial = self._params.sampling.trial_frames
        for count in (trial, None) if give_up_if_fast and len(numbers) > 3 * trial else (None,):
            found += itertools.islice(stream, count)
            trajectories, detections = self._run_tracker(found)
            if give_up_if_fast and are_fast(trajectories, self._aspect, self._params.sampling):
                stream.close()
                return None
        described = crops.gallery.describe(detections, self._aspect)
        named = zip(described, voted_classes(detections, found, self._params.tracking), strict=True)
        appearances = [replace(appearance, class_name=name) for appearance, name in named]
        damaged, path = len(self._stabiliser.damaged), self._stabiliser.camera_path
        return ChunkTracks(
            self._chunk,
            self._aspect,
            trajectories,
            appearances,
            damaged,
            path,
            blind.spans(self._chunk.end),
        )

    def _stillness(self, numbers: Ints, known: Stillness | None) -> Stillness | None:
        """None unless the detector would pass over such frames itself. Another may see more."""
        is_unmoved = self._scene.survey.canvas.motion == Motion.STILL
        if not (is_unmoved and isinstance(self._detector, MaskDetector | FusedDetector)):
            return None
        if known is not None:
            return known
        areas, alive = self._scene.ignored_areas, self._progress.keep_alive
        return find_stillness(self._footage, numbers, areas, self._params, lambda _: alive())

    def _detections(
        self, frames: Iterator[Frame], scene: Scene, crops: CropCollector
    ) -> Generator[Detections, None, None]:
        """Detections outside the ignored areas, without their masks, which would fill memory."""
        frames = crops.passing(frames)
        for found in map(checked_detections, self._detector.detect(frames, scene)):
            if areas := scene.ignored_areas:
                found = found[outside(centres(found.boxes), areas)]
            crops.collect(found)
            yield replace(found, mask=None)

    def _run_tracker(self, found: list[Detections]) -> tuple[list[Trajectory], list[Ints]]:
        longest = max(self._params.chunks.break_seconds, 2 * self._footage.clock.frame_seconds)
        return run_tracker(self._tracker, found, self._aspect, longest)
