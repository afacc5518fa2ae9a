"""Opening a file's video stream, and nothing that the file may point to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.video.stream import VideoStream

from trackcore.errors import FootageError

# Containers that hold their own pictures. Playlists and scripts (hls, concat, dash) would have the
# decoder open other files or addresses, and `tty` would render any text file as video.
_CONTAINERS = (
    "asf,av1,avi,dhav,dv,flv,gif,h263,h264,hevc,ifv,ingenient,ivf,jpeg_pipe,m4v,matroska,mjpeg,mov,"
    "mpeg,mpegts,mpegvideo,mpjpeg,mxf,mxg,nut,obu,ogg,rm,vc1,vvc,wtv,yuv4mpegpipe"
)
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file", "fflags": "+genpts"}


@contextmanager
def open_stream(path: Path) -> Iterator[VideoStream]:
    """The main video stream of a file. `stream.container` demuxes it."""
    try:
        # Without the prefix, a name with a colon is read as a protocol.
        container = av.open(
            f"file:{path.absolute()}", container_options=_OPTIONS, metadata_errors="replace"
        )
    except OSError as error:
        raise FootageError(f"cannot be opened ({error.strerror})") from error
    except av.FFmpegError as error:
        problem = "is empty" if path.stat().st_size == 0 else "is not a video, or is too damaged"
        raise FootageError(f"the file {problem}") from error
    with container:
        stream = container.streams.best("video")
        if not isinstance(stream, VideoStream):
            raise FootageError("the file holds no video stream")
        if stream.codec_context is None:
            raise FootageError("there is no decoder for its video format")
        yield stream
