"""Adding up the progress of one stage of a run."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Literal

from indexer.run.report import Progress


class Meter:
    """Workers' threads report parts; only the run's own thread calls `tick` and `file_done`."""

    def __init__(
        self,
        stage: Literal["reading", "tracking"],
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
