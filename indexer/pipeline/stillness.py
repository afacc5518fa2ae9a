"""Finding the samples that only repeat the one before, so that they need not be decoded.

The built-in detectors pass over a frame whose thumbnail has not changed. This makes a stricter
test of the same kind beforehand, on as few frames as the packets allow. A span is
still if the frames on both sides of it are alike, and it holds too few fresh pictures for a track.

The values here are no part of a video's recipe: no video needs tracking again when they change.

Only packets that the encoder has left empty can go undecoded at length, since noise or a constant
bit rate would hide a small object. Other packets are decoded roughly while that shows no change.
With noise its errors reach ten levels or more within seconds, so long groups are decoded exactly.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from indexer.background.blocks import Exposure, change_between, watched_cells
from indexer.frames.clocks import LASTING_SECONDS, ClockFinder
from indexer.frames.fresh_frames import changing_frames, frames_to_check, in_empty_groups
from indexer.frames.sampling import key_frames, sample_frames
from indexer.pipeline.parameters import Parameters
from trackcore.arrays import Flags, Ints, Pixels
from trackcore.camera import Area
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage

_STRICTNESS = 0.7
"""The share of the detectors' `unchanged_levels` by which a thumbnail may change."""
_DRIFT_MULTIPLE = 3
"""A change of up to so many times that may be the error of rough decoding."""
_LEAST_GROUP_SECONDS = 0.9
"""Where key frames are closer, checking them would cost about as much as it can save."""
_LONGEST_PAUSE_SECONDS = 16.0
"""Busy footage is decoded anyway, so checking pauses, the longer it has been busy, up to this."""

_LONG_GROUP_SECONDS = 4.5
"""Key frames so far apart may all show one last digit of a clock, so samples have to show it."""
_SHOWN_TICKS = 10
"""Enough for every digit."""


class Stillness(NamedTuple):
    """What the check finds.

    Attributes:
        is_still: for each sample, whether it shows what the one before does.
        clocks: where the picture changes all the same. The detector has to overlook them too, or
            it would learn from frames that are not decoded.
    """

    is_still: Flags
    clocks: Sequence[Area] = ()


def find_stillness(
    footage: Footage,
    samples: Ints,
    ignored_areas: Sequence[Area],
    params: Parameters,
    on_frame: Callable[[Frame], None] = lambda frame: None,
    *,
    roughly: bool = True,
) -> Stillness:
    """Of the sampled frames of a still camera."""
    is_still, keys = np.zeros(len(samples), bool), key_frames(footage)
    has_long_groups = footage.clock.seconds >= _LEAST_GROUP_SECONDS * len(keys)
    if len(samples) < 2 or footage.packets.is_reordered or not has_long_groups:
        return Stillness(is_still)
    is_fresh, is_tick = changing_frames(footage)
    checked = frames_to_check(footage, samples, is_fresh, params.travel.least_detections - 1)
    checked = np.union1d(checked, _showing_clocks(footage, samples, is_tick))
    check = _Check(
        footage, is_tick, in_empty_groups(footage, is_fresh), ignored_areas, params, on_frame
    )
    check.read(checked, roughly=roughly)
    for first, last in check.alike_spans(checked, samples[-1]):
        # The first sample in the span has to be decoded, for the others to repeat it.
        is_still[samples.searchsorted(first) + 1 : samples.searchsorted(last, "right")] = True
    # What has to be decoded on the way to a change is better analysed too.
    groups, last_change = keys.searchsorted(samples, "right"), np.full(len(keys) + 1, -1)
    np.maximum.at(last_change, groups[~is_still], samples[~is_still])
    return Stillness(samples > last_change[groups], check.clocks())


def check_before_survey(
    footage: Footage,
    ignored_areas: Sequence[Area],
    params: Parameters,
    on_frame: Callable[[], None],
) -> tuple[Stillness | None, list[Frame]]:
    """The stillness of a short video's usual samples, and the key frames that this decoded.

    The survey needs every one of those, and they are most of what a quiet video costs. Any other
    video gives None, and is checked chunk by chunk.
    """
    keys, kept = key_frames(footage), []
    is_short = footage.clock.seconds <= params.chunks.undivided_seconds
    if not (footage.is_plain and is_short and len(keys) <= params.sampling.survey_frames):
        return None, []

    def keep(frame: Frame) -> None:
        on_frame()
        # What stands in for a damaged part depends on what was decoded before.
        if frame.number in keys and not frame.decoded.is_corrupt:
            kept.append(frame)

    samples = sample_frames(footage, 0, footage.clock.seconds, params.sampling.usual_seconds)
    return find_stillness(footage, samples, ignored_areas, params, keep, roughly=False), kept


