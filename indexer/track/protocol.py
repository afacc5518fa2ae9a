"""What a tracker is given, and what it gives."""

from collections.abc import Sequence
from typing import Protocol

from indexer.detect.protocol import Detections
from trackcore.track import Trajectory


class Tracker(Protocol):
    def track(self, frames: Sequence[Detections], aspect: float) -> list[Trajectory]:
        """Link the boxes of a few minutes of unbroken recording into one trajectory an object.

        Args:
            frames: at least one, in order, at uneven times, and without their masks.
            aspect: the picture's width over its height.
        """
