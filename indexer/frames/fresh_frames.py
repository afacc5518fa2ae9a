"""What packet sizes prove about a span's pictures, and so which have to be looked at.

A small packet proves nothing: a distant walker costs 20 bytes a frame, which noise hides, and a
constant bit rate spends the same on anything. Only an empty packet does, in which the encoder has
skipped every block, so that the picture is the last one again. Any other makes a *fresh* picture.
"""

import numpy as np

from indexer.frames.sampling import key_frames
from trackcore.arrays import Flags, Ints
from trackcore.footage.packets import HIDDEN
from trackcore.footage.reader import Footage

_HEADER_BYTES = 64
_PIXELS_A_SKIPPED_BYTE = 25_000
"""With the headers, this bounds an empty packet: 147 bytes at 1080p, where x264 writes 69."""
_HEADER_JITTER_BYTES = 4
"""A slice header's length varies with its quantiser."""
_SHORT_HEADER_SHARE = 0.15
"""So many empty packets may be shorter than the usual, as those just after a key frame are."""
_SHARPENING_SECONDS = 0.3
"""For so long, an encoder goes on sharpening a key frame."""
_PIXELS_A_DECODED_BYTE = 300
"""Copying so many skipped pixels takes as long as decoding a byte."""
_TICK_SECONDS = 0.13
"""An encoder takes no longer to draw a clock's new digit."""
_LARGEST_TICK = 3
"""A tick with more than so many times the usual bytes holds something else too."""


def changing_frames(footage: Footage) -> tuple[Flags, Flags]:
    """For each frame of a video without B-frames, whether it is fresh, and whether a mere tick.

    A tick is a brief change a second from the last or the next, as a burnt-in clock makes. Nor is
    a frame fresh if it only sharpens a key frame, with nothing else in its group or the one before.
    """
    shown = footage.packets.frames != HIDDEN
    sizes, is_key = footage.packets.sizes[shown], footage.packets.is_key[shown]
    is_coded = ~is_key & (sizes > _empty_bytes(sizes, footage.width * footage.height))
    is_tick = _ticks(sizes, is_coded, footage)
    is_other = is_coded & ~is_tick
    is_empty, groups = _empty_groups(footage, is_other)
    is_sharpening = (is_empty & np.r_[True, is_empty[:-1]])[groups]
    return is_key | (is_other & ~is_sharpening), is_tick


def in_empty_groups(footage: Footage, is_fresh: Flags) -> Flags:
    """For each frame, whether its group of pictures holds only its key frame, and ticks."""
    is_empty, groups = _empty_groups(footage, is_fresh)
    return is_empty[groups]


def frames_to_check(footage: Footage, samples: Ints, is_fresh: Flags, most_unseen: int) -> Ints:
    """The frames that are cheapest to decode and leave at most so many pictures unseen in a row.

    So a group of pictures is decoded only as far as it matters, and one that is empty may be
    passed over, key frame and all.

    Args:
        samples: the frames that would be analysed. The first and the last picture among them are
            always checked.
    """
    keys, sizes = key_frames(footage), footage.packets.sizes[footage.packets.frames != HIDDEN]
    frames = np.union1d(samples, keys[(keys > samples[0]) & (keys < samples[-1])])
    is_new = np.diff(is_fresh.cumsum()[frames], prepend=-1) > 0
    pictures = frames[is_new]
    groups = keys.searchsorted(pictures, "right") - 1
    work = np.r_[0, np.cumsum(sizes + footage.width * footage.height / _PIXELS_A_DECODED_BYTE)]
    starts, ends = work[keys[groups]].tolist(), work[pictures + 1].tolist()
    # Stillness can begin only at a checked frame, and most often does so after a busy group.
    is_busy = np.bincount(groups) > most_unseen + 1
    follows_busy = np.r_[False, (np.diff(groups) > 0) & is_busy[groups[:-1]]].tolist()

    # For each picture, the least work that gets there, and the picture that is then checked before.
    ways, firm = [(0.0, 0)], 0
    for at in range(1, len(pictures)):
        earlier = range(max(at - most_unseen - 1, firm), at)
        firm = at if follows_busy[at] else firm
        ways.append(min((ways[e][0] + ends[at] - max(starts[at], ends[e]), e) for e in earlier))
    checked = [len(pictures) - 1]
    while checked[-1]:
        checked.append(ways[checked[-1]][1])
    # A group's first two pictures are decoded anyway, and show soonest whether it is busy.
    firsts = groups.searchsorted(groups[checked])
    return pictures[np.unique([checked, firsts, np.minimum(firsts + 1, checked)])]


def _empty_groups(footage: Footage, is_fresh: Flags) -> tuple[Flags, Ints]:
    """Whether each group of pictures is empty once its key frame is sharp; each frame's group."""
    keys, times = key_frames(footage), footage.clock.knot_times
    groups = keys.searchsorted(np.arange(len(times)), "right") - 1
    is_late = times - times[keys[groups]] > _SHARPENING_SECONDS
    return np.bincount(groups, is_fresh & is_late) == 0, groups


def _empty_bytes(sizes: Ints, pixels: int) -> int:
    """The largest packet that holds nothing; 0 if all may hold something."""
    small = sizes[sizes <= _HEADER_BYTES + pixels / _PIXELS_A_SKIPPED_BYTE]
    if len(small) == 0:
        return 0
    least = np.quantile(small, _SHORT_HEADER_SHARE)
    return int(np.bincount(small[small <= least + _HEADER_JITTER_BYTES]).argmax()) + 1


def _ticks(sizes: Ints, is_coded: Flags, footage: Footage) -> Flags:
    times, step = footage.clock.knot_times, footage.clock.frame_seconds
    starts, ends = np.flatnonzero(np.diff(is_coded, prepend=False, append=False)).reshape(-1, 2).T
    is_a_second = abs(np.diff(times[starts], prepend=-np.inf, append=np.inf) - 1) < 1.5 * step
    is_tick = (is_a_second[:-1] | is_a_second[1:]) & (
        times[ends - 1] - times[starts] < _TICK_SECONDS
    )
    flags = np.zeros(len(sizes), bool)
    if is_tick.any():
        spent = np.add.reduceat(sizes * is_coded, starts, dtype=np.int64)
        is_tick &= spent <= _LARGEST_TICK * np.median(spent[is_tick])
        flags[is_coded] = is_tick.repeat(ends - starts)
    return flags
