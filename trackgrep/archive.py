"""`Archive`, the Python interface. The command line and the web server only call it.

Decoders, numba and FAISS take a second or more to import, so each method imports what it needs.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self, Unpack

from trackcore.archive_folder import ArchiveFolder
from trackcore.errors import NotFoundError
from trackcore.files import StrPath, all_existing, existing
from trackcore.store.database import Store, open_store
from trackgrep.contents.status import Status, status_of

if TYPE_CHECKING:
    from datetime import datetime

    from numpy.typing import ArrayLike

    from indexer.formats.fitting import ImportSettings
    from indexer.formats.importing import Imported
    from indexer.formats.sightings import TrackFormat
    from indexer.run.report import IndexReport, Progress
    from retrieval.counting.places import PlaceCounter
    from retrieval.model.checks import CountedEvent
    from retrieval.model.counts import CountQuery, Counts, Crossing, ReportQuery
    from retrieval.model.query import Query
    from retrieval.model.results import Described, Histogram, Match, SearchResult
    from retrieval.model.unusual import UnusualQuery, UnusualResult
    from retrieval.search.evaluation import SearchScores
    from retrieval.search.searcher import Searcher
    from retrieval.unusual.ranking import Ranker
    from trackcore.store.losses import Losses
    from trackcore.track import Track
    from trackcore.video import Video
    from trackgrep.alerts.delivery import Alerting
    from trackgrep.alerts.ledger import Alerts
    from trackgrep.contents.cameras import Cameras
    from trackgrep.contents.corrections import Corrections
    from trackgrep.contents.exchange import Columns, ImportFacts, Sources
    from trackgrep.contents.import_preview import ImportPreview
    from trackgrep.contents.uploads import Uploads
    from trackgrep.indexing import Indexing
    from trackgrep.learning.classes import Classes
    from trackgrep.learning.detector import TrainedDetector
    from trackgrep.media.changes import ChangeQuery, Changes
    from trackgrep.media.clips import Clips
    from trackgrep.media.summaries import Form, Summary
    from trackgrep.reports.tables import Table
    from trackgrep.search.checks import Checks
    from trackgrep.search.places import Places
    from trackgrep.search.routes import Routes
    from trackgrep.search.saved_searches import SavedSearches

logger = logging.getLogger(__name__)


class Archive:
    """A folder that holds the tracks of some footage, and an index to search them by.

    Threads may share an archive, and several processes may have it open. A method that takes a
    query accepts the query object, its fields as keywords, or both, in which case the keywords win.

    Args:
        db: the address of a PostgreSQL database to keep the tables in, instead of the folder.
        create: create the archive now. Otherwise that waits until tracks are added.
    """

    def __init__(
        self, folder: StrPath = "trackgrep-archive", *, db: str | None = None, create: bool = False
    ) -> None:
        self.folder = Path(folder)
        self._paths = ArchiveFolder(self.folder.absolute())
        self.address = db
        self._store: Store | None = None
        self._opening = threading.Lock()
        if create:
            self._opened(create=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._store:
            self._store.close()

    @property
    def store(self) -> Store:
        return self._opened(create=False)

    @property
    def cameras(self) -> Cameras:
        from trackgrep.contents.cameras import Cameras

        return Cameras(self.store)

    @property
    def classes(self) -> Classes:
        from trackgrep.learning.classes import Classes

        return Classes(self.store, lambda: self.searcher)

    @property
    def corrections(self) -> Corrections:
        from trackgrep.contents.corrections import Corrections

        # The next search masks the few tracks that went, which is quicker than a new shard.
        return Corrections(self.store, self._classify_new_tracks)

    @property
    def routes(self) -> Routes:
        from trackgrep.search.routes import Routes

        return Routes(self.searcher.catalogue)

    @property
    def places(self) -> Places:
        from trackgrep.search.places import Places

        return Places(self.store)

    @property
    def searches(self) -> SavedSearches:
        from trackgrep.search.saved_searches import SavedSearches

        return SavedSearches(self.store)

    @cached_property
    def alerts(self) -> Alerts:
        from trackgrep.alerts.ledger import Alerts

        return Alerts(self.searcher)

    @property
    def checks(self) -> Checks:
        from trackgrep.search.checks import Checks

        return Checks(self.searcher)

    @property
    def uploads(self) -> Uploads:
        from trackgrep.contents.uploads import Uploads

        return Uploads(self.store)

    @cached_property
    def clips(self) -> Clips:
        from trackgrep.media.clips import Clips

        return Clips(self.store, self._paths.cache)

    @cached_property
    def searcher(self) -> Searcher:
        from retrieval.search.searcher import Searcher

        return Searcher(self.store, self._paths.index)

    def index(
        self,
        paths: StrPath | Iterable[StrPath] | None = None,
        *,
        on_progress: Callable[[Progress], None] | None = None,
        **options: Any,
    ) -> IndexReport:
        """Track what moves in video files and folders. Files that are indexed already are skipped.

        Args:
            paths: without any, the archive's videos that are due again, wherever they lie, and
                those that were tracked by motion alone for want of the model.
            on_progress: called on this thread several times a second. If it raises, the run
                stops, and the videos that were finished are kept.
            options: the fields of `IndexOptions`, such as `camera`, `tracker` and `workers`.
        """
        files = None if paths is None else all_existing(paths)
        return self._indexing(on_progress).once(files, options)

    def watch(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        quiet_seconds: float = 5,
        alerting: Alerting | None = None,
        before_run: Callable[[], None] = lambda: None,
        on_progress: Callable[[Progress], None] | None = None,
        **options: Any,
    ) -> Generator[IndexReport, None, None]:
        """Keep indexing each new file once it has stopped changing. Yields each run's report.

        The first covers all the files, and the others the new ones. Removed videos stay out.

        Args:
            alerting: the saved searches to check after each run, and whom to tell. With them, a
                backlog is indexed in short runs, newest files first.
            before_run: called when there are files to index. The run waits until it returns.
        """
        folders = all_existing(paths)
        alerts = alerting.started(self.alerts, self.clips, self.store) if alerting else None
        indexing = self._indexing(on_progress)
        yield from indexing.watch(folders, options, quiet_seconds, alerts, before_run)

    def import_tracks(
        self,
        files: StrPath | Iterable[StrPath],
        camera: str,
        *,
        format: str | None = None,
        columns: Columns | None = None,
        reader: TrackFormat | None = None,
        temporary: bool = False,
        **facts: Unpack[ImportFacts],
    ) -> list[Imported]:
        """Import tracks from tables and other tools' files. If one file fails, none is added.

        Args:
            format: one of `FORMATS`. By default, the content tells.
            columns: what a table's columns mean, as {"track": "ID", "x": 3} or "frame,track,x,y".
            reader: a reader of your own format.
            temporary: the files will not stay where they are, so only their names are kept.
            facts: what the files do not say, such as `size`, `fps`, `units` and `video`.
        """
        from trackgrep.contents import exchange

        settings = exchange.import_settings(camera, **facts)
        sources = exchange.read_files(
            all_existing(files), reader, format, columns, temporary=temporary
        )
        return self._import(sources, settings)

    def preview_import(
        self,
        file: StrPath,
        camera: str,
        *,
        format: str | None = None,
        columns: Columns | None = None,
        **facts: Unpack[ImportFacts],
    ) -> ImportPreview:
        """A file's first rows, and the tracks that `import_tracks` would add. Nothing is stored."""
        from trackgrep.contents import exchange, import_preview

        settings = exchange.import_settings(camera, **facts)
        store = self.store if self._exists() else None
        return import_preview.preview_import(store, existing(file), format, columns, settings)

    def add_tracks(
        self,
        ids: Any,
        frames: ArrayLike | None = None,
        places: ArrayLike | None = None,
        *,
        camera: str,
        name: str = "arrays",
        columns: Columns | None = None,
        routes: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        **facts: Unpack[ImportFacts],
    ) -> Imported:
        """Add one video's tracks, with a row for each object in each frame.

        Args:
            ids: a data frame with the columns of a track table. Or, with `frames` and `places`,
                (n,) each row's track, or None to have the boxes tracked.
            frames: (n,) counted from 1, or from 0 if there is a frame 0.
            places: (n, 2) x and y, or (n, 4) left, top, right and bottom, in pixels or `units`.
            name: what to list them as.
            columns: what a data frame's columns mean, as for `import_tracks`.
            routes, classes: (n,) the route of each row's track, and what its object is.
        """
        from trackgrep.contents import exchange

        settings = exchange.import_settings(camera, **facts)
        if all(array is None for array in (frames, places, routes, classes)):
            sources = exchange.read_frame(ids, name, columns)
        else:
            sources = exchange.read_arrays(ids, frames, places, routes, classes, name=name)
        return self._import(sources, settings)[0]

    def train_detector(self, camera: str | None = None, **options: Any) -> TrainedDetector:
        """Train the detector `refinedet` on a camera's own boxes, and keep it in the archive.

        Args:
            options: `backbone`, `steps`, `threads`, `output`, `overwrite` and `on_progress`.
        """
        from trackgrep.learning.detector import train_detector

        return train_detector(self.store, camera, **options)

    def set_start(self, video: int | str, start: datetime | None) -> Video:
        """Correct when a video starts, or with None make it undated. Later runs leave that alone.

        Its tracks keep their ids, and are joined anew to those of the videos before and after it.

        Args:
            video: its id or name.
            start: the true time, as `status` gives it. Without a zone, it is in the camera's.
        """
        from trackgrep.contents.starts import set_start

        dated = set_start(self.store, video, start)
        self._refresh_derived()
        return dated

    def remove(
        self,
        *,
        video: int | str | None = None,
        camera: str | None = None,
        before: datetime | None = None,
    ) -> list[Video]:
        """Forget a video, a camera, or the videos that end by a time, and return them.

        Their tracks and cached clips go too, and their files if those were uploaded. Any other
        footage is left alone. Keywords narrow each other.
        """
        from trackgrep.contents import removal

        removed = removal.remove(self.store, video, camera, before)
        self._refresh_derived()
        return removed

    def noting_losses(self) -> AbstractContextManager[Losses]:
        """Count the labels, marks and route corrections that the changes in a block lose.

        In `with archive.noting_losses() as lost:`, `lost` is filled in when the block ends.
        """
        from trackcore.store.losses import noting_losses

        return noting_losses(self.store)

    def export(
        self,
        output: StrPath | IO[Any],
        format: str | None = None,
        *,
        camera: str | None = None,
        video: int | str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write all tracks, a camera's, or a video's, by its id or name.

        Only an earlier export is replaced, unless `overwrite` is given.

        Args:
            format: "csv", "mot" or "parquet". By default CSV, unless `output` ends in .parquet.
        """
        from trackgrep.contents import exchange

        exchange.export_to(self.store, output, format, camera, video, overwrite=overwrite)

    def tracks_frame(self, camera: str | None = None, *, video: int | str | None = None) -> Any:
        """The rows of a Parquet export as a pandas data frame. `time` is each point's true time."""
        from trackgrep.contents.data_frames import tracks_frame

        return tracks_frame(self.store, camera, video)

    def matches_frame(self, query: Query | None = None, /, **fields: Any) -> Any:
        """`matches_csv` as a pandas data frame, with `started_at` and `ended_at`."""
        from trackgrep.contents.data_frames import matches_frame

        return matches_frame(self.matches_csv(query, **fields))

    def counts_frame(self, query: CountQuery | None = None, /, **fields: Any) -> Any:
        """`counts_csv` as a pandas data frame. It takes the same keywords."""
        from trackgrep.contents.data_frames import counts_frame

        return counts_frame(self.counts_csv(query, **fields))

    def search(
        self, query: Query | None = None, /, *, wait: bool = True, **fields: Any
    ) -> SearchResult:
        """The tracks that best match a `Query`.

        Args:
            wait: for `text`, first `describe` the 100 best matches of the other conditions.
                Otherwise only what has been described is compared.
        """
        return self.searcher.search(self._described_for(_query(query, fields), wait, every=False))

    def describe(
        self,
        query: Query | None = None,
        /,
        *,
        every: bool = True,
        on_progress: Callable[[float], None] = lambda _: None,
        **fields: Any,
    ) -> Described:
        """Look at the footage for what a `Query` cannot judge yet. Tracks and their ids stay.

        That is the looks that its cameras' tracks lack and, for `text`, the vectors of the matches
        of its other conditions. Those vectors are kept, and serve all later words. New words take
        some seconds to load the model, and then stay in the archive too.

        Args:
            every: for `text`, all the close matches, and not only the 100 best.
            on_progress: called with the share that is done. If it raises, what is done is kept.
        """
        from trackgrep.learning.describing import describe

        query = _query(query, fields)
        return describe(self.searcher, query, on_progress, self._refresh_derived, every=every)

    def every_match(
        self, query: Query | None = None, /, *, wait: bool = True, **fields: Any
    ) -> Iterator[Match]:
        """All the close matches of a `Query`, in order, whatever its `offset` and `limit`.

        Args:
            wait: for `text`, first `describe` every match. Otherwise any that lacks it is an error.
        """
        query = self._described_for(_query(query, fields), wait, every=True)
        if query.text and not wait:
            from trackgrep.learning.describing import check_described

            check_described(self.searcher, query)
        return self.searcher.every_match(query)

    def matches_csv(
        self, query: Query | None = None, /, *, wait: bool = True, **fields: Any
    ) -> Iterator[str]:
        """`every_match` as lines of CSV."""
        from retrieval.model.tables import matches_csv

        query = _query(query, fields)
        return matches_csv(self.every_match(query, wait=wait), partners=bool(query.pair_field))

    def histogram(
        self, query: Query | None = None, /, *, wait: bool = True, **fields: Any
    ) -> Histogram:
        """How many close matches a `Query` has, in all and over time.

        Args:
            wait: for `text`, first `describe` every match. Otherwise count those that have been,
                and refuse `pairs` among very many tracks.
        """
        from retrieval.counting.histogram import check_quick_to_count, histogram_of

        query = self._described_for(_query(query, fields), wait, every=True)
        executions = self.searcher.executions(query)
        if not wait:
            check_quick_to_count(executions)
        return histogram_of(executions)

    def count(self, query: CountQuery | None = None, /, **fields: Any) -> Counts:
        """Trips between saved places, crossings of lines and visits to areas, by interval."""
        return self._place_counter(query, fields).counts()

    def counts_csv(
        self,
        query: CountQuery | None = None,
        /,
        *,
        crossings: bool | None = False,
        **fields: Any,
    ) -> Iterator[str]:
        """The trips of `count` as lines of CSV, or its `crossings`, or both for None."""
        from retrieval.model.tables import counts_csv

        query = _count_query(query, fields)
        kinds = {"trips": not crossings, "crossings": crossings is not False}
        return counts_csv(self.count(query), **kinds, by_class=query.by == "class")

    def count_table(self, name: str, query: CountQuery | None = None, /, **fields: Any) -> Table:
        """One of a report's tables: "movements", "lines", "zones" or "occupancy"."""
        from trackgrep.reports.tables import named_table

        return named_table(name, _count_query(query, fields), self.count)

    def visits(
        self, query: CountQuery | None = None, /, **fields: Any
    ) -> Iterator[tuple[str, CountedEvent]]:
        """Every visit that `count` counts, with its area's name: by area, and earliest first."""
        return self._place_counter(query, fields).visits()

    def visits_csv(self, query: CountQuery | None = None, /, **fields: Any) -> Iterator[str]:
        """`visits` as lines of CSV."""
        from retrieval.model.tables import visits_csv

        return visits_csv(self.visits(query, **fields))

    def report(
        self,
        output: StrPath | IO[bytes],
        query: ReportQuery | None = None,
        /,
        *,
        format: str | None = None,
        overwrite: bool = False,
        **fields: Any,
    ) -> None:
        """Write a study of a camera's counts. Only an earlier one is replaced, unless `overwrite`.

        Args:
            format: "html" or "xlsx". By default, the name of `output` tells.
        """
        from trackgrep.reports.writing import write_report

        write_report(self.searcher, self.clips, output, format, query, fields, overwrite=overwrite)

    def wrong_way_crossings(
        self, query: CountQuery | None = None, /, **fields: Any
    ) -> list[Crossing]:
        """Every crossing against a saved line's permitted direction, earliest first."""
        return self._place_counter(query, fields).wrong_way_crossings()

    def wrong_way_csv(self, query: CountQuery | None = None, /, **fields: Any) -> Iterator[str]:
        """`wrong_way_crossings` as lines of CSV."""
        from retrieval.model.tables import crossings_csv

        return crossings_csv(self.wrong_way_crossings(query, **fields))

    def unusual(self, query: UnusualQuery | None = None, /, **fields: Any) -> UnusualResult:
        """A camera's tracks, the most unusual first, each with the reason in words."""
        from retrieval.model.unusual import UnusualQuery
        from trackgrep.checks.validation import model_from

        query = model_from(UnusualQuery, query, fields)
        return self.ranker.rank(query)

    def evaluate_search(
        self,
        sketches: StrPath,
        *,
        routes: StrPath | None = None,
        camera: str | None = None,
        k: int = 10,
    ) -> SearchScores:
        """Score search against sketches whose right answers are known.

        Args:
            sketches: a file of JSON lines, each with a "path" and its "track" or "route".
            routes: a table of track and route. By default, the routes that were imported.
        """
        from trackgrep.search.evaluation import evaluate_search

        return evaluate_search(self.searcher, sketches, routes, camera, k)

    def prepare_search(self) -> None:
        """Bring the search index up to date, so that the next search is as quick as any."""
        self.searcher.refresh()

    def clip(
        self,
        track_id: int,
        output: StrPath | None = None,
        start: float | None = None,
        end: float | None = None,
        **options: Any,
    ) -> Path:
        """An H.264 clip of a track, or of a span of it, written to `output` or to the cache.

        Args:
            start, end: on the track's own clock, as a match's `track_start` and `track_end` are.
            options: `lead_in` and `lead_out` seconds, `overlay` to draw the box and trail,
                the ids of `partners` to draw too, `hide_others` to show the object alone,
                `hide_areas` to cover, and `overwrite` to replace a file that is no earlier clip.
        """
        return self.clips.write(int(track_id), output, start, end, **options)

    def summary(
        self,
        output: StrPath,
        query: Query | None = None,
        /,
        *,
        form: Form = "synopsis",
        overwrite: bool = False,
        on_progress: Callable[[float], None] | None = None,
        **fields: Any,
    ) -> Summary:
        """Write a video of all the close matches of a `Query`. It is not redacted.

        Args:
            form: a "synopsis" has them move together, and a "sequence" plays them in turn.
            on_progress: is given the fraction done. If it raises, no file is written.
        """
        from trackgrep.media.summaries import write_summary

        path = self.clips.checked_output(output, overwrite=overwrite)
        matches = self.every_match(query, **fields)
        return write_summary(self.store, self.clips, matches, path, form, on_progress)

    def changes(
        self,
        query: ChangeQuery | None = None,
        /,
        *,
        on_progress: Callable[[float], None] | None = None,
        **fields: Any,
    ) -> Changes:
        """When an area changed and stayed changed, and the tracks that were there then.

        Args:
            on_progress: is given the fraction done. If it raises, the search stops.
        """
        from trackgrep.checks.validation import model_from
        from trackgrep.media.changes import ChangeQuery, ChangeSearch

        query = model_from(ChangeQuery, query, fields)
        return ChangeSearch(self.searcher, self.clips, query).run(on_progress)

    def track(self, track_id: int) -> Track:
        """The stored track with this id, with all its points."""
        from trackcore.store import tracks

        with self.store.reading() as db:
            return tracks.get(db, int(track_id))

    def status(self) -> Status:
        """The cameras and videos, with their counts of tracks and the reason for any failure."""
        with self.store.reading() as db:
            return status_of(db)

    @cached_property
    def ranker(self) -> Ranker:
        from retrieval.unusual.ranking import Ranker

        return Ranker(self.searcher)

    def _described_for(self, query: Query, wait: bool, *, every: bool) -> Query:
        if query.text and wait:
            self.describe(query, every=every)
        return query

    def _place_counter(self, query: CountQuery | None, fields: dict[str, Any]) -> PlaceCounter:
        from retrieval.counting.places import PlaceCounter

        query = _count_query(query, fields)
        snapshot = self.searcher.snapshot_for(query)
        return PlaceCounter(snapshot, query, self.searcher.video_id(query, snapshot))

    def _indexing(self, on_progress: Callable[[Progress], None] | None) -> Indexing:
        from trackgrep.indexing import Indexing

        return Indexing(self._opened, self.prepare_search, on_progress)

    def _import(self, sources: Sources, settings: ImportSettings) -> list[Imported]:
        from trackgrep.contents import exchange

        imported = exchange.import_sources(self._opened(create=True), sources, settings)
        if any(one.added for one in imported):
            self._refresh_derived()
        return imported

    def _refresh_derived(self) -> None:
        logger.info("bringing the classes and the search index up to date")
        self._classify_new_tracks()
        self.prepare_search()

    def _classify_new_tracks(self) -> None:
        from trackgrep.learning.classes import classify_new_tracks

        classify_new_tracks(self.store)

    def _exists(self) -> bool:
        with suppress(NotFoundError):
            return bool(self.store)
        return False

    def _opened(self, *, create: bool) -> Store:
        with self._opening:
            self._store = self._store or open_store(self._paths, self.address, create=create)
            return self._store


def _query(query: Query | None, fields: dict[str, Any]) -> Query:
    from retrieval.model.query import Query
    from trackgrep.checks.validation import model_from

    return model_from(Query, query, fields)


def _count_query(query: CountQuery | None, fields: dict[str, Any]) -> CountQuery:
    from retrieval.model.counts import CountQuery
    from trackgrep.checks.validation import model_from

    return model_from(CountQuery, query, fields)
