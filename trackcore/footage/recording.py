"""Copying a camera's RTSP stream into dated segments, without decoding it.

A segment is Matroska, which holds every codec that cameras send and can be read up to wherever it
was cut off. It is named for its start in UTC, where no hour repeats. A camera's address holds its
password, so no message or file gets any part of it.
"""

from __future__ import annotations

import itertools
import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream
from filelock import FileLock, Timeout

from trackcore.errors import ConflictError, FootageError, InvalidInputError
from trackcore.files import StrPath, display_path
from trackcore.footage.container import comment_of
from trackcore.text import split_address

logger = logging.getLogger(__name__)

SEGMENT_COMMENT = "trackgrep recording"
"""In the metadata of each segment. No file without it is ever deleted."""
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 10.0

_NAME = "%Y-%m-%d_%H-%M-%S.%fZ.mkv"
_SILENCE_SECONDS = 10.0
"""A camera that sends nothing for so long is taken to be gone."""
_JUMP_SECONDS = 10.0
"""Timestamps that move this much further than the time that has passed have been reset."""
_BACKLOG_SECONDS = 0.3
"""A new connection is read for this long before its first segment is dated."""
_JITTER_SECONDS = 0.05
"""A key frame that comes so much early still begins the next segment."""
_READING = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "protocol_whitelist": "tcp,tls,rtp",
    "fpsprobesize": "0",
}
_WRITING = {"cluster_time_limit": "500", "flush_packets": "1"}
_MILLISECOND = Fraction(1, 1000)


def record(
    url: str,
    folder: StrPath,
    *,
    segment_seconds: float = 60,
    keep_days: float | None = None,
    stop: threading.Event | None = None,
) -> None:
    """Record a camera's video until `stop` is set. Each outage is logged, and waited out.

    Args:
        segment_seconds: a new file is begun at the first key frame after so long.
        keep_days: delete the segments of this folder that are older. Other files are left alone.
    """
    _check(url, folder, segment_seconds, keep_days)
    folder, stop = Path(folder), stop or threading.Event()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".recording.lock").acquire(blocking=False)
    except Timeout:
        raise ConflictError(
            f'"{display_path(folder)}" is being recorded into; give each camera its own folder'
        ) from None
    with held:
        _Recorder(folder, segment_seconds, keep_days, stop).run(url)


def _check(url: str, folder: StrPath, segment_seconds: float, keep_days: float | None) -> None:
    parts = split_address(url, ("rtsp", "rtsps"))
    # A bare / ? or # ends the login early, and a piece of it would be looked up as the host.
    is_address = parts is not None and url.count("@") == parts.netloc.count("@")
    is_swapped = str(folder).lower().startswith(("rtsp:", "rtsps:"))
    if is_swapped or not is_address:
        raise InvalidInputError(
            "give an address like rtsp://user:password@host/path, and then a folder; "
            "in the password, write / ? # % as %2F %3F %23 %25, and in the path @ as %40"
        )
    if not 1 <= segment_seconds <= 86400:
        raise InvalidInputError(f"a segment lasts from 1 s to a day, not {segment_seconds:g} s")
    if keep_days is not None and not 0 < keep_days < math.inf:
        raise InvalidInputError(f"the days to keep must be more than 0, not {keep_days:g}")


