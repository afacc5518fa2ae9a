"""Step one of indexing: a few frames from all over a video, to learn its background from."""

from dataclasses import dataclass

import numpy as np

from indexer import planes
from trackcore.arrays import Floats, Ints, Pixels
from trackcore.errors import FootageError
from trackcore.footage.picture import PICTURE_PIXELS
from trackcore.footage.reader import Footage

ANALYSED_PIXELS = 384 * 288

_SAMPLES = 21
_PICTURE_SAMPLES = 9
# Frames between key frames are dear, because all since the last key frame must be decoded.
_DECODED_PIXELS = 400 * 384 * 288


@dataclass(frozen=True, slots=True, eq=False)
class Survey:
    """Samples of one video: their times in seconds, and pictures as `indexer.planes` has them."""

    times: Floats
    samples: list[Pixels]

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the samples."""
        height, width = planes.split(self.samples[0])[0].shape
        return width, height


def survey(footage: Footage) -> Survey:
    size = footage.fitted(ANALYSED_PIXELS)
    numbers = _sampled_frames(footage, _SAMPLES, _DECODED_PIXELS)
    samples = {frame.time: planes.stack(*frame.yuv(*size)) for frame in footage.read(numbers)}
    if not samples:
        raise FootageError("none of its frames can be decoded")
    return Survey(np.array(list(samples)), list(samples.values()))


def camera_picture(footage: Footage) -> Pixels:
    """(height, width, 3) RGB: the view without those who pass through it."""
    size = footage.fitted(PICTURE_PIXELS)
    numbers = _sampled_frames(footage, _PICTURE_SAMPLES, 8 * _DECODED_PIXELS)
    pictures = [frame.rgb(*size) for frame in footage.read(numbers)]
    if not pictures:
        raise FootageError("none of its frames can be decoded")
    return planes.median(pictures)


def _sampled_frames(footage: Footage, count: int, decoded_pixels: int) -> Ints:
    """Up to `count` frames, spread evenly over those that are cheap to reach."""
    frames = np.arange(len(footage.clock))
    keys = np.unique(np.maximum(footage.packets.frames[footage.packets.key_rows_for(frames)], 0))
    if len(keys) < count:
        reach = decoded_pixels // (footage.width * footage.height * len(keys))
        keys = np.intersect1d(frames, keys[:, None] + np.arange(reach + 1))
    return keys[np.unique(np.linspace(0, len(keys) - 1, count).round().astype(int))]
