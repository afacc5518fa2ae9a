"""What an index run tells its caller, as it goes and at the end."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from trackcore.video import StartSource, State

Stage = Literal["reading", "downloading", "tracking"]


@dataclass(frozen=True, slots=True)
class Progress:
    """New files are first read, to identify and group them, and then tracked.

    In between, the first run ever downloads the model. `done` and `total` are seconds of footage
    while tracking, and otherwise bytes.
    """

    stage: Stage
    files_done: int
    files_total: int
    done: float
    total: float


@dataclass(frozen=True, slots=True, kw_only=True)
class FileReport:
    """One file's outcome. In a dry run, `state` is None for each file that would be tracked."""

    file: str
    state: State | None
    reason: str | None = None
    camera: str | None = None
    moved_from: str | None = None
    """The camera that it was in before, if that is another."""
    on_panorama: bool = False
    video_id: int | None = None
    tracks: int = 0
    seconds: float = 0.0
    started_at: datetime | None = None
    start_source: StartSource | None = None
    start_note: str | None = None
    """Why it is undated, or how its start came to differ from the one that it claims."""
    time_zone: str | None = None


@dataclass(slots=True)
class IndexReport:
    """What became of each file that the run met, and what that did to the archive.

    Attributes:
        indexed: the videos that were tracked, wholly or in part.
        tracks: how many they have in all. One that crosses several counts once.
        failed: the videos that could not be, now or, unchanged, in an earlier run.
        unchanged: how many were in the archive already, here or under another name.
        redated: those of them that now start at another time, as after a change of name.
        tracked_otherwise: how many of those were left because of another detector or tracker.
        outside_range: how many lie outside the times asked for.
        suspects: large files that are not readable as video, but might be footage.
        passed_over: how many other files are not video.
        removed: how many were left out, because they have been removed from the archive.
        own_videos: how many were left out, because they are trackgrep's clips or previews.
        shorter_copies: files that were left out, because each is the beginning of another.
        displaced: the names of videos whose file now holds another recording. Their tracks stay.
        lost_track_corrections: how many splits, joins and drops could not be made again.
        lost_labels, lost_marks, lost_corrections: how many found no object in the new tracks or,
            for a label, had its track joined to one with another.
        displaced_labels: how many of the `lost_labels` are of that second kind.
        model_problem: why the default model was not to be had, if the run needed it. It then went
            by motion alone, and left the videos that have tracks by a model as they were.
        by_motion_alone: how many of the archive's videos were tracked without it, now or earlier.
            A watch counts only those that the run met. A run without paths tracks them again.
    """

    indexed: list[FileReport] = field(default_factory=list)
    tracks: int = 0
    failed: list[FileReport] = field(default_factory=list)
    unchanged: int = 0
    redated: list[FileReport] = field(default_factory=list)
    tracked_otherwise: int = 0
    outside_range: int = 0
    suspects: list[str] = field(default_factory=list)
    passed_over: int = 0
    removed: int = 0
    own_videos: int = 0
    shorter_copies: list[str] = field(default_factory=list)
    displaced: list[str] = field(default_factory=list)
    lost_labels: int = 0
    lost_marks: int = 0
    lost_corrections: int = 0
    lost_track_corrections: int = 0
    model_problem: str | None = None
    by_motion_alone: int = 0
    displaced_labels: int = 0


class Meter:
    """Adds up the progress of one stage of a run.

    Workers' threads report parts; only the run's own thread calls `tick` and `file_done`.
    """

    def __init__(
        self,
        stage: Stage,
        amounts: Mapping[Any, float],
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        self._stage, self._amounts, self._on_progress = stage, amounts, on_progress
        self._total = sum(amounts.values())
        self._done = 0.0
        self._parts: dict[Hashable, dict[Hashable, float]] = {}
        self._finished: set[Hashable] = set()

    def part_done(self, file: Hashable, part: Hashable, weight: float, share: float) -> None:
        """A part that makes up `weight` of a file has got `share` of the way."""
        if file not in self._finished:
            self._parts.setdefault(file, {})[part] = weight * share * self._amounts[file]

    def file_done(self, file: Hashable) -> None:
        self._finished.add(file)
        self._parts.pop(file, None)
        self._done += self._amounts[file]
        self.tick()

    def tick(self) -> None:
        if self._on_progress:
            begun = sum(sum(list(parts.values())) for parts in list(self._parts.values()))
            done = min(self._done + begun, self._total)
            files = len(self._finished), len(self._amounts)
            self._on_progress(Progress(self._stage, *files, done, self._total))
