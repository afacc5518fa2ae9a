"""Choosing the matches of a saved search that have not raised an alert yet.

Only the tracks of footage that has come since the last check are searched. Some were searched
before, since a file grows or a walk runs on into the next. So each earlier alert is paired with
the one match that it stands for, by its track's id or, where that was lost, by time and place.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

import numpy as np
from sqlalchemy import Connection

from retrieval.model.query import Query
from retrieval.model.results import Match
from retrieval.search.execution import QueryExecution
from retrieval.search.matches import best_matches
from trackcore.store import alerts, aliases, tracks, videos
from trackcore.store.alerts import Event
from trackcore.track import Track

_SLACK_SECONDS = 1.0
"""How far an event may move in time when its footage is tracked again."""
_SAME_PLACE_FRACTION = 0.1
"""How far it may move in the picture then."""


def new_events(
    db: Connection,
    executions: Sequence[QueryExecution],
    video_ids: Collection[int],
    search_id: int,
    set_after: int,
) -> list[tuple[Event, Match]]:
    """The new events of the tracks that cross these videos, earliest first.

    Args:
        set_after: the last arrival before the alert was set. What ends in that footage is old.
    """
    searched = {track.id: track for each in video_ids for track in tracks.of_video(db, each)}
    of_camera = {execution.snapshot.camera.id: execution for execution in executions}
    matches = [
        match
        for track in searched.values()
        if (execution := of_camera.get(track.camera_id))
        for match in best_matches(execution.of(track.id), 0, None)
        if match.close
    ]
    content_of = cache(partial(_content_of, db))
    crossed = {each.video_id for match in matches for each in searched[match.track].segments}
    earlier = [(e, n) for n in crossed for e in alerts.events_in(db, search_id, content_of(n))]
    query = executions[0].query
    is_instant = query.line and not (query.has_sketch or query.area)

    def is_old(match: Match) -> bool:
        """Whether it was over in the footage that had come when the alert was set.

        A crossing's match is lengthened to show what follows it, so its start is what counts.
        """
        part = match.parts[0 if is_instant else -1]
        known_seconds = alerts.seconds_by(db, content_of(part.video_id), set_after)
        return (
            known_seconds is not None and (part.start if is_instant else part.end) <= known_seconds
        )

    def event_of(match: Match) -> Event:
        x, y = _place_at(searched[match.track], match.track_start)
        return Event(match.track, content_of(match.parts[0].video_id), match.start, match.end, x, y)

    new = [match for match in _untold(db, matches, earlier, searched, query) if not is_old(match)]
    return [(event_of(match), match) for match in sorted(new, key=_order_of_time)]


def _untold(
    db: Connection,
    matches: list[Match],
    earlier: list[tuple[Event, int]],
    searched: dict[int, Track],
    query: Query,
) -> list[Match]:
    """The matches that are left once each earlier event has been paired with one, nearest first.

    Args:
        earlier: the events that have raised an alert, each with the id of its video.
    """
    own_ids = aliases.resolve(db, (event.track_id for event, _ in earlier))
    is_one_per_track = not query.pair_field and (query.has_sketch or not (query.line or query.area))
    origins = {n: {s.video_id: s.offset_seconds for s in t.segments} for n, t in searched.items()}
    untold = dict(enumerate(matches))
    # An event whose track still exists, but was not searched, can be none of these matches.
    unpaired = {
        i: (event, video_id)
        for i, (event, video_id) in enumerate(earlier)
        if event.track_id not in own_ids or own_ids[event.track_id] in searched
    }
    with_track = defaultdict(list)
    for j, match in untold.items():
        for track_id in (match.track, *(partner.track for partner in match.partners)):
            with_track[track_id].append(j)

    def began_at(event: Event, video_id: int, match: Match) -> float | None:
        """The event's start on the clock of the match's track, if the two overlap in time."""
        if (origin := origins[match.track].get(video_id)) is None:
            return None
        start, end = origin + event.start_seconds, origin + event.end_seconds
        gap = max(start - match.track_end, match.track_start - end)
        return start if gap <= _SLACK_SECONDS else None

    def by_id(event: Event, video_id: int) -> Iterator[tuple[float, int]]:
        for j in with_track.get(own_ids.get(event.track_id, 0), ()):
            if (start := began_at(event, video_id, matches[j])) is not None:
                yield abs(start - matches[j].track_start), j
            elif is_one_per_track:  # Its best part may have moved, but it is the same event.
                yield math.inf, j

    def by_place(event: Event, video_id: int) -> Iterator[tuple[float, int]]:
        for j, match in untold.items():
            if (start := began_at(event, video_id, match)) is not None:
                place = _place_at(searched[match.track], start)
                if (apart := math.dist(place, (event.x, event.y))) <= _SAME_PLACE_FRACTION:
                    yield apart, j

    for candidates in (by_id, by_place):
        pairs = [(apart, i, j) for i, own in unpaired.items() for apart, j in candidates(*own)]
        for _, i, j in sorted(pairs):
            if i in unpaired and j in untold:
                del unpaired[i], untold[j]
    return list(untold.values())


def _place_at(track: Track, seconds: float) -> tuple[float, float]:
    ((x, y),) = track.trajectory.at(np.array([seconds])).path.tolist()
    return x, y


def _content_of(db: Connection, video_id: int) -> str:
    return videos.get(db, video_id).sha256


def _order_of_time(match: Match) -> tuple[float, int, float]:
    moment = match.started_at.timestamp() if match.started_at else math.inf
    return moment, match.parts[0].video_id, match.start