def _showing_clocks(footage: Footage, samples: Ints, is_tick: Flags) -> Ints:
    """The first few frames that follow a tick, from which to learn where a clock is."""
    frames = key_frames(footage)
    if footage.clock.seconds >= _LONG_GROUP_SECONDS * len(frames):
        frames = samples
    frames = frames[(frames >= samples[0]) & (frames <= samples[-1])]
    return frames[1:][np.diff(is_tick.cumsum()[frames]) > 0][:_SHOWN_TICKS]


class _Check:
    """Compares the thumbnails of one chunk, which are in the form of `frames.planes`."""

    def __init__(
        self,
        footage: Footage,
        is_tick: Flags,
        is_in_empty_group: Flags,
        ignored_areas: Sequence[Area],
        params: Parameters,
        on_frame: Callable[[Frame], None],
    ) -> None:
        self._footage, self._on_frame = footage, on_frame
        self._is_tick, self._is_in_empty_group = is_tick, is_in_empty_group
        self._exposure = Exposure(params.background)
        self._levels = _STRICTNESS * params.background.unchanged_levels
        self._size = footage.fitted(params.sampling.analysed_pixels)
        self._watched_beside = cache(partial(watched_cells, self._size, ignored_areas))
        self._finder = ClockFinder(params.visibility.caption_share, self._levels)
        self.clocks = self._finder.clocks
        # Where no clock could be proved, there is no use in waiting for one.
        may_prove = footage.clock.seconds > LASTING_SECONDS or (is_tick & is_in_empty_group).any()
        self._middle = self._watched_beside(self._finder.captions if may_prove else ())
        self._thumbnails: dict[int, Pixels] = {}
        self._damaged: set[int] = set()
        self._reference: Pixels | None = None
        self._last = 0

    def read(self, numbers: Ints, *, roughly: bool) -> None:
        """Decode these frames, but few where it is busy, and roughly until that seems to show."""
        # What begins busy may have been so for long. In a short file, that ends the check.
        busy_since, paused_until = -math.inf, 0.0
        for key, frames in self._footage.skim(numbers, self._damaged, roughly=roughly):
            time = self._footage.clock.knot_times[key]
            if time < paused_until and not self._is_in_empty_group[key]:
                continue
            change = self._change_in(frames)
            if roughly and self._levels <= change < _DRIFT_MULTIPLE * self._levels:
                self._reference = None
                return self.read(numbers[numbers >= key], roughly=False)
            if change < self._levels:
                busy_since = math.inf
            else:
                self._reference, busy_since = None, min(busy_since, time)
                paused_until = time + min(2 * (time - busy_since), _LONGEST_PAUSE_SECONDS)
        return None

    def alike_spans(self, checked: Ints, end: int) -> Iterator[tuple[int, int]]:
        """The first and last of each run of checked frames that are all like the first.

        Args:
            end: the last sample. No picture is fresh between the last checked frame and that.
        """
        thumbnails, watched = self._thumbnails, self._watched_beside(self.clocks())
        # Without a clock in sight, what comes once a second may be an object.
        is_doubtful = self._is_tick & (not self._finder.has_seen_ticks)
        is_doubtful[list(self._damaged)] = True
        first = int(checked[0])
        for before, number in itertools.pairwise(checked.tolist()):
            if not (
                first in thumbnails
                and number in thumbnails
                and not is_doubtful[before : number + 1].any()
                and change_between(thumbnails[first], thumbnails[number], watched) < self._levels
            ):
                yield first, before
                first = number
        yield first, checked[-1] if is_doubtful[checked[-1] : end + 1].any() else end

    def _change_in(self, frames: Iterator[Frame]) -> float:
        """How far a group of pictures departs from the reference. It is left once that is clear."""
        thumbnail = None
        for frame in frames:
            self._on_frame(frame)
            thumbnail = self._exposure.moment(frame, self._size).thumbnail
            self._thumbnails[frame.number] = thumbnail
            if self._reference is None:
                self._reference, self._last = thumbnail, frame.number
            if (change := change_between(self._reference, thumbnail, self._middle)) >= self._levels:
                return change
            before, is_tick = self._thumbnails[self._last], self._only_ticks_until(frame.number)
            self._finder.note(before, thumbnail, frame.time, is_tick=is_tick)
            self._last = frame.number
        self._finder.end_group()
        if thumbnail is None or self._reference is None or not self._finder.has_seen_enough:
            return 0.0
        watched = self._watched_beside(self._finder.candidates())
        return change_between(self._reference, thumbnail, watched)

    def _only_ticks_until(self, number: int) -> bool:
        """Whether the packets since the last checked frame hold a tick, and nothing else."""
        has_tick = self._is_tick[self._last + 1 : number + 1].any()
        return bool(has_tick and self._is_in_empty_group[self._last : number].all())
