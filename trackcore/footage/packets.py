"""A video's packets, listed without decoding them, and the frame times that follow from them.

Timestamps in recorders' files start late, reset, repeat or are absent. They are repaired here,
once. From then on a frame is known by its number, so every reader agrees on its time.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from trackcore.arrays import Flags, Floats, Ints
from trackcore.errors import FootageError
from trackcore.footage.clock import FrameClock

HIDDEN = -1
"""The frame number of a packet that is decoded but not shown, as before an edit list's start."""

NO_STAMP = -(2**63)
_ASSUMED_FRAME_SECONDS = 1 / 25
_MOST_REORDERED_FRAMES = 16


def demux(stream: VideoStream) -> Iterator[av.Packet[Any]]:
    """The stream's packets from its current position, up to the end or an unreadable place."""
    assert isinstance(stream.container, InputContainer)
    try:
        yield from (packet for packet in stream.container.demux(stream) if packet.size)
    except av.FFmpegError:
        return


def stamp_of(packet: av.Packet[Any]) -> int:
    return next((stamp for stamp in (packet.pts, packet.dts) if stamp is not None), NO_STAMP)


@dataclass(frozen=True, slots=True, eq=False)
class PacketTable:
    """One row for each packet, in the order of the file.

    Attributes:
        frames: the number of the frame that the packet holds, or `HIDDEN`.
        stamps: its timestamp as the file gives it, or `NO_STAMP`.
        sizes: its length in bytes.
        is_key: whether decoding can start at it.
    """

    frames: Ints
    stamps: Ints
    sizes: Ints
    is_key: Flags

    @classmethod
    def scan(cls, stream: VideoStream) -> tuple[Self, FrameClock]:
        rows = array("q")
        for p in demux(stream):
            rows.extend((stamp_of(p), p.duration or 0, p.size, p.is_keyframe, p.is_discard))
        stamps, durations, sizes, is_key, is_hidden = np.array(rows).reshape(-1, 5).T
        shown = is_hidden == 0
        if not shown.any():
            raise FootageError("the file holds no frames")

        tick_seconds = float(stream.time_base or 1)
        given_times = np.where(stamps == NO_STAMP, np.nan, stamps * tick_seconds)
        times = repair_times(given_times[shown], durations[shown] * tick_seconds)
        frames = np.full(len(stamps), HIDDEN, np.int32)
        frames[shown] = times.argsort(kind="stable").argsort()
        table = cls(frames, stamps.copy(), sizes.astype(np.int32), is_key != 0)
        return table, FrameClock.of_times(_strictly_rising(np.sort(times) - times.min()))

    @property
    def is_reordered(self) -> bool:
        """Whether the timestamps show frames stored in another order than they are played."""
        return bool((np.diff(self.frames[self.frames != HIDDEN]) < 0).any())

    def key_rows_for(self, frames: Ints) -> Ints:
        """For each frame, the row at which decoding must start."""
        rows = np.union1d([0], np.flatnonzero(self.is_key))
        key_frames = np.maximum.accumulate(self.frames[rows])
        return rows[np.maximum(np.searchsorted(key_frames, frames, side="right") - 1, 0)]


def repair_times(times: Floats, durations: Floats) -> Floats:
    """Give each packet a time: fill in the absent ones, and continue across a clock reset.

    Args:
        times: (n,) seconds in file order, NaN where absent.
        durations: (n,) seconds, 0 where absent.
    """
    steps = np.diff(np.sort(times[~np.isnan(times)]))
    known_steps = durations[durations > 0] if np.isnan(times).any() else steps[steps > 0]
    usual = float(np.median(known_steps)) if len(known_steps) else _ASSUMED_FRAME_SECONDS

    durations = np.where(durations > 0, durations, usual)
    elapsed = np.cumsum(durations) - durations
    stamped = np.flatnonzero(~np.isnan(times))
    if len(stamped) == 0:
        return elapsed
    anchors = stamped[np.maximum(np.searchsorted(stamped, np.arange(len(times)), "right") - 1, 0)]
    times = times[anchors] + (elapsed - elapsed[anchors])

    for reset in np.flatnonzero(np.diff(times) < -_MOST_REORDERED_FRAMES * usual) + 1:
        restart = times[reset : reset + _MOST_REORDERED_FRAMES].min()
        times[reset:] += times[:reset].max() + usual - restart
    return times


def _strictly_rising(times: Floats) -> Floats:
    """Sorted times with repeats moved apart, so that a time names one frame."""
    nudges = np.arange(len(times)) * 1e-4
    return np.maximum.accumulate(times - nudges) + nudges
