"""Measuring the features of tracks that were stored without: imported ones, above all."""

from collections.abc import Iterator, Sequence

import numpy as np

from indexer import planes
from indexer.appearance.album import GLIMPSES_A_TRACK, Album
from indexer.appearance.cutouts import unlike_scenery
from indexer.appearance.glimpses import GLIMPSE_SECONDS
from indexer.keyframes import evenly
from indexer.survey import ANALYSED_PIXELS, decoded, key_frames
from trackcore.arrays import Ints, Pixels
from trackcore.footage.clock import FrameClock
from trackcore.footage.reader import Footage
from trackcore.track import Trajectory

_TRACKS_AT_ONCE = 200
_SCENERY_FRAMES = 15


def features_in(footage: Footage, trajectories: Sequence[Trajectory]) -> Iterator[bytes | None]:
    """The features of each, from a few frames. They are best given in the order of their start."""
    size = footage.fitted(ANALYSED_PIXELS)
    scenery = _scenery(footage, size)
    for first in range(0, len(trajectories), _TRACKS_AT_ONCE):
        batch, album = trajectories[first : first + _TRACKS_AT_ONCE], Album()
        wanted = [_frames_of(trajectory, footage.clock) for trajectory in batch]
        present: dict[int, list[Trajectory]] = {}
        for trajectory, numbers in zip(batch, wanted, strict=True):
            for number in numbers.tolist():
                present.setdefault(number, []).append(trajectory)
        for frame in footage.read(np.array(sorted(present), int)):
            boxes = [each.at(np.array([frame.time])).boxes for each in present[frame.number]]
            picture = planes.stack(*frame.yuv(*size))
            album.add(frame.time, picture, unlike_scenery(picture, scenery), np.concatenate(boxes))
        yield from (a.features for a in album.describe(batch, footage.width / footage.height))


def _scenery(footage: Footage, size: tuple[int, int]) -> Pixels:
    numbers = key_frames(footage)
    if len(numbers) < _SCENERY_FRAMES:
        numbers = np.arange(len(footage.clock))
    frames = decoded(footage, evenly(numbers, _SCENERY_FRAMES))
    return planes.median([planes.stack(*frame.yuv(*size)) for frame in frames])


def _frames_of(trajectory: Trajectory, clock: FrameClock) -> Ints:
    """Spread over its passage without its very ends, and shared with other tracks if possible."""
    numbers = clock.frames_between(trajectory.times[0], trajectory.times[-1])
    shared = numbers[numbers % max(round(GLIMPSE_SECONDS / clock.frame_seconds), 1) == 0]
    if len(shared) < GLIMPSES_A_TRACK + 2:
        return evenly(numbers, GLIMPSES_A_TRACK) if len(numbers) else numbers
    return evenly(shared, GLIMPSES_A_TRACK + 2)[1:-1]
