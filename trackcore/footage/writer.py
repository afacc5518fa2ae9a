"""Encoding video that any browser plays."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from trackcore.arrays import Pixels
from trackcore.errors import FootageError
from trackcore.files import published

_TICK = Fraction(1, 90_000)


def write_h264(path: Path, pictures: Iterable[tuple[float, Pixels]], *, crf: int = 23) -> None:
    """Write an MP4 file, H.264 in yuv420p with its index first, whole or not at all.

    Args:
        pictures: rising times in seconds, each with an RGB picture of one even size. The first
            picture is shown at time 0.
        crf: x264's constant rate factor; lower is better and larger.
    """
    options = {"movflags": "+faststart"}
    with (
        published(path) as draft,
        av.open(f"file:{draft.absolute()}", "w", format="mp4", options=options) as container,
    ):
        stream = container.add_stream("libx264", options={"preset": "superfast", "crf": str(crf)})
        assert isinstance(stream, av.VideoStream)
        stream.pix_fmt = "yuv420p"
        stream.codec_context.time_base = stream.time_base = _TICK
        stream.codec_context.max_b_frames = 0
        first_time = None
        for time, picture in pictures:
            if first_time is None:
                first_time = time
                stream.height, stream.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = round((time - first_time) / _TICK), _TICK
            container.mux(stream.encode(frame))
        if first_time is None:
            raise FootageError("no frame could be decoded in the time asked for")
        container.mux(stream.encode())
