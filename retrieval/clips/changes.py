"""Finding when an area changed and stayed changed, by looking at few frames.

No single frame is trusted, since people, shadows and shake spoil most of them. The area's state is
the median of a window of frames. It has changed where no frame of a later window shows that state
any more, and those frames agree on a new one. The time between the two is then halved until the
change is pinned down. Whoever makes the change is in the area by then, so the search steps back
from there to a frame in which the whole area is still undisturbed.

Windows are evenly spaced. More go between visits to the area, since a thing that one visitor
leaves lies there at least until the next.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from retrieval.model.inputs import Points
from trackcore.arrays import Flags, Floats, Pixels
from trackcore.footage.reader import Footage
from trackcore.footage.warping import warped
from trackcore.poses import Poses
from trackcore.track import VideoSpan

_PRECISION_SECONDS = 1
_PROBES = 0.5, 0.25, 0.75, 0.125, 0.875
"""Shares of an interval at which to look, in turn, since someone may be in the way."""
_STEPS_BACK_SECONDS = 1, 2, 3, 5, 8, 12, 20, 30
_WINDOW_FRAMES = 7
_END_WINDOW_SECONDS = 3
"""A state that the footage's start or end cuts short counts if it is seen for so long."""
_QUIET_WINDOWS_SHARE = 0.5
"""The most windows between visits, for each evenly spaced one."""
_QUIET_TIME_SHARE = 0.75
"""The most that a window takes of it, so that the key frames nearest its ends lie within too."""
_PATCH_PIXELS = 48
_SURROUNDINGS_SHARE = 0.5
"""On each side of the area. The light is measured there."""
_MOST_DECODED_PIXELS = 1280 * 720
_MOST_GAIN = 3
"""With more, a dark van that fills the patch would pass for the floor in poor light."""
_CHANGED_LEVELS = 18
_CHANGED_SHARE = 0.08
"""Of the area's pixels, that must differ by those levels, of 255."""
_DISTURBED_SHARE = _CHANGED_SHARE / 4
"""Where no more of the area differs, a frame shows all of a state."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)
"""In the last window these must all match to show a state, as a passer's coat may match one."""
_COVERED_SHARE = 0.4
"""Where so much of the rest of the patch differs by twice the levels, something is in front."""
_AGREEING_SHARE = 0.6
"""Of the frames that make a pixel steady, and of the changed pixels that show a state."""


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """One frame's patch around the area. `at` counts through all the spans that are searched."""

    at: float
    video_id: int
    seconds: float
    patch: Floats


class AreaPatch:
    """Cuts the area and its surroundings out of frames, and compares such patches."""

    def __init__(self, area: Points) -> None:
        low, high = np.min(area, axis=0), np.max(area, axis=0)
        margin = (high - low) * _SURROUNDINGS_SHARE
        low, high = (low - margin).clip(0, 1), (high + margin).clip(0, 1)
        self._sides = high - low
        self._cropping = np.diag([*1 / self._sides, 1]) @ [
            [1, 0, -low[0]],
            [0, 1, -low[1]],
            [0, 0, 1],
        ]
        corners = np.rint((area - low) / self._sides * _PATCH_PIXELS - 0.5).astype(np.int32)
        inside = cv2.fillPoly(np.zeros((_PATCH_PIXELS,) * 2, np.uint8), [corners], 1)
        self._inside: Flags = inside > 0
        self._lit = ~self._inside if self._inside.mean() < 0.8 else np.ones_like(self._inside)

    def decoded_size(self, footage: Footage) -> tuple[int, int]:
        return footage.fitted(
            min(round(_PATCH_PIXELS**2 / self._sides.prod()), _MOST_DECODED_PIXELS)
        )

    def of(self, frame: Pixels, pose: Floats) -> Floats:
        patch = warped(frame, self._cropping @ pose, (_PATCH_PIXELS,) * 2)
        return np.asarray(cv2.blur(patch, (3, 3)), np.float32)

    def distances(self, one: Floats, other: Floats) -> Floats:
        """The levels by which each pixel differs, once the darker patch is brightened to match."""
        dark, bright = (patch + 4 for patch in sorted((one, other), key=np.mean))
        gains = np.median(bright[self._lit] / dark[self._lit], axis=0).clip(max=_MOST_GAIN)
        # Someone beside the area can pass for a change of light, so it is also tried without one.
        tried = (np.abs(dark * gain - bright).max(axis=2) for gain in (gains, 1))
        return np.asarray(min(tried, key=lambda each: self.share(each > _CHANGED_LEVELS)))

    def differing(self, one: Floats, other: Floats) -> Flags:
        return (self.distances(one, other) > _CHANGED_LEVELS) & self._inside

    def share(self, pixels: Flags) -> float:
        """How much of the area these pixels of the patch cover."""
        return float(pixels[self._inside].mean())


