"""A shard: an immutable column store of one camera's tracks within a range of serials."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from retrieval.index.arrayfile import ArrayFile
from retrieval.index.grid import Bits, Grid, are_set
from retrieval.index.looks import ShardLooks
from retrieval.index.paths import Paths
from trackcore.arrays import Ints

if TYPE_CHECKING:
    from retrieval.index.prefilter import Prefilter

FORM_KEYS = ("trace", "outline")
"""What a shard's file calls the traces and the resampled paths."""

Indexes = dict[int, NDArray[np.uint8]]
"""The prefilter's serialised FAISS indexes, by the length of their subsequences."""


@dataclass(frozen=True, slots=True)
class ShardVersion:
    """A shard holds a camera's tracks from after one serial up to another, as of a revision."""

    archive_uuid: str
    camera_id: int
    aspect: float
    revision: int
    after_serial: int
    last_serial: int

    def metadata(self) -> dict[str, object]:
        return asdict(self)


class Shard:
    """Row i of each column is of the same track. Rows are in the order of the tracks' serials.

    Attributes:
        ids: what users know the tracks by. One that is written again keeps its id, so a later
            shard may hold the live row of an id that is masked here.
        video_ids: the video in which each track begins.
        starts, ends: seconds on the track's own clock.
        speeds, sizes: as `Query` defines them.
        breadths: the mean box's width over its height; 0 for bare points.
        heights: for each sample of `resampled`, the height of the box in `UNIT`s.
        doorways: (n, 2, 2) in `UNIT`s, the middle of an upright figure where it appeared and where
            it vanished. It is (0, 0) for any other box, and for one at the picture's edge.
        end_points: (n, 2, 2) the first and last point of `resampled`, which are read often.
        widths: the mean width of each track's boxes, in diagonals.
        uncut: (n, 2) the range of x, in diagonals, in which the picture's sides cut none of them.
        imported_routes: indices into `imported_names`, or -1.
        classes: indices into `class_names`, or -1, for the class that each was stored with.
        later_rows, later_video_ids, later_offsets: each segment after a track's first, by row.
        traces, resampled: each track's two forms, which `paths` describes.
    """

    def __init__(self, file: ArrayFile) -> None:
        self.file = file
        self.version = ShardVersion(**file.metadata["stamp"])
        self.imported_names: list[str] = file.metadata["imported_names"]
        arrays = file.arrays
        self.serials, self.ids = arrays["serials"], arrays["ids"]
        self.video_ids = arrays["video_ids"]
        self.starts, self.ends = arrays["starts"], arrays["ends"]
        self.speeds, self.sizes = arrays["speeds"], arrays["sizes"]
        self.breadths, self.heights = arrays["breadths"], arrays["heights"]
        self.doorways, self.end_points = arrays["doorways"], arrays["end_points"]
        self.widths, self.uncut = arrays["widths"], arrays["uncut"]
        self.imported_routes = arrays["imported_routes"]
        self.class_names: list[str] = file.metadata["class_names"]
        self.classes = arrays["classes"]
        self.later_rows, self.later_offsets = arrays["later_rows"], arrays["later_offsets"]
        self.later_video_ids = arrays["later_video_ids"]
        self.traces, self.resampled = (
            Paths(*(arrays[f"{form}_{part}"] for part in ("points", "times", "offsets")))
            for form in FORM_KEYS
        )
        self.looks = ShardLooks(arrays["look_numbers"], arrays["looks"])
        self.grid = Grid(arrays["grid"])
        self.indexes = {length: arrays[f"windows_{length}"] for length in file.metadata["windows"]}

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def prefilter(self) -> Prefilter | None:
        """None for a shard that is small enough to scan."""
        if not self.indexes:
            return None
        from retrieval.index.prefilter import Prefilter  # Small archives need not load FAISS.

        return Prefilter(self.indexes)

    def rows_of(self, track_ids: Ints) -> Ints:
        """The rows of these tracks. Ids that the shard lacks are skipped."""
        order, ids = self._by_id
        return order[_positions(ids, track_ids)]

    def rows_of_serials(self, serials: Ints) -> Ints:
        return _positions(self.serials, serials)

    @cached_property
    def _by_id(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.ids, kind="stable")
        return order, self.ids[order]

    def source_id(self, row: int) -> str | None:
        first, end = self.file.arrays["source_offsets"][row : row + 2].tolist()
        return self.file.arrays["source_text"][first:end].tobytes().decode() or None

    def handovers(self, row: int) -> list[tuple[int, float]]:
        """Each video that plays a part of the track, with its offset, as in `Track.handovers`."""
        first = [(int(self.video_ids[row]), 0.0)]
        if not len(self.later_rows):
            return first
        return first + [
            (int(self.later_video_ids[n]), float(self.later_offsets[n]))
            for n in range(*self.later_rows.searchsorted([row, row + 1]))
            if self.file.arrays["later_played"][n]
        ]


@dataclass(frozen=True, slots=True, eq=False)
class LiveShard:
    """A shard with a bitmap of its tracks that have not been removed since, and their number."""

    shard: Shard
    alive: Bits
    count: int

    def rows_of(self, track_ids: Ints) -> Ints:
        """The rows of those of these tracks that are alive here, in rising order."""
        rows = np.unique(self.shard.rows_of(track_ids))
        return rows[are_set(self.alive, rows)]


def _positions(rising: Ints, wanted: Ints) -> Ints:
    """Where the wanted numbers stand in a column. Those that it lacks are skipped."""
    places = np.searchsorted(rising, wanted)
    inside = places < len(rising)
    return places[inside][rising[places[inside]] == wanted[inside]]
