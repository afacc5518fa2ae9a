"""Searching, ranking tracks by how unusual they are, and saved searches."""

import threading
from collections.abc import Callable
from functools import partial

from flask import Response
from pydantic import BaseModel, Field

from trackgrep import Archive, Described, Histogram, Query, UnusualQuery
from trackgrep.checks.validation import LARGEST_ID, Input
from trackgrep.search.saved_searches import NamedSearch, SavedSearch
from webui.api import responses
from webui.api.endpoints import Section
from webui.api.links import Alert, SearchResult, UnusualResult
from webui.services.context import archive, services
from webui.services.jobs import Job

_MAX_PATH_POINTS = 200

# A search holds the GIL for half of its time, so more than two at once only contend for it. After a
# short wait a search runs without a slot, so that two slow ones cannot hold up the quick ones.
_search_slots = threading.Semaphore(2)
_SLOT_WAIT_SECONDS = 0.25

section = Section("Search")
unusual_section = Section("The unusual")
saved_section = Section("Saved searches")


class Describing(Input):
    every: bool = Field(
        True,
        description="For `text`, all close matches of the other conditions; else the best 100.",
    )


class AlertOptions(Input):
    after: int = Field(0, ge=0, le=LARGEST_ID, description="Only those with a higher `number`.")
    limit: int = Field(50, ge=1, le=10_000)
    id: str | None = Field(None, max_length=100, description="Only this one.")


class AlertList(BaseModel):
    is_any_set: bool = Field(description="Some saved search has been set as an alert.")
    alerts: list[Alert]


class TrackOutline(BaseModel):
    """Where and when a track went."""

    id: int
    camera: str
    start: float = Field(description="On the track's clock: seconds from its first video's start.")
    end: float
    path: list[tuple[float, float]] = Field(description="Thinned to about 200 points [x, y].")


@section.route("POST", "/search")
def search(body: Query) -> SearchResult:
    """The tracks that best match a sketch and filters.

    `text` is compared only with the tracks that `POST /descriptions` has described.
    """
    has_slot = _search_slots.acquire(timeout=_SLOT_WAIT_SECONDS)
    try:
        return SearchResult.model_validate(archive().search(body, wait=False))
    finally:
        if has_slot:
            _search_slots.release()


@section.route("POST", "/histogram")
def histogram(body: Query) -> Histogram:
    """How many close matches a query has, in all and over time."""
    return archive().histogram(body, wait=False)


@section.route("POST", "/matches.csv", produces=("text/csv",))
def matches_csv(body: Query) -> Response:
    """Every close match of a query, as a table."""
    return responses.streamed(archive().matches_csv(body, wait=False), "text/csv", "matches.csv")


@section.route("POST", "/descriptions", status=202)
def describe(body: Query, options: Describing) -> Job:
    """Look at the footage in the background, for what a search left `unjudged`."""
    archive().searcher.cameras_used_by(body)  # A bad query is refused before it waits.
    work = partial(_describe, body, options.every)
    return services().jobs.submit("describing", "how the tracks look", work)


def _describe(
    query: Query, every: bool, job_archive: Archive, on_progress: Callable[[float], None]
) -> Described:
    return job_archive.describe(query, every=every, on_progress=on_progress)


@section.route("GET", "/tracks/<id:track>")
def track(track: int) -> TrackOutline:
    """A track's path."""
    found = archive().track(track)
    times, path = found.trajectory.times, found.trajectory.path.astype(float).round(4).tolist()
    return TrackOutline(
        id=found.id,
        camera=archive().cameras.with_id(found.camera_id).name,
        start=times[0],
        end=times[-1],
        path=[*path[: -1 : len(path) // _MAX_PATH_POINTS + 1], path[-1]],
    )


@unusual_section.route("POST", "/unusual")
def unusual(body: UnusualQuery) -> UnusualResult:
    """A camera's tracks, the most unusual first, each with the reason in words."""
    return UnusualResult.model_validate(archive().unusual(body))


@saved_section.route("GET", "/saved-searches")
def saved_searches() -> list[SavedSearch]:
    """The saved searches, newest first."""
    return archive().searches.every()


@saved_section.route("POST", "/saved-searches", status=201)
def save_search(body: NamedSearch) -> SavedSearch:
    """Keep a query under a name. The tracks that it marks are found again after re-indexing."""
    return archive().searches.save(body.name, body.query)


@saved_section.route("DELETE", "/saved-searches/<id:search>")
def delete_saved_search(search: int) -> None:
    """Delete a saved search."""
    archive().searches.delete(search)


@saved_section.route("GET", "/alerts")
def alerts(options: AlertOptions) -> AlertList:
    """The new matches that a watch has found, newest first. Only its operator sets an alert."""
    own = archive().alerts
    found = [own.get(options.id)] if options.id else own.latest(options.after, options.limit)
    return AlertList(is_any_set=own.is_any_set(), alerts=list(map(Alert.model_validate, found)))
