"""Which frames are analysed. The tracker fills in the others."""

import numpy as np

from trackcore.arrays import Ints
from trackcore.footage.packets import HIDDEN
from trackcore.footage.reader import Footage

KEYFRAME_SECONDS = 0.12


def choose_keyframes(footage: Footage, start: float, end: float) -> Ints:
    """The numbers of one frame for each `KEYFRAME_SECONDS`, and of the span's first and last.

    Of each interval's frames it takes the one that is stored first. Others are predicted from
    that one, so it has to be decoded anyway, while they often need not be.
    """
    frames = footage.packets.frames[footage.packets.frames != HIDDEN]
    times = footage.clock.knot_times[frames]
    inside = (times >= start) & (times <= end)
    frames, times = frames[inside], times[inside]
    if len(frames) == 0:
        return frames
    _, firsts = np.unique(np.floor(times / KEYFRAME_SECONDS + 1e-3), return_index=True)
    return np.union1d(frames[firsts], [frames.min(), frames.max()])
