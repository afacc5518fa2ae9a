"""`Archive.alerts`: setting saved searches as alerts, checking them, and listing what is found."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, Self

from pydantic import Field
from sqlalchemy import Row

from retrieval.model.results import Match, Moment
from retrieval.search.searcher import Searcher
from trackcore.errors import NotFoundError, TrackgrepError
from trackcore.store import alerts, cameras, revisions, tracks
from trackgrep.alerts.events import new_events
from trackgrep.learning.describing import add_embeddings
from trackgrep.search.saved_searches import SavedSearch, SavedSearches

logger = logging.getLogger(__name__)


class Alert(Match):
    """A new match of a saved search, as it was when it was found."""

    id: str = Field(description="Unique to the event, so a repeated delivery has the same one.")
    number: int = Field(description="It rises with each alert of the archive.")
    search: str = Field(description="The saved search's name.")
    found_at: Moment
    link: str = Field(description="Plays it in the page, for whoever has signed in.")

    @classmethod
    def of(cls, row: Row[Any], page_url: str = "") -> Self:
        return cls(
            **row.match,
            id=row.uuid,
            number=row.id,
            search=row.name,
            found_at=row.found_at,
            link=f"{page_url.rstrip('/')}/#/alert/{row.uuid}",
        )


class Alerts:
    """An archive's alerts. A name covers every camera's saved search of that name."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher, self._store = searcher, searcher.catalogue.store
        self._searches = SavedSearches(self._store)
        self._problems: dict[str | int, str] = {}

    def latest(self, after: int = 0, limit: int = 50) -> list[Alert]:
        """Newest first: those whose `number` is above `after`."""
        with self._store.reading() as db:
            return [Alert.of(row) for row in alerts.latest(db, after, limit)]

    def get(self, alert_id: str) -> Alert:
        is_plain = alert_id.isascii() and alert_id.isalnum()  # A database refuses some other text.
        with self._store.reading() as db:
            if is_plain and (row := alerts.with_uuid(db, alert_id)):
                return Alert.of(row)
        raise NotFoundError("no such alert; its video or its saved search may have been removed")

    def is_any_set(self) -> bool:
        with self._store.reading() as db:
            return bool(alerts.cursors(db))

    def set(self, *names: str) -> None:
        """Count what is indexed from now on as new, except for searches that are set already."""
        self._set([search for name in names for search in self._searches.named(name)])

    def check(self, *names: str, page_url: str = "", is_to_post: bool = False) -> Iterator[Alert]:
        """The new matches of saved searches, which are set first if they are not.

        An alert is marked as announced when the caller asks for the next, so one that the caller
        fails on comes again. A search that cannot run is logged as a warning, and its footage waits
        for a later check.

        Args:
            page_url: where people reach the page, for each alert's `link`.
            is_to_post: also queue each new alert for a watch's webhook.
        """
        searches = []
        for name in names:
            with self._warning_once(name, name):
                searches += self._searches.named(name)
        self._set(searches)
        with self._store.noting() as db:
            arrival = alerts.log_arrivals(db)
        for search in searches:
            with self._warning_once(search.id, search.name):
                while not self._check(search, arrival, is_to_post):
                    logger.info("tracks changed while an alert was checked; checking again")
        return self._announced(names, page_url)

    def _set(self, searches: list[SavedSearch]) -> None:
        with self._store.noting() as db:
            for search_id in {search.id for search in searches} - alerts.cursors(db).keys():
                alerts.add_cursor(db, search_id, alerts.log_arrivals(db))

    def _check(self, search: SavedSearch, arrival: int, is_to_post: bool) -> bool:
        """Store a search's new alerts and move its cursor on to `arrival`.

        If the tracks or the cursor have changed meanwhile, it does neither, and returns False.
        """
        query, found = search.as_query(), []
        with self._store.reading() as db:
            cursor, serial = alerts.cursors(db).get(search.id), revisions.current(db).last_serial
            if cursor is None or cursor.checked_until >= arrival:
                return True
            own_camera = cameras.choose(db, query.camera).id
            video_ids = [
                video_id
                for video_id, camera_id in alerts.arrived(db, cursor.checked_until, arrival).items()
                if (query.every_camera or camera_id == own_camera)
                and tracks.count_in_video(db, video_id)
            ]
        for video_id in video_ids if query.text else ():
            in_video = query.model_copy(update={"camera": None, "video": video_id})
            add_embeddings(self._searcher, in_video, 0, lambda _: None)
        if video_ids:
            executions = self._searcher.executions(query)
            with self._store.reading() as db:
                found = new_events(db, executions, video_ids, search.id, cursor.set_after)
        with self._store.noting() as db:
            is_undisturbed = revisions.current(db).last_serial == serial or not video_ids
            if not (is_undisturbed and alerts.advance_cursor(db, search.id, cursor, arrival)):
                return False
            for event, match in found:
                fields = match.model_dump(mode="json")
                alerts.add(db, search.id, event, fields, is_to_post=is_to_post)
        return True

    def _announced(self, names: Collection[str], page_url: str) -> Iterator[Alert]:
        with self._store.reading() as db:
            rows = alerts.unannounced(db, names)
        for row in rows:
            yield Alert.of(row, page_url)
            with self._store.noting() as db:
                alerts.mark_announced(db, row.id)

    @contextmanager
    def _warning_once(self, subject: str | int, name: str) -> Iterator[None]:
        """Log the block's error and go on, but not again while each check meets the same one."""
        said = self._problems.pop(subject, None)
        try:
            yield
        except TrackgrepError as error:
            self._problems[subject] = str(error)
            if str(error) != said:
                logger.warning('the alert "%s" cannot be checked: %s', name, error)
