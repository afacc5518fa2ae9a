"""Step one of indexing: a look at a few frames from all over a video."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from indexer import planes
from indexer.detect.blobs import Blobs
from indexer.detect.foreground import Subtractor
from indexer.detect.light import in_one_light
from indexer.detect.scenery import emptiest, stirring
from indexer.keyframes import FAST_SECONDS, choose_keyframes, evenly
from indexer.motion.glance import Glance
from indexer.motion.layout import Motion, lay_out
from indexer.motion.stage import Stage
from indexer.motion.staging import staged
from trackcore.arrays import Ints, Pixels
from trackcore.errors import FootageError
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage

ANALYSED_PIXELS = 384 * 288

_SAMPLES = 21
_FEW_SAMPLES = 3
_THOROUGH_SAMPLES = 240
_PLENTY_OF_KEY_FRAMES = 100


@dataclass(frozen=True, slots=True, eq=False)
class Survey:
    """What a video shows, at the size at which it is analysed. A panning one shows a panorama.

    Attributes:
        scenery: the view, as empty as it was seen, in the form of `indexer.planes`.
        stirs: (height, width) 1 where anything was seen to move.
        figures: what was seen besides the scenery.
        stage: how the camera moves.
    """

    scenery: Pixels
    stirs: Pixels
    figures: Blobs
    stage: Stage

    @property
    def size(self) -> tuple[int, int]:
        """The width and height."""
        return self.stirs.shape[1], self.stirs.shape[0]

    @property
    def roams(self) -> bool:
        """Whether the camera travels or cuts, so that its frames come as they were recorded."""
        return self.stage.motion == Motion.ROAMING


def survey(
    footage: Footage, *, thorough: bool = False, on_frame: Callable[[], None] = lambda: None
) -> Survey:
    """Unless `thorough`, or they show that the camera turns, only a few key frames are decoded.

    So for a still camera this costs little beside tracking, and no more for a day.
    """
    size, times, pictures = footage.fitted(ANALYSED_PIXELS), [], []
    for frame in decoded(footage, _sample_frames(footage, thorough)):
        times.append(frame.time)
        pictures.append(planes.stack(*frame.yuv(*size)))
        on_frame()
    glances = [Glance(planes.split(picture)[0]) for picture in pictures]
    layout = lay_out(glances)
    is_one_view = layout.motion in (Motion.STILL, Motion.SHAKING) and len(layout.poses) == len(
        times
    )
    # A short video that fades in may have no key frame but its black first one.
    is_blank = len(times) < _FEW_SAMPLES and not any(len(g.landmarks.points) for g in glances)
    if not thorough and (is_blank or not is_one_view):
        return survey(footage, thorough=True, on_frame=on_frame)
    stage, samples = staged(footage, layout, times, pictures, thorough, _SAMPLES)
    samples = in_one_light(samples)
    scenery = emptiest(samples)
    subtractor = Subtractor(scenery, samples)
    figures = Blobs.concatenate(
        [Blobs.of(subtractor.foreground(sample)).without_fragments() for sample in samples]
    )
    return Survey(scenery, stirring(samples, scenery), figures, stage)


def _sample_frames(footage: Footage, thorough: bool) -> Ints:
    numbers = key_frames(footage)
    if thorough and len(numbers) < _PLENTY_OF_KEY_FRAMES:
        numbers = choose_keyframes(footage, 0, footage.clock.seconds, FAST_SECONDS)
    return evenly(numbers, _THOROUGH_SAMPLES if thorough else _SAMPLES)


def key_frames(footage: Footage) -> Ints:
    return np.union1d([0], footage.packets.frames[footage.packets.is_key].clip(0))


def decoded(footage: Footage, numbers: Ints) -> Iterator[Frame]:
    """These frames or, if all are damaged, the first that is not."""
    frames = footage.read(numbers)
    first = next(frames, None) or next(footage.read(np.arange(len(footage.clock))), None)
    if first is None:
        raise FootageError("none of its frames can be decoded")
    return itertools.chain([first], frames)
