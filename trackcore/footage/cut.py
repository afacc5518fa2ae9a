"""Cutting a piece out of a recording without encoding it again."""

from pathlib import Path

import av
import numpy as np

from trackcore.arrays import Ints
from trackcore.errors import FootageError
from trackcore.files import published
from trackcore.footage.container import open_stream
from trackcore.footage.reader import Footage
from trackcore.footage.writer import TICK


def cut_suffix(footage: Footage) -> str:
    """MP4 for the codecs that are at home in it. Matroska holds any other."""
    with open_stream(footage.path) as stream:
        return ".mp4" if stream.codec_context.name in ("h264", "hevc") else ".mkv"


def write_cut(path: Path, footage: Footage, frames: Ints) -> None:
    """Copy the packets of these rising frames, from the key frame before the first of them."""
    if footage.path.is_dir():
        raise FootageError(f"{footage.path.name} is a folder of pictures; take the clip instead")
    rows = footage.rows_needed(frames, spare=0)
    numbers = footage.packets.frames[rows]
    shown, decoded = _stamps(footage, numbers)
    try:
        with (
            open_stream(footage.path) as source,
            published(path) as draft,
            av.open(f"file:{draft.absolute()}", "w") as container,
        ):
            copy = container.add_stream_from_template(source, opaque=True)
            for (_, packet), pts, dts in zip(
                footage.packets_at(source, rows), shown.tolist(), decoded.tolist(), strict=False
            ):
                packet.time_base, packet.pts, packet.dts = TICK, pts, dts
                packet.duration = round(footage.clock.frame_seconds / TICK)
                packet.stream = copy
                container.mux(packet)
    except (av.FFmpegError, ValueError) as error:
        raise FootageError(
            f"{footage.path.name} cannot be cut without encoding it again; take the clip instead"
        ) from error


def _stamps(footage: Footage, numbers: Ints) -> tuple[Ints, Ints]:
    """When each packet is shown and decoded, in ticks of the repaired clock.

    Packets that the recording hides come before time 0, so they stay hidden.
    """
    ticks = np.rint(footage.clock.times_of(numbers) / float(TICK)).astype(np.int64)
    hidden = numbers < 0
    ticks -= ticks[~hidden].min()
    ticks[hidden] = np.arange(-np.count_nonzero(hidden), 0) * round(0.01 / TICK)
    in_order = np.sort(ticks)
    return ticks, in_order - (in_order - ticks).max()
