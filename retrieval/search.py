"""Queries in, matches out."""

import time
from collections.abc import Iterator
from pathlib import Path

from retrieval.catalogue import Catalogue
from retrieval.describing import best_matches
from retrieval.filters.selection import check_known
from retrieval.inquiry import Inquiry
from retrieval.query import Filters, Query
from retrieval.results import Match, Searched, SearchResult
from retrieval.view import CameraView
from trackcore.errors import ConflictError
from trackcore.store import inventory, tracks, videos
from trackcore.store.database import Store

_ALL = 2**62


class Searcher:
    """Threads may share it, and it sees each write to the archive as soon as that is committed."""

    def __init__(self, store: Store, index_folder: Path) -> None:
        self.catalogue = Catalogue(store, index_folder)

    def refresh(self) -> None:
        """Bring every camera's index on disk up to date, and load what a first search needs."""
        if largest := self.catalogue.tidy():
            query = Query(path=((0.2, 0.4), (0.8, 0.6)), limit=1, close_only=True)
            list(best_matches(Inquiry(largest, query, None).best(1, complete=False), 0, 1))

    def search(self, query: Query) -> SearchResult:
        began = time.perf_counter()
        inquiries, needed = self.inquiries(query), query.offset + query.limit
        findings = [f for inquiry in inquiries for f in inquiry.best(needed, complete=query.exact)]
        matches = list(best_matches(findings, query.offset, needed))
        complete = all(finding.complete for finding in findings)
        first = inquiries[0]
        return SearchResult(
            route=first.view.routes.name(first.matchers[0].route) if first.matchers else None,
            complete=complete,
            total=sum(len(finding.close) for finding in findings) if complete else None,
            searched=Searched.total([inquiry.searched for inquiry in inquiries]),
            matches=matches,
            took_ms=round((time.perf_counter() - began) * 1000, 2),
        )

    def every_match(self, query: Query) -> Iterator[Match]:
        """All the close matches, whatever the query's `offset` and `limit`."""
        inquiries = self.inquiries(query.model_copy(update={"close_only": True}))
        return best_matches([f for i in inquiries for f in i.best(_ALL, complete=True)], 0, None)

    def inquiries(self, query: Query) -> list[Inquiry]:
        """One for each camera that the query is about."""
        is_drawn = query.has_sketch or query.area or query.line or query.trip or query.route
        if query.camera is None and query.like_track:
            with self.catalogue.store.reading() as db:
                camera_id = tracks.get(db, query.like_track).camera_id
            views = [self.catalogue.get(camera_id)]
        elif query.camera is None and query.video is None and not is_drawn:
            views = self.catalogue.every()
        else:
            views = [self._named_view(query)]
        if not any(view.sections for view in views):
            self._check_archive_has_tracks()
        check_known(query, views)
        return [Inquiry(view, query, self.video_id(query, view)) for view in views]

    def view_for(self, filters: Filters) -> CameraView:
        """The camera that is named, or that the named video is of, or else the only one."""
        view = self._named_view(filters)
        check_known(filters, [view])
        return view

    def video_id(self, filters: Filters, view: CameraView) -> int | None:
        if filters.video is None or filters.video in view.timeline.videos:
            return None if filters.video is None else int(filters.video)
        with self.catalogue.store.reading() as db:
            return videos.choose(db, filters.video, view.camera.id).id

    def _named_view(self, filters: Filters) -> CameraView:
        if filters.camera is None and filters.video is not None:
            with self.catalogue.store.reading() as db:
                camera_id = videos.choose(db, filters.video).camera_id
            if camera_id is not None:
                return self.catalogue.get(camera_id)
        return self.catalogue.choose(filters.camera)

    def _check_archive_has_tracks(self) -> None:
        with self.catalogue.store.reading() as db:
            if not inventory.tracks_by_camera(db):
                raise ConflictError(
                    "this archive has no tracks; index footage in which something moves, "
                    "or import tracks"
                )
