"""`Archive.index` and `Archive.watch`: index runs, and the work that follows each."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from indexer.networks.default_model import RETRY_SECONDS
from indexer.plan.discovery import Found, discover
from indexer.plan.options import IndexOptions
from indexer.plan.watch import Backlog, settled_files
from indexer.run.report import IndexReport, Progress
from indexer.run.run import index_files, workers_for
from indexer.run.workers import Workers
from trackcore.archive_folder import ArchiveFolder
from trackcore.errors import InvalidInputError, NotFoundError
from trackcore.store import locations
from trackcore.store.database import Store, open_store
from trackcore.store.locations import Location
from trackgrep.learning.classes import classify_new_tracks

_FEWEST_FILES_PER_WORKER = 4
"""In each run that takes part of a backlog."""


class Indexing:
    """Index runs into one archive.

    Args:
        opened: gives the archive's store, which it first creates if given `create=True`.
        prepare_search: is called after each run that has indexed a video.
    """

    def __init__(
        self,
        opened: Callable[..., Store],
        prepare_search: Callable[[], None],
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        self._opened, self._prepare_search, self._on_progress = opened, prepare_search, on_progress

    def once(self, paths: list[Path] | None, options: dict[str, Any]) -> IndexReport:
        """Index these files and folders or, with None, the archive's videos that are due."""
        chosen = IndexOptions(**options)
        found = None if paths is None else discover(paths)
        if found is not None and not (found.videos or found.unreadable):
            raise NotFoundError(f"no video among the {found.passed_over} files that were found")
        return self._dry_run(found, chosen) if chosen.dry_run else self._run(found, chosen)

    def watch(
        self,
        paths: list[Path],
        options: dict[str, Any],
        quiet_seconds: float,
        alerts: AbstractContextManager[Callable[[], None]] | None,
        before_run: Callable[[], None],
    ) -> Generator[IndexReport, None, None]:
        """Index the files as they settle.

        Args:
            alerts: sets the alerts on entry, and gives the function that checks them.
        """
        options = {"keep_removed": True, "model_retry_seconds": RETRY_SECONDS, **options}
        chosen = IndexOptions(**options)
        if chosen.dry_run or chosen.start:
            raise InvalidInputError("--watch goes with neither --dry-run nor --start")
        with alerts or nullcontext(lambda: None) as check, closing(workers_for(chosen)) as workers:
            backlog = self._backlog(workers) if alerts else None
            to_retry: dict[Location, bool] = {}
            for found in settled_files(paths, quiet_seconds, backlog):
                found.videos |= {place: to_retry[place] for place in to_retry if place.is_current}
                before_run()
                check()  # A search that has been saved meanwhile is set before its footage comes.
                report = self._run(found, chosen, workers)
                check()
                to_retry = self._left_undone(found)
                yield report

    def _left_undone(self, found: Found) -> dict[Location, bool]:
        """The files that met a passing failure, or that have grown and wait for their model."""
        with self._opened(create=False).reading() as db:
            return {p: found.videos[p] for p in locations.changed_among(db, found.videos)}

    def _backlog(self, workers: Workers) -> Backlog:
        with self._opened(create=False).reading() as db:
            return Backlog(locations.every(db), _FEWEST_FILES_PER_WORKER * workers.count)

    def _run(
        self, found: Found | None, options: IndexOptions, workers: Workers | None = None
    ) -> IndexReport:
        store = self._opened(create=found is not None)
        try:
            report = index_files(store, found, options, self._on_progress, workers)
        finally:  # What a stopped run has stored needs its classes too.
            classify_new_tracks(store)
        if report.indexed:
            self._prepare_search()
        return report

    def _dry_run(self, found: Found | None, options: IndexOptions) -> IndexReport:
        """It creates no archive: where there is none, an empty one stands in."""
        try:
            store = self._opened(create=False)
        except NotFoundError:
            if found is None:
                raise
        else:
            return index_files(store, found, options, self._on_progress)
        with (
            TemporaryDirectory() as folder,
            closing(open_store(ArchiveFolder(Path(folder)), None, create=True)) as empty,
        ):
            return index_files(empty, found, options, self._on_progress)
