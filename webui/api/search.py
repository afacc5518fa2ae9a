"""Searching."""

import threading

from flask import Response
from pydantic import BaseModel, Field

from trackgrep import Histogram, Query, SearchResult
from webui.api import files
from webui.api.endpoints import Section
from webui.site import archive

_MOST_OUTLINE_POINTS = 200

# A search holds the interpreter for half of its time, so more than two at once only switch it back
# and forth. The wait is short, so that two slow searches cannot hold up the quick ones.
_turns = threading.Semaphore(2)
_WAIT_FOR_A_TURN_SECONDS = 0.25

section = Section("Search")


class TrackOutline(BaseModel):
    """Where and when a track went."""

    id: int
    camera: str
    start: float = Field(description="On the track's clock: seconds from its first video's start.")
    end: float
    path: list[tuple[float, float]] = Field(description="Thinned to about 200 points [x, y].")


@section.route("POST", "/search")
def search(body: Query) -> SearchResult:
    """The tracks that best match a sketch and filters."""
    has_turn = _turns.acquire(timeout=_WAIT_FOR_A_TURN_SECONDS)
    try:
        return archive().search(body)
    finally:
        if has_turn:
            _turns.release()


@section.route("POST", "/histogram")
def histogram(body: Query) -> Histogram:
    """How many close matches a query has, in all and over time."""
    return archive().histogram(body)


@section.route("POST", "/matches.csv", produces=("text/csv",))
def matches_csv(body: Query) -> Response:
    """Every close match of a query, as a table."""
    return files.streamed(archive().matches_csv(body), "text/csv", "matches.csv")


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
        path=[*path[: -1 : len(path) // _MOST_OUTLINE_POINTS + 1], path[-1]],
    )
