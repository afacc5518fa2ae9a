"""The time of every frame of a video."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from trackcore.arrays import Floats, Ints

_FORMAT = b"\x01"
_MICROSECONDS = 1_000_000


@dataclass(frozen=True, eq=False)
class FrameClock:
    """Converts between frames, counted from 0, and seconds from the first frame.

    Time is linear between the knots. A recording has a knot for each frame; a table that was
    imported at a steady rate needs only two.
    """

    knot_frames: Ints
    knot_times: Floats

    @classmethod
    def of_times(cls, times: Floats) -> Self:
        """The clock of frames shown at these rising times, to the microsecond."""
        return cls(np.arange(len(times)), np.rint(times * _MICROSECONDS) / _MICROSECONDS)

    @classmethod
    def steady(cls, frame_count: int, fps: float) -> Self:
        frames = np.unique([0, frame_count - 1])
        return cls(frames, cls.of_times(frames / fps).knot_times)

    def __len__(self) -> int:
        return int(self.knot_frames[-1]) + 1

    @cached_property
    def frame_seconds(self) -> float:
        """The median time from one frame to the next; 0 for a single frame."""
        steps = np.diff(self.knot_times) / np.diff(self.knot_frames)
        return float(np.median(steps)) if len(steps) else 0.0

    @property
    def seconds(self) -> float:
        """The length of the video, to the end of its last frame."""
        return float(self.knot_times[-1]) + self.frame_seconds

    def times_of(self, frames: Ints) -> Floats:
        return np.interp(frames, self.knot_frames, self.knot_times)

    def frames_at(self, times: Floats) -> Ints:
        """The frame nearest to each time."""
        return np.rint(np.interp(times, self.knot_times, self.knot_frames)).astype(np.int64)

    def frames_between(self, start: float, end: float) -> Ints:
        """Every frame from the one nearest to `start` to the one nearest to `end`."""
        first, last = self.frames_at(np.array([start, end]))
        return np.arange(first, last + 1)

    def pack(self) -> bytes:
        """The stored form: a version byte, then the zlib-compressed differences between knots."""
        knots = np.stack([self.knot_frames, np.rint(self.knot_times * _MICROSECONDS)])
        return _FORMAT + zlib.compress(np.diff(knots, prepend=0).astype("<i8").tobytes())

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        steps = np.frombuffer(zlib.decompress(packed[len(_FORMAT) :]), "<i8")
        frames, microseconds = steps.reshape(2, -1).cumsum(axis=1)
        return cls(frames, microseconds / _MICROSECONDS)
