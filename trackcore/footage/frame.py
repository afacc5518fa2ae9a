"""One decoded frame, as a player shows it."""

from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from trackcore.arrays import Pixels


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """A frame whose pixels are converted only on request, and only at the size asked for."""

    number: int
    time: float
    decoded: av.VideoFrame
    quarter_turns: int
    """How often a player turns the decoded picture anticlockwise."""
    scaler: VideoReformatter
    """Shared by the frames of one reading, because setting one up costs more than using it."""

    def rgb(self, width: int, height: int) -> Pixels:
        """(height, width, 3) red, green and blue."""
        return np.ascontiguousarray(
            np.rot90(self._scaled(width, height, "rgb24"), self.quarter_turns)
        )

    def yuv(self, width: int, height: int) -> Pixels:
        """(3, height, width) the Y, U and V planes."""
        planes = self._scaled(width, height, "yuv444p")
        return np.ascontiguousarray(np.rot90(planes, self.quarter_turns, axes=(1, 2)))

    def _scaled(self, width: int, height: int, pixel_format: str) -> Pixels:
        if self.quarter_turns % 2:
            width, height = height, width
        scaled = self.scaler.reformat(
            self.decoded, width, height, pixel_format, interpolation="AREA", threads=1
        )
        return np.asarray(scaled.to_ndarray(), np.uint8)
