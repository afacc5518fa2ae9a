"""Decoding a run of packets, and knowing each frame's number as it comes out.

A packet goes into the decoder with its frame number for a timestamp, and the frame carries it out.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import Any

import av

Numbered = tuple[int, av.VideoFrame]


def decode_run(
    codec: av.VideoCodecContext,
    packets: Iterable[tuple[int, av.Packet[Any]]],
    wanted: Container[int] | None,
    damaged: set[int],
) -> Iterator[Numbered]:
    """Decode numbered packets that follow each other from a key frame, and leave the codec fresh.

    With `wanted`, other frames are skipped unless one refers to them.
    """
    stands_alone = codec.name == "mjpeg"
    for number, packet in packets:
        is_wanted = wanted is None or number in wanted
        if stands_alone and not is_wanted:
            continue
        packet.pts, packet.dts = number, None
        codec.skip_frame = "DEFAULT" if is_wanted else "NONREF"
        try:
            frames = codec.decode(packet)
        except av.FFmpegError:
            damaged.add(number)
        else:
            yield from _numbered(frames, damaged)
    yield from _numbered(decode_leniently(codec, None), damaged)
    codec.flush_buffers()


def decode_leniently(
    codec: av.VideoCodecContext, packet: av.Packet[Any] | None
) -> list[av.VideoFrame]:
    try:
        return codec.decode(packet)
    except av.FFmpegError:
        return []


def in_playing_order(frames: Iterable[Numbered], keys: Container[int]) -> Iterator[Numbered]:
    """Renumbers frames that are numbered in the order of the file, which raw streams and AVI hide.

    A decoder gives frames in playing order, so they are counted. Each key frame sets the count
    right: it plays after all that are stored before it, and after those stored behind it that came
    out first. A decoder that starts at a key frame drops those, so trust the count from the second.
    """
    count = None
    since_key: list[int] = []
    for stored, frame in frames:
        if stored in keys:
            count, since_key = stored + sum(other > stored for other in since_key), []
        since_key.append(stored)
        if count is not None:
            yield count, frame
            count += 1


def _numbered(frames: list[av.VideoFrame], damaged: set[int]) -> Iterator[Numbered]:
    for frame in frames:
        if frame.pts is not None:
            if frame.is_corrupt:
                damaged.add(frame.pts)
            yield frame.pts, frame
