"""The pictures of a reel, decoded for the encoder."""

from collections.abc import Iterator, Sequence

from retrieval.clips.overlay import draw_moment
from retrieval.clips.reel import Excerpt, Reel
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage
from trackcore.footage.writer import Pictures
from trackcore.poses import Poses


def frames_of(
    excerpts: Sequence[Excerpt], footages: Sequence[Footage]
) -> Iterator[tuple[float, Frame, Poses]]:
    """Each frame that can be decoded, with its time on the reel's clock and its video's poses."""
    for excerpt, footage in zip(excerpts, footages, strict=True):
        times = dict(zip(excerpt.frames.tolist(), excerpt.times.tolist(), strict=True))
        for frame in footage.read(excerpt.frames):
            yield times[frame.number], frame, excerpt.poses


def pictures_of(
    reel: Reel, footages: Sequence[Footage], size: tuple[int, int], *, overlay: bool = False
) -> Pictures:
    """The reel as a player shows it, with its track's box and trail if `overlay`."""
    trajectory = reel.track.trajectory if overlay and reel.track else None
    # A damaged first frame would shift the whole clip against the times that we give out.
    start: float | None = float(reel.frame_times[0])
    for own_time, frame, poses in frames_of(reel.excerpts, footages):
        time, start = own_time if start is None else start, None
        if trajectory is None and frame.quarter_turns == 0:
            yield time, frame.decoded
        else:
            picture = frame.rgb(*size)
            if trajectory is not None:
                draw_moment(picture, poses.in_frame(trajectory, own_time), own_time)
            yield time, picture
