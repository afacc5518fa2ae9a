"""The Python interface. The command line and the web server are thin skins over it.

Decoders, numba and FAISS take a second or more to import, so each method imports what it needs.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO

from trackcore.errors import InvalidInputError, NotFoundError
from trackcore.files import StrPath, display_path, existing, published
from trackcore.layout import Layout
from trackcore.store import tracks
from trackcore.store.database import Store
from trackcore.track import Track
from trackgrep.cameras import Cameras
from trackgrep.status import Status, status_of

if TYPE_CHECKING:
    from indexer.run.report import IndexReport, Progress
    from retrieval.search import Searcher

    from indexer.formats.sightings import TrackFormat
    from indexer.importing import Imported
    from retrieval.query import Query
    from retrieval.results import SearchResult
    from trackgrep.clips import Clips


class Archive:
    """A folder that holds the tracks of some footage, and an index to search them by.

    Nothing is created until tracks are indexed or imported, unless `create` is set. Threads may
    share an archive, and several processes may have it open.
    """

    def __init__(self, folder: StrPath = "trackgrep-archive", *, create: bool = False) -> None:
        self.folder = Path(folder)
        self._layout = Layout(self.folder.absolute())
        self._store: Store | None = None
        if create or self._layout.database.is_file():
            self._created()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._store:
            self._store.close()

    @property
    def store(self) -> Store:
        if self._store is None and not self._layout.database.is_file():
            raise NotFoundError(
                f'no archive in "{display_path(self.folder)}"; make one with `trackgrep index` '
                "or `trackgrep import`, or name another with --archive"
            )
        return self._created()

    @property
    def cameras(self) -> Cameras:
        return Cameras(self.store)

    @cached_property
    def clips(self) -> Clips:
        from trackgrep.clips import Clips

        return Clips(self.store, self._layout.cache)

    @cached_property
    def searcher(self) -> Searcher:
        from retrieval.search import Searcher

        return Searcher(self.store, self._layout.index)

    def index(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        on_progress: Callable[[Progress], None] | None = None,
        **options: Any,
    ) -> IndexReport:
        """Track what moves in video files and folders. Files that are indexed already are skipped.

        Args:
            on_progress: called on this thread several times a second. If it raises, the run
                stops, and the videos that were finished are kept.
            options: the fields of `IndexOptions`, such as `camera`, `tracker` and `workers`.
        """
        from indexer.run.discovery import discover
        from indexer.run.options import IndexOptions
        from indexer.run.run import index_files

        chosen = IndexOptions(**options)
        found = discover(_existing(paths))
        report = index_files(self._created(), self._layout, found, chosen, on_progress)
        if report.indexed:
            self.prepare_search()
        return report

    def import_tracks(
        self,
        files: StrPath | Iterable[StrPath],
        camera: str,
        *,
        size: tuple[int, int] | None = None,
        fps: float | None = None,
        video: StrPath | None = None,
        picture: StrPath | None = None,
        replace: bool = False,
        reader: TrackFormat | None = None,
    ) -> list[Imported]:
        """Add the tracks in tables or MOT, CVML or CVAT files: of all the files, or of none.

        Args:
            size: width and height of the picture in whose pixels the tracks are given.
            fps: frames a second, for tracks without `video`.
            video: the footage that the tracks were made from, which gives them clips.
            picture: a JPEG or PNG file to draw on.
            replace: overwrite tracks that were imported earlier for the same file or video.
            reader: a reader of your own format.
        """
        from trackgrep import exchange

        settings = exchange.import_settings(camera, size, fps, video, picture, replace)
        sources = exchange.read_sources(_existing(files), reader)
        imported = exchange.store_sources(self._created(), sources, settings)
        if any(one.added for one in imported):
            self.prepare_search()
        return imported

    def export(
        self,
        output: StrPath | TextIO,
        format: str = "csv",
        *,
        camera: str | None = None,
        video: int | str | None = None,
    ) -> None:
        """Write tracks as "csv" or "mot": all, a camera's, or a video's, by its id or name."""
        from trackgrep import exchange

        if isinstance(output, str | os.PathLike):
            with published(Path(output)) as draft, draft.open("w", encoding="utf-8") as file:
                exchange.export(self.store, file, format, camera, video)
        else:
            exchange.export(self.store, output, format, camera, video)

    def search(self, query: Query | None = None, /, **fields: Any) -> SearchResult:
        """The tracks that best match a `Query`, given whole or as its fields."""
        from retrieval.query import Query
        from trackgrep.validation import validated

        if query is None or fields:
            given = query.model_dump(exclude_unset=True) if query else {}
            query = validated(Query, given | fields)
        return self.searcher.search(query)

    def prepare_search(self) -> None:
        """Bring the search index up to date, so that the next search is as quick as any."""
        self.searcher.refresh()

    def clip(
        self,
        track_id: int,
        output: StrPath | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Path:
        """An H.264 clip of a track, or of a span of it, written to `output` or to the cache."""
        return self.clips.write(track_id, None if output is None else Path(output), start, end)

    def track(self, track_id: int) -> Track:
        with self.store.reading() as db:
            return tracks.get(db, track_id)

    def status(self) -> Status:
        with self.store.reading() as db:
            return status_of(db)

    def _created(self) -> Store:
        if self._store is None:
            if self.folder.is_file():
                raise InvalidInputError(f'an archive is a folder, but "{self.folder}" is a file')
            self._layout.folder.mkdir(parents=True, exist_ok=True)
            self._store = Store(self._layout.database)
        return self._store


def _existing(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [existing(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
