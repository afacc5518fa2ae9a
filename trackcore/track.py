"""Trajectories, and the stored tracks that are made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from trackcore.arrays import Flags, Floats


@dataclass(frozen=True, slots=True, eq=False)
class Trajectory:
    """Where one object was over time.

    Attributes:
        times: (n,) seconds from the video's first frame, strictly rising; n is at least 1.
        boxes: (n, 4) left, top, right and bottom in picture fractions, not clamped to the
            picture. A bare point is a box of no size.
        seen: (n,) False where the box is predicted.
    """

    times: Floats
    boxes: Floats
    seen: Flags

    @classmethod
    def concatenate(cls, pieces: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([piece.times for piece in pieces]),
            np.concatenate([piece.boxes for piece in pieces]),
            np.concatenate([piece.seen for piece in pieces]),
        )

    @property
    def path(self) -> Floats:
        """(n, 2) the bottom centre of each box."""
        return np.column_stack(((self.boxes[:, 0] + self.boxes[:, 2]) / 2, self.boxes[:, 3]))

    def at(self, times: Floats) -> Self:
        """The trajectory at other times: linear between points, and held beyond the ends."""
        boxes = np.column_stack([np.interp(times, self.times, side) for side in self.boxes.T])
        return type(self)(times, boxes, np.interp(times, self.times, self.seen) >= 0.5)


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """The part of a track that lies in one video, timed from that video's first frame."""

    video_id: int
    offset_seconds: float
    """When this video starts, counted from the start of the track's first video."""
    trajectory: Trajectory


@dataclass(frozen=True, slots=True)
class Part:
    """A span of one video, in seconds from its first frame."""

    video_id: int
    start: float
    end: float


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """One object's passage through one camera's view, across one or more videos."""

    id: int
    camera_id: int
    segments: tuple[Segment, ...]
    source_id: str | None = None
    """Its id in the file that it was imported from."""
    route: str | None = None
    """The route that the imported file gave it."""

    @property
    def trajectory(self) -> Trajectory:
        """All segments on the track's own clock, which counts from its first video's start."""
        if len(self.segments) == 1:
            return self.segments[0].trajectory
        return Trajectory.concatenate(
            [
                replace(s.trajectory, times=s.trajectory.times + s.offset_seconds)
                for s in self.segments
            ]
        )

    def parts(self, start: float, end: float) -> list[Part]:
        """The span of each video that lies between two times on the track's own clock."""
        handovers = [s.offset_seconds for s in self.segments[1:]]
        return [
            Part(s.video_id, max(start, begin) - begin, min(end, finish) - begin)
            for s, finish in zip(self.segments, [*handovers, np.inf], strict=True)
            if (begin := s.offset_seconds) <= end and start < finish
        ]