class _Recorder:
    def __init__(
        self, folder: Path, segment_seconds: float, keep_days: float | None, stop: threading.Event
    ) -> None:
        self._folder, self._segment_seconds = folder, segment_seconds
        self._keep_days, self._stop = keep_days, stop
        self._has_recorded = False
        self._problem: str | None = None
        self._pause = 0.0

    def run(self, url: str) -> None:
        while not self._stop.wait(self._pause):
            self._delete_old()
            problem, is_refused = "the stream ended", False
            try:
                with av.open(url, "r", "rtsp", _READING, timeout=_SILENCE_SECONDS) as source:
                    self._copy(source)
            except FootageError as error:
                if not self._has_recorded:
                    raise
                problem = str(error)
            except (av.FFmpegError, OSError) as error:  # str(error) would show the address.
                is_refused = isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError)
                is_silent = isinstance(error, av.ExitError)
                problem = "the camera is silent" if is_silent else str(error.strerror)
            if is_refused and not self._has_recorded:  # More tries could lock the account.
                raise InvalidInputError("the camera refused the user name or the password")
            if problem != self._problem and not self._stop.is_set():
                logger.warning("not recording: %s; trying again until it works", problem)
            self._problem = problem
            self._pause = min(2 * self._pause, LONGEST_PAUSE_SECONDS) or FIRST_PAUSE_SECONDS

    def _copy(self, source: InputContainer) -> None:
        if not source.streams.video:
            raise FootageError("the camera's stream holds no video")
        stream = source.streams.video[0]
        packets = _timed_packets(source, stream)
        # What came while the stream was probed is read late. The packet that is read soonest after
        # its timestamp shows best when the stream's time began, on this machine's clock.
        backlog, until = [], time.time() + _BACKLOG_SECONDS
        for timed in packets:
            backlog.append(timed)
            if time.time() > until:
                break
        origin = min((origin for *_, origin in backlog), default=math.inf)
        segment = None
        try:
            for packet, seconds, own_origin in itertools.chain(backlog, packets):
                if self._stop.is_set():
                    break
                origin = min(origin, own_origin)
                # Success waits for the second key frame, since a full disk fails before that.
                if packet.is_keyframe and segment:
                    self._note_success()
                shortest = self._segment_seconds - _JITTER_SECONDS
                is_due = not segment or seconds - segment.start >= shortest
                if packet.is_keyframe and is_due:
                    if segment:
                        segment.close()
                    segment = _Segment(self._folder, origin + seconds, stream, seconds)
                    origin = math.inf  # It is found anew each time, as the two clocks drift apart.
                    logger.info("writing %s", display_path(segment.path))
                    self._has_recorded = True
                    self._delete_old(but=segment.path)
                if segment:
                    segment.write(packet)
        finally:
            if segment:
                segment.close()

    def _note_success(self) -> None:
        if self._problem:
            logger.warning("recording again")
        self._problem, self._pause = None, 0.0

    def _delete_old(self, but: Path | None = None) -> None:
        if self._keep_days is not None:
            before = time.time() - self._keep_days * 86400 - self._segment_seconds
            for path in own_segments(self._folder, before):
                try:
                    if path != but:
                        path.unlink()
                except OSError as error:
                    logger.warning("cannot delete %s: %s", display_path(path), error.strerror)


def own_segments(folder: Path, before: float) -> Iterator[Path]:
    """The files that `record` began before a Unix time: by their name, and by their metadata."""
    last_name = f"{datetime.fromtimestamp(max(before, 0), UTC):{_NAME}}"
    for path in folder.glob("????-??-??_??-??-??.??????Z.mkv"):
        if path.name < last_name and not path.is_symlink() and comment_of(path) == SEGMENT_COMMENT:
            yield path


def _timed_packets(
    source: InputContainer, stream: VideoStream
) -> Iterator[tuple[av.Packet[Any], float, float]]:
    """Each packet, its seconds into the stream, and an estimate of the stream's start in Unix time.

    The estimate is the time of reading less those seconds, so it is late by the packet's delay.
    The packets end where the timestamps jump, so that a new connection dates what follows.
    """
    last_origin = None
    for packet in source.demux(stream):
        if not packet.size:
            continue
        if packet.pts is None:  # FFmpeg may give the first packet no time; the stream's is 0 there.
            if last_origin is not None:
                continue
            packet.pts = 0
        seconds = float(packet.pts * packet.time_base)
        origin = time.monotonic() - seconds
        if last_origin is not None and abs(origin - last_origin) > _JUMP_SECONDS:
            return
        last_origin = origin
        yield packet, seconds, time.time() - seconds


class _Segment:
    """One file, whose time begins at its first key frame."""

    def __init__(self, folder: Path, moment: float, source: VideoStream, start: float) -> None:
        self.path = folder / f"{datetime.fromtimestamp(moment, UTC):{_NAME}}"
        self.start = start
        folder.mkdir(parents=True, exist_ok=True)
        self.path.touch(exist_ok=False)
        self._file = av.open(f"file:{self.path.absolute()}", "w", "matroska", _WRITING)
        self._file.metadata["comment"] = SEGMENT_COMMENT
        self._stream = self._file.add_stream_from_template(source)

    def write(self, packet: av.Packet[Any]) -> None:
        assert packet.pts is not None
        pts = round((packet.pts * packet.time_base - self.start) / _MILLISECOND)
        # Matroska keeps no decoding times, so they need only satisfy the muxer.
        packet.pts, packet.dts, packet.duration = max(pts, 0), 0, 0
        packet.time_base, packet.stream = _MILLISECOND, self._stream
        self._file.mux(packet)

    def close(self) -> None:
        with suppress(av.FFmpegError, OSError):  # On a full disk, what was written still plays.
            self._file.close()
        with suppress(OSError):
            if not self.path.stat().st_size:
                self.path.unlink()
