"""Decoding chosen frames of a video file."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator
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
from trackcore.footage.frame import Frame
from trackcore.footage.packets import HIDDEN, NO_STAMP, PacketTable, demux, stamp_of

# A seek is not worth its risk for fewer packets than this: passing over them costs a millisecond.
_SEEK_BEYOND_PACKETS = 500


@dataclass(frozen=True, slots=True, eq=False)
class Footage:
    """A video file, scanned once. It holds no open file, so it can be sent to a worker.

    Attributes:
        width, height: pixels as a player shows them, after rotation and with square pixels.
        created_at: the container's creation time, in UTC.
        missing_frames: how many frames the container lists beyond those that are there.
    """

    path: Path
    width: int
    height: int
    quarter_turns: int
    clock: FrameClock
    packets: PacketTable
    created_at: datetime | None
    missing_frames: int

    @classmethod
    def open(cls, path: Path) -> Self:
        """Scan a file, or raise `FootageError` with the reason why it is not readable."""
        with open_stream(path) as stream:
            packets, clock = PacketTable.scan(stream)
            # An AVI file's count includes the empty chunks that stand for dropped frames.
            is_avi = stream.container.format.name == "avi"
            present = int(packets.stamps.max()) + 1 if is_avi else 0
            missing = max(stream.frames - max(present, len(packets.frames)), 0)
            created_at = _creation_time(stream)
        with open_stream(path) as stream:
            first = next((f for packet in demux(stream) for f in _decode(stream, packet)), None)
            first = first or next(iter(_decode(stream, None)), None)
            if first is None:
                raise FootageError("none of its frames can be decoded")
            size = round(first.width * (stream.sample_aspect_ratio or 1)), first.height
        turns = round(first.rotation / 90) % 4
        width, height = reversed(size) if turns % 2 else size
        return cls(path, width, height, turns, clock, packets, created_at, missing)

    def fitted(self, pixels: int) -> tuple[int, int]:
        """An even width and height of this shape, with about `pixels` in all and never enlarged."""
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
                yield Frame(number, time, decoded, self.quarter_turns, scaler)

    def _decode(
        self, numbers: Ints, wanted: set[int], damaged: set[int]
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        with open_stream(self.path) as stream:
            codec = stream.codec_context
            codec.thread_count = 1
            # Raw streams and AVI reorder frames without saying so. There, frames are numbered in
            # the order in which they leave the decoder, so none may be skipped.
            counting = codec.has_b_frames and not self.packets.is_reordered
            rows = self.rows_needed(numbers, spare=codec.reorder_depth + 1 if counting else 0)
            pending: list[int] = []
            for row, packet in itertools.chain(self.packets_at(stream, rows), [(-1, None)]):
                number = int(self.packets.frames[row])
                if packet is not None:
                    packet.pts, packet.dts = number, None
                    codec.skip_frame = "DEFAULT" if counting or number in wanted else "NONREF"
                try:
                    frames = codec.decode(packet)
                except av.FFmpegError:
                    damaged.add(number)
                    continue
                if counting and packet is not None:
                    heapq.heappush(pending, number)
                for frame in frames:
                    shown = heapq.heappop(pending) if pending else frame.pts
                    if shown is not None:
                        if frame.is_corrupt:
                            damaged.add(shown)
                        yield shown, frame

    def rows_needed(self, numbers: Ints, spare: int) -> Ints:
        """The packets from each wanted frame's key frame up to its own, and `spare` more."""
        frames = self.packets.frames
        own_rows = np.argsort(frames, kind="stable")[np.count_nonzero(frames == HIDDEN) :][numbers]
        edges = np.zeros(len(frames) + 1, np.int64)
        np.add.at(edges, np.minimum(self.packets.key_rows_for(numbers), own_rows), 1)
        np.add.at(edges, np.minimum(own_rows + 1 + spare, len(frames)), -1)
        return np.flatnonzero(edges.cumsum() > 0)

    def packets_at(self, stream: VideoStream, rows: Ints) -> Iterator[tuple[int, av.Packet[Any]]]:
        """The packets in these rising rows: by a seek where it can be verified, else in order."""
        remaining = iter(rows.tolist())
        target = next(remaining)
        packets = self._seek(stream, target) if target > _SEEK_BEYOND_PACKETS else None
        for row, packet in packets or enumerate(demux(stream)):
            if row == target:
                yield row, packet
                if (target := next(remaining, -1)) < 0:
                    return

    def _seek(self, stream: VideoStream, row: int) -> Iterator[tuple[int, av.Packet[Any]]]:
        """Numbered packets from `row` or before. Seeks land late in some files, or not at all."""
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
        with open_stream(self.path) as from_the_top:
            yield from enumerate(demux(from_the_top))


def _decode(stream: VideoStream, packet: av.Packet[Any] | None) -> list[av.VideoFrame]:
    try:
        return stream.codec_context.decode(packet)
    except av.FFmpegError:
        return []


def _creation_time(stream: VideoStream) -> datetime | None:
    with suppress(ValueError):
        created = datetime.fromisoformat(stream.container.metadata.get("creation_time", ""))
        # A recorder with no clock set counts from 1904 or 1970.
        if created.year > 1970:
            return created.replace(tzinfo=created.tzinfo or UTC).astimezone(UTC)
    return None