@dataclass(frozen=True, slots=True)
class _Window:
    start: float
    end: float
    is_last: bool = False
    """No later window can settle a doubt, and whoever took the thing may still be in the way."""


@dataclass(slots=True, eq=False)
class _State:
    """How the area looks throughout a window, and the frames that were taken to show that."""

    window: _Window
    patch: Floats
    samples: list[Sample]
    last_shown: Sample | None = None
    """The latest frame of a later window that shows all of it."""


class _Step:
    """The pixels in which one state has given way to another, and which of the two frames show.

    Args:
        gone: the pixels in which no frame of the new state shows the old.

    Attributes:
        is_busy: the frames agree on no new state, as when a crowd passes.
        is_change: they do, and in enough pixels in which the old state's frames agree too.
    """

    def __init__(self, area: AreaPatch, old: _State, new: _State, gone: Flags) -> None:
        self.old, self.new, self._area, self._gone = old, new, area, gone
        distances = area.distances(old.patch, new.patch)
        self._tolerances = distances / 2
        settled = gone & (distances > _CHANGED_LEVELS)
        if not new.window.is_last:
            settled &= self._steady(new)
        self._changed = settled & self._steady(old)
        self.is_busy = area.share(settled) <= _CHANGED_SHARE
        self.is_change = area.share(self._changed) > _CHANGED_SHARE

    def has_more(self) -> bool:
        """Whether the old state is going in other pixels too, so that a change may be under way."""
        far = [self._is_far(self.old, sample) for sample in self.new.samples]
        is_going = np.mean(far, axis=0) > 1 - _AGREEING_SHARE
        return self._area.share(is_going & ~self._gone) > _CHANGED_SHARE

    def agreement(self, state: _State, sample: Sample) -> float:
        return float(self._alike(state.patch, sample.patch)[self._changed].mean())

    def shows(self, state: _State, sample: Sample) -> bool:
        """Not if a van fills the view, though it be the colour of the bag."""
        is_clear = (self._is_far(state, sample) & ~self._changed).mean() < _COVERED_SHARE
        return bool(is_clear) and self.agreement(state, sample) >= _AGREEING_SHARE

    def is_abrupt(self, before: Sample, after: Sample) -> bool:
        """If not, the light or a shadow has only drifted."""
        earlier, later = (self._area.distances(self.old.patch, s.patch) for s in (before, after))
        has_jumped = later - earlier > self._tolerances / 2
        return bool(has_jumped[self._changed].mean() > 1 - _AGREEING_SHARE)

    def _steady(self, state: _State) -> Flags:
        alike = [self._alike(state.patch, sample.patch) for sample in state.samples]
        return np.asarray(np.mean(alike, axis=0) >= _AGREEING_SHARE)

    def _is_far(self, state: _State, sample: Sample) -> Flags:
        return self._area.distances(state.patch, sample.patch) > 2 * _CHANGED_LEVELS

    def _alike(self, one: Floats, other: Floats) -> Flags:
        return self._area.distances(one, other) < self._tolerances


