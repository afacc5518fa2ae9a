"""Decoding chosen frames of a video file."""

from __future__ import annotations

import itertools
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from trackcore.arrays import Ints
from trackcore.errors import FootageError
from trackcore.footage.clock import FrameClock
from trackcore.footage.container import open_stream
from trackcore.footage.decoding import decode_leniently, decode_run, in_playing_order
from trackcore.footage.frame import Frame, Orientation
from trackcore.footage.packets import HIDDEN, MOST_REORDERED, NO_STAMP, PacketTable, demux, stamp_of

# A seek is not worth its risk for fewer packets than this: passing over them costs a millisecond.
_SEEK_BEYOND_PACKETS = 500
# Starting a hardware decoder is not worth it for less than about a second's work.
_HARDWARE_BEYOND_PIXELS = 1000 * 1920 * 1080


@dataclass(frozen=True, slots=True, eq=False)
class Footage:
    """A video file, scanned once. It holds no open file, so it can be sent to a worker.

    Attributes:
        width, height: pixels as a player shows them, after rotation and with square pixels.
        created_at: the container's creation time, in UTC.
        missing_frames: how many frames the container lists beyond those that are there.
        fps_assumed: the file gives neither timestamps nor a frame rate.
        is_plain: its container says all that a decoder needs, so it is opened without probing.
    """

    path: Path
    width: int
    height: int
    orientation: Orientation
    clock: FrameClock
    packets: PacketTable
    created_at: datetime | None
    missing_frames: int
    fps_assumed: bool = False
    is_plain: bool = False

    @classmethod
    def open(cls, path: Path) -> Self:
        """Scan a file, or raise `FootageError` with the reason why it is not readable."""
        with open_stream(path) as stream:
            packets, clock = PacketTable.scan(stream)
            missing = _missing_frames(stream, packets, clock)
            created_at = _creation_time(stream)
            is_assumed = path.is_dir() or _lacks_a_rate(stream)
            is_plain, pixel_aspect = _is_plain(stream), stream.sample_aspect_ratio or 1
        with open_stream(path, unprobed=is_plain) as stream:
            first = _first_frame(stream)
        size = round(first.width * pixel_aspect), first.height
        orientation = Orientation.of(first)
        size = orientation.size(*size)
        return cls(
            path, *size, orientation, clock, packets, created_at, missing, is_assumed, is_plain
        )

    def fitted(self, pixels: int) -> tuple[int, int]:
        """An even size of about `pixels` pixels, with the video's aspect ratio. Never upscales."""
        scale = min((pixels / (self.width * self.height)) ** 0.5, 1)
        return max(int(self.width * scale / 2), 1) * 2, max(int(self.height * scale / 2), 1) * 2

    def read(self, numbers: Ints, damaged: set[int] | None = None) -> Iterator[Frame]:
        """Decode the frames with these rising numbers, and as few others as the codec allows.

        A frame that cannot be decoded is left out. The numbers of frames that were met damaged,
        wanted or not, are added to `damaged`.
        """
        if len(numbers) == 0:
            return
        wanted = set(numbers.tolist())
        scaler = VideoReformatter()
        latest = HIDDEN
        for number, decoded in self._decode(numbers, wanted, set() if damaged is None else damaged):
            if number in wanted and number > latest:
                latest = number
                time = float(self.clock.knot_times[number])
                yield Frame(number, time, decoded, self.orientation, scaler)

    def skim(
        self, numbers: Ints, damaged: set[int], *, roughly: bool
    ) -> Iterator[tuple[int, Iterator[Frame]]]:
        """Decode frames of a video without B-frames, one group of pictures at a time.

        Each group comes with the number of its key frame, and what the caller leaves unread of it
        is not decoded.

        Args:
            roughly: deblock only the key frames. That saves a fifth, but errors build up.
        """
        frames, times, scaler = self.packets.frames, self.clock.knot_times, VideoReformatter()
        wanted, groups = set(numbers.tolist()), self.packets.is_key.cumsum()
        rows = self.rows_needed(numbers, 0)
        is_long = len(rows) * self.width * self.height > _HARDWARE_BEYOND_PIXELS
        with open_stream(self.path, unprobed=self.is_plain, on_hardware=is_long) as stream:
            codec = stream.codec_context
            codec.thread_count = 1
            codec.options = {"skip_loop_filter": "nokey" if roughly else "default"}
            packets = self.packets_at(stream, rows)
            for group, own in itertools.groupby(packets, lambda each: groups[each[0]]):
                numbered = ((int(frames[row]), packet) for row, packet in own)
                yield (
                    max(int(frames[groups.searchsorted(group)]), 0),
                    (
                        Frame(number, float(times[number]), decoded, self.orientation, scaler)
                        for number, decoded in decode_run(codec, numbered, wanted, damaged)
                        if number in wanted
                    ),
                )
                codec.flush_buffers()

    def _decode(
        self, numbers: Ints, wanted: Container[int], damaged: set[int]
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        frames = self.packets.frames
        with open_stream(self.path, unprobed=self.is_plain) as stream:
            codec = stream.codec_context
            codec.thread_count = 1
            unmarked_reordering = codec.has_b_frames and not self.packets.is_reordered
            spare = codec.reorder_depth + 1 if unmarked_reordering else 0
            rows = self.rows_needed(numbers, spare)
            keys = {int(frames[0]), *frames[self.packets.is_key].tolist()}
            packets = self.packets_at(stream, rows)
            for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
                # Frames that play before the key frame refer to packets that are left out.
                unreliable = range(
                    int(frames[run[0]]) + unmarked_reordering * MOST_REORDERED if run[0] else 0
                )
                numbered = (
                    (number, packet)
                    for row, packet in itertools.islice(packets, len(run))
                    if (number := int(frames[row])) not in unreliable or unmarked_reordering
                )
                errors: set[int] = set()
                decoded = decode_run(
                    codec, numbered, None if unmarked_reordering else wanted, errors
                )
                yield from in_playing_order(decoded, keys) if unmarked_reordering else decoded
                damaged.update(number for number in errors if number not in unreliable)

    def rows_needed(self, numbers: Ints, spare: int) -> Ints:
        """The rows of the packet table to decode: from each frame's key frame to the frame.

        A `spare` above 0 adds that many packets after each frame, and starts one key frame earlier,
        as `in_playing_order` needs.
        """
        frames = self.packets.frames
        own_rows = np.argsort(frames, kind="stable")[np.count_nonzero(frames == HIDDEN) :][numbers]
        if spare:
            numbers = frames[self.packets.key_rows_for(numbers - MOST_REORDERED)] - 1
        key_rows = self.packets.key_rows_for(numbers)
        edges = np.zeros(len(frames) + 1, np.int64)
        np.add.at(edges, np.minimum(key_rows, own_rows), 1)
        np.add.at(edges, np.minimum(own_rows + 1 + spare, len(frames)), -1)
        return np.flatnonzero(edges.cumsum() > 0)

    def packets_at(self, stream: VideoStream, rows: Ints) -> Iterator[tuple[int, av.Packet[Any]]]:
        """Demux the packets in these rising rows, seeking to the first if it is far in."""
        remaining = iter(rows.tolist())
        target = next(remaining)
        packets = self._seek(stream, target) if target > _SEEK_BEYOND_PACKETS else None
        for row, packet in packets or enumerate(demux(stream)):
            if row == target:
                yield row, packet
                if (target := next(remaining, -1)) < 0:
                    return

    def _seek(self, stream: VideoStream, row: int) -> Iterator[tuple[int, av.Packet[Any]]]:
        """Packets with their rows, starting at `row` or before.

        In some files a seek lands too late or fails. So it is trusted only if the packet of `row`
        then appears, and otherwise the file is read from its start.
        """
        assert isinstance(stream.container, InputContainer)
        stamps, sizes = self.packets.stamps, self.packets.sizes
        if stamps[row] != NO_STAMP and np.count_nonzero(stamps == stamps[row]) == 1:
            with suppress(av.FFmpegError):
                stream.container.seek(int(stamps[row - _SEEK_BEYOND_PACKETS // 2]), stream=stream)
                packets = demux(stream)
                for packet in itertools.islice(packets, row + 1):
                    if (stamp_of(packet), packet.size) == (stamps[row], sizes[row]):
                        yield from enumerate(itertools.chain([packet], packets), row)
                        return
        with open_stream(self.path) as reopened:
            yield from enumerate(demux(reopened))


def _is_plain(stream: VideoStream) -> bool:
    """MP4 and Matroska describe H.264 and H.265 in full, except for how frames are reordered."""
    codec, name = stream.codec_context, stream.container.format.name
    is_described = name.startswith(("mov", "matroska")) and len(stream.container.streams.video) == 1
    return is_described and codec.name in ("h264", "hevc") and not codec.has_b_frames


def _lacks_a_rate(stream: VideoStream) -> bool:
    """A raw stream has no timestamps, but its headers may still state a frame rate."""
    is_raw = stream.container.format.flags & av.format.Flags.no_timestamps.value
    return bool(is_raw) and not stream.codec_context.framerate


def _first_frame(stream: VideoStream) -> av.VideoFrame:
    for packet in itertools.chain(demux(stream), [None]):
        for frame in decode_leniently(stream.codec_context, packet):
            return frame
    raise FootageError("none of its frames can be decoded")


def _missing_frames(stream: VideoStream, packets: PacketTable, clock: FrameClock) -> int:
    """How many frames the container promises beyond those that are there."""
    last_stamp = int(packets.stamps.max())
    if stream.container.format.name == "avi":  # Its count includes a blank for each dropped frame.
        return max(stream.frames - max(last_stamp + 1, len(packets.frames)), 0)
    # Matroska gives a length instead.
    if length := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", "")):
        hours, minutes, seconds = map(float, length.groups())
        absent = hours * 3600 + minutes * 60 + seconds - last_stamp * float(stream.time_base or 0)
        step = max(clock.frame_seconds, 0.001)
        return round(absent / step) - 1 if absent > max(1, 3 * step) else 0
    if stream.frames and "mp4" in stream.container.format.name:
        # Its count includes frames that its edit list leaves out, and may be one of fields. So the
        # bytes that its index lists are compared with those that were read.
        listed = np.cumsum([entry.size for entry in stream.index_entries])
        return int(np.count_nonzero(listed > packets.sizes.sum(dtype=np.int64)))
    return max(stream.frames - len(packets.frames), 0)


def creation_time(path: Path) -> datetime | None:
    """A file's `Footage.created_at`, without scanning it."""
    with open_stream(path) as stream:
        return _creation_time(stream)


def _creation_time(stream: VideoStream) -> datetime | None:
    with suppress(ValueError):
        created = datetime.fromisoformat(stream.container.metadata.get("creation_time", ""))
        # A recorder with no clock set counts from 1904 or 1970.
        if 1970 < created.year < 2100:
            return created.replace(tzinfo=created.tzinfo or UTC).astimezone(UTC)
    return None
