"""Step one of indexing: a look at a few frames from all over a video."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from indexer import planes
from indexer.detect.blobs import Blobs
from indexer.detect.foreground import Subtractor
from indexer.detect.light import in_one_light
from indexer.detect.scenery import emptiest, stirring
from indexer.keyframes import evenly
from trackcore.arrays import Ints, Pixels
from trackcore.errors import FootageError
from trackcore.footage.frame import Frame
from trackcore.footage.picture import PICTURE_PIXELS
from trackcore.footage.reader import Footage

ANALYSED_PIXELS = 384 * 288

_SAMPLES = 21
_PICTURE_SAMPLES = 9
_PICTURE_DECODED_PIXELS = 50 * PICTURE_PIXELS


@dataclass(frozen=True, slots=True, eq=False)
class Survey:
    """What a video's key frames show, at the size at which it is analysed.

    Attributes:
        scenery: the view, as empty as they show it, in the form of `indexer.planes`.
        stirs: (height, width) 1 where anything moves in them.
        figures: what they show besides the scenery.
    """

    scenery: Pixels
    stirs: Pixels
    figures: Blobs

    @property
    def size(self) -> tuple[int, int]:
        """The width and height."""
        return self.stirs.shape[1], self.stirs.shape[0]


def survey(footage: Footage) -> Survey:
    """Only key frames are decoded, so this costs little beside tracking, and no more for a day."""
    size = footage.fitted(ANALYSED_PIXELS)
    frames = _decoded(footage, evenly(_key_frames(footage), _SAMPLES))
    samples = in_one_light([planes.stack(*frame.yuv(*size)) for frame in frames])
    scenery = emptiest(samples)
    subtractor = Subtractor(scenery, samples)
    figures = Blobs.concatenate(
        [Blobs.of(subtractor.foreground(sample)).without_fragments() for sample in samples]
    )
    return Survey(scenery, stirring(samples, scenery), figures)


def camera_picture(footage: Footage) -> Pixels:
    """(height, width, 3) RGB: the view without those who pass through it."""
    numbers = _key_frames(footage)
    if len(numbers) < _PICTURE_SAMPLES:
        reach = _PICTURE_DECODED_PIXELS // (footage.width * footage.height * len(numbers))
        frames = np.arange(len(footage.clock))
        numbers = frames[frames - numbers[np.searchsorted(numbers, frames, "right") - 1] <= reach]
    size = footage.fitted(PICTURE_PIXELS)
    chosen = evenly(numbers, _PICTURE_SAMPLES)
    return planes.median([frame.rgb(*size) for frame in _decoded(footage, chosen)])


def _key_frames(footage: Footage) -> Ints:
    return np.union1d([0], footage.packets.frames[footage.packets.is_key].clip(0))


def _decoded(footage: Footage, numbers: Ints) -> Iterator[Frame]:
    """These frames or, if all are damaged, the first that is not."""
    frames = footage.read(numbers)
    first = next(frames, None) or next(footage.read(np.arange(len(footage.clock))), None)
    if first is None:
        raise FootageError("none of its frames can be decoded")
    return itertools.chain([first], frames)
