"""What a track file holds, whatever its format, and the protocol of its reader."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from trackcore.appearance import UNKNOWN, Appearance, checked_class
from trackcore.arrays import Flags, Floats, Ints
from trackcore.errors import InvalidInputError
from trackcore.footage.clock import FrameClock
from trackcore.store.tracks import NewTrack
from trackcore.track import Trajectory

_NO_CLASS = ("", "-1", "-", "nan", "na", "n/a", "#n/a", "null", "none")


@dataclass(frozen=True, slots=True, eq=False)
class Labels:
    """A column of text, as (n,) positions in the list of its distinct values."""

    codes: Ints
    names: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        known: dict[str, int] = {}
        codes = np.fromiter((known.setdefault(text, len(known)) for text in texts), np.int32)
        return cls(codes, list(known))

    def __getitem__(self, rows: Ints | Flags) -> Self:
        return type(self)(self.codes[rows], self.names)


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Sightings:
    """One row for each object in each frame of one video, in any order.

    Attributes:
        frames: (n,) counted from 0, whatever the file counts from.
        boxes: (n, 4) left, top, right and bottom in pixels. A bare point is a box of no size.
        ids: None for detections that no tracker has joined yet.
        classes: what each row's object is. A track takes the class of most of its rows.
        seconds: (n,) each row's time, where the file gives it.
        video: the video's name, where one file holds several.
        size, fps, start: the picture's width and height, the frame rate and the time of the first
            frame, where the file gives them.
        ids_span_videos: whether an id means the same object in each of the file's videos.
        exported_as: the video's name in the archive that the file was exported from.
    """

    frames: Ints
    boxes: Floats
    ids: Labels | None
    routes: Labels | None = None
    classes: Labels | None = None
    seen: Flags | None = None
    seconds: Floats | None = None
    first_frame_number: int = 1
    video: str | None = None
    size: tuple[int, int] | None = None
    fps: float | None = None
    start: datetime | None = None
    ids_span_videos: bool = False
    exported_as: str | None = None

    def tracks(self, size: tuple[int, int], clock: FrameClock) -> Iterator[NewTrack]:
        """The rows gathered by id, in picture fractions and seconds."""
        assert self.ids is not None
        order = self._by_id_and_frame(self.ids)
        codes = self.ids.codes[order]
        scale = np.tile(size, 2)
        for rows in np.split(order, np.flatnonzero(np.diff(codes)) + 1):
            seen = np.ones(len(rows), bool) if self.seen is None else self.seen[rows]
            times = clock.times_of(self.frames[rows])
            source_id = self.ids.names[self.ids.codes[rows[0]]]
            trajectory = Trajectory(times, self.boxes[rows] / scale, seen)
            yield NewTrack(
                trajectory, source_id, self._route(rows, source_id), self._appearance(rows)
            )

    def _by_id_and_frame(self, ids: Labels) -> Ints:
        """The rows in order, without those that repeat another exactly."""
        order = np.lexsort((self.frames, ids.codes))
        is_repeat = (np.diff(ids.codes[order]) == 0) & (np.diff(self.frames[order]) == 0)
        earlier, later = order[:-1][is_repeat], order[1:][is_repeat]
        for row in later[(self.boxes[earlier] != self.boxes[later]).any(axis=1)][:1]:
            raise InvalidInputError(
                f'track "{ids.names[ids.codes[row]]}" is in two places in frame '
                f"{self.frames[row] + self.first_frame_number}; give each object its own id"
            )
        return order[np.concatenate([[True], ~is_repeat])]

    def _appearance(self, rows: Ints) -> Appearance:
        if self.classes is not None:
            for code, _ in Counter(self.classes.codes[rows].tolist()).most_common():
                if name := class_in(self.classes.names[code]):
                    return Appearance(name)
        return UNKNOWN

    def _route(self, rows: Ints, source_id: str) -> str | None:
        if self.routes is None:
            return None
        names = {self.routes.names[code] for code in set(self.routes.codes[rows].tolist())} - {""}
        if len(names) > 1:
            raise InvalidInputError(
                f'track "{source_id}" has several routes ({", ".join(sorted(names))}); give it one'
            )
        return next(iter(names), None)


def class_in(cell: str) -> str:
    """The class that a cell names, or "" for the ways in which tools write that there is none."""
    return "" if cell.strip().lower() in _NO_CLASS else checked_class(cell)


class TrackFormat(Protocol):
    """A reader of one kind of track file."""

    def recognises(self, path: Path) -> bool:
        """Whether the start of the file looks like this format."""

    def read(self, path: Path) -> list[Sightings]:
        """The rows of each video in the file, or `InvalidInputError` with the cause."""