def _between_visits(
    quiet_times: Iterable[tuple[float, float]], even: Sequence[_Window], seconds: float
) -> list[_Window]:
    """A window in the middle of each of the longest quiet times that hold no whole one yet."""
    unseen = [
        (end - start, (start + end) / 2)
        for start, end in quiet_times
        if not any(start <= window.start and window.end <= end for window in even)
    ]
    longest = sorted(unseen, reverse=True)[: int(len(even) * _QUIET_WINDOWS_SHARE)]
    halves = ((middle, min(length * _QUIET_TIME_SHARE, seconds) / 2) for length, middle in longest)
    return [_Window(middle - half, middle + half) for middle, half in halves]


class ChangeFinder:
    """Searches spans of video that follow each other in time.

    Args:
        opened: gives a video's footage and poses by its id.
        on_frame: is called before each frame is read.

    Attributes:
        searched_seconds: how far `changes` has come.
        blind_seconds: the longest time in which `changes` saw no state that lasts.
    """

    def __init__(
        self,
        spans: Sequence[VideoSpan],
        opened: Callable[[int], tuple[Footage, Poses]],
        area: AreaPatch,
        on_frame: Callable[[], None],
    ) -> None:
        self._spans, self._opened, self._area, self._on_frame = spans, opened, area, on_frame
        self._starts = np.cumsum([0, *(span.end - span.start for span in spans)])
        self.searched_seconds = 0.0
        self.seconds = float(self._starts[-1])
        self.blind_seconds = 0.0
        self.samples: dict[tuple[int, int], Sample | None] = {}

    def changes(
        self, spacing: float, window_seconds: float, quiet_times: Iterable[tuple[float, float]]
    ) -> Iterator[tuple[Sample, Sample]]:
        """For each change, the last frame that is known to be before it and the first after.

        Args:
            quiet_times: from the end of a visit to the start of the next, counted as `Sample.at`.
        """
        even = self._windows(spacing, window_seconds)
        between = _between_visits(quiet_times, even, window_seconds)
        pending = sorted([*even, *between], key=lambda window: -window.start)
        state: _State | None = None
        known_at = 0.0
        while pending:
            window = pending.pop()
            if not any(self._samples_in(window)):  # None of its frames can be decoded.
                self.searched_seconds = window.start
                continue
            if state is None:
                state = self._state(window)
            elif step := self._step(state, window):
                if step.is_busy:
                    self.searched_seconds = window.start
                    continue
                if step.is_change and window.start - self.searched_seconds > window_seconds:
                    # More may lie between.
                    middle = (self.searched_seconds + window.start) / 2
                    pending += [window, self._window(middle, window_seconds)]
                    continue
                if step.is_change and step.is_abrupt(*(pair := self._pinned(step))):
                    before, after = pair
                    yield self._undisturbed(step, before), after
                    state = step.new
                elif not step.has_more():
                    state = step.new
            self.blind_seconds = max(self.blind_seconds, window.end - known_at)
            self.searched_seconds = known_at = window.start
        self.blind_seconds = max(self.blind_seconds, self.seconds - known_at)
        self.searched_seconds = self.seconds

    def _windows(self, spacing: float, seconds: float) -> list[_Window]:
        """Evenly spaced, and shorter at both ends."""
        shortest = min(seconds, _END_WINDOW_SECONDS, self.seconds / 2)
        latest = self.seconds - shortest
        starts = np.linspace(0, latest, int(np.ceil(latest / spacing)) + 1)[1:-1].tolist()
        between = (self._window(start, seconds) for start in starts)
        return [_Window(0, shortest), *between, _Window(latest, self.seconds, is_last=True)]

    def _window(self, start: float, seconds: float) -> _Window:
        return _Window(start, min(start + seconds, self.seconds))

    def _state(self, window: _Window) -> _State:
        samples = list(self._samples_in(window))
        return _State(window, np.median([sample.patch for sample in samples], axis=0), samples)

    def _step(self, state: _State, window: _Window) -> _Step | None:
        """None unless the state is gone from every frame. Mostly the first frame settles that."""
        gone = np.ones((_PATCH_PIXELS,) * 2, bool)
        for sample in self._samples_in(window):
            differs = self._area.differing(state.patch, sample.patch)
            if self._area.share(differs) <= _DISTURBED_SHARE:
                state.last_shown = sample
            if window.is_last:
                differs = cv2.dilate(differs.astype(np.uint8), _NEIGHBOURS) > 0
            gone &= differs
            if self._area.share(gone) <= _CHANGED_SHARE:
                return None
        return _Step(self._area, state, self._state(window), gone)

    def _pinned(self, step: _Step) -> tuple[Sample, Sample]:
        """The two frames nearest to each other that show the old state and the new one."""

        def first_clear(state: _State, samples: list[Sample]) -> Sample:
            clearest = max(samples, key=lambda each: step.agreement(state, each))
            return next((each for each in samples if step.shows(state, each)), clearest)

        after = first_clear(step.new, step.new.samples)
        known = [s for s in (step.old.last_shown, *step.old.samples[::-1]) if s and s.at < after.at]
        before = first_clear(step.old, known or step.old.samples)
        while (interval := after.at - before.at) > _PRECISION_SECONDS:
            probes = (self._sample(before.at + at * interval, interval / 10) for at in _PROBES)
            for probe in (each for each in probes if each and before.at < each.at < after.at):
                if (is_old := step.shows(step.old, probe)) or step.shows(step.new, probe):
                    before, after = (probe, after) if is_old else (before, probe)
                    break
            else:
                break
        return before, after

    def _undisturbed(self, step: _Step, last: Sample) -> Sample:
        """The latest frame, up to `last`, in which the whole area is as clear as it usually was.

        If there is none within half a minute, it is the clearest of those that were looked at.
        """

        def disturbance(sample: Sample) -> float:
            return self._area.share(self._area.differing(step.old.patch, sample.patch))

        usual = float(np.median([disturbance(sample) for sample in step.old.samples]))
        times = ((max(last.at - back, 0), back / 4) for back in _STEPS_BACK_SECONDS)
        earlier = (self._sample(at, slack) for at, slack in times)
        tried = {}
        for sample in filter(None, itertools.chain([last], earlier)):
            if sample is not last and sample.at < step.old.samples[0].at:
                break
            if sample is last or step.shows(step.old, sample):
                tried[sample] = disturbance(sample)
                if tried[sample] <= usual + _DISTURBED_SHARE:
                    return sample
        least = min(tried.values())
        return next(each for each, share in tried.items() if share <= least + _DISTURBED_SHARE)

    def _samples_in(self, window: _Window) -> Iterator[Sample]:
        times, step = np.linspace(window.start, window.end, _WINDOW_FRAMES, retstep=True)
        return (sample for time in times if (sample := self._sample(time, float(step) / 2)))

    def _sample(self, at: float, slack: float) -> Sample | None:
        """The frame at a time or, as that is much quicker, a key frame within `slack` seconds."""
        index = min(int(np.searchsorted(self._starts, at, "right")), len(self._spans)) - 1
        span, shift = self._spans[index], self._spans[index].start - self._starts[index]
        footage, poses = self._opened(span.video_id)
        keys = footage.packets.frames[footage.packets.is_key & (footage.packets.frames >= 0)]
        key_times = footage.clock.times_of(keys)
        misses = np.where(
            (span.start <= key_times) & (key_times <= span.end), abs(key_times - at - shift), np.inf
        )
        is_key_near = misses.min(initial=np.inf) <= slack
        number = int(keys[misses.argmin()] if is_key_near else footage.clock.frames_at(at + shift))
        if (span.video_id, number) not in self.samples:
            self._on_frame()
            sample = None
            for frame in footage.read(np.array([number])):
                pixels = frame.rgb(*self._area.decoded_size(footage))
                patch = self._area.of(pixels, poses.at(np.array([frame.time]))[0])
                sample = Sample(frame.time - shift, span.video_id, frame.time, patch)
            self.samples[span.video_id, number] = sample
        return self.samples[span.video_id, number]
