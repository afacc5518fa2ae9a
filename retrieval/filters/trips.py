"""Where each track came from and where it went, among a camera's saved places."""

from dataclasses import dataclass

import numpy as np

from retrieval.filters.events import AreaTest, LineTest
from retrieval.index.grid import are_set
from retrieval.index.shard import Shard
from retrieval.spans import Spans
from trackcore.arrays import Ints

NOWHERE = -1


@dataclass(frozen=True, slots=True)
class Trips:
    """For each track, when it first met a place, and the numbers of the first and last it met."""

    moments: Spans
    origins: Ints
    destinations: Ints


def events_at(shard: Shard, rows: Ints, places: list[AreaTest | LineTest]) -> list[Spans]:
    return [place.events(shard, rows[are_set(place.nearby(shard), rows)]) for place in places]


def trips_of(shard: Shard, rows: Ints, each: list[Spans]) -> Trips:
    """From the events at each place.

    A track with one event only lacks an origin or a destination, by how late the event is.
    """
    events = Spans.concatenate([own.valued(np.full(len(own), n)) for n, own in enumerate(each)])
    events = events[np.lexsort((events.starts, events.rows))]
    firsts = np.flatnonzero(np.diff(events.rows, prepend=-1))
    lasts = np.flatnonzero(np.diff(events.rows, append=-1))
    met, first, last = np.searchsorted(rows, events.rows[firsts]), events[firsts], events[lasts]
    is_late = first.starts - shard.starts[first.rows] > shard.ends[first.rows] - first.ends
    moments, ends = shard.starts[rows], np.full((2, len(rows)), NOWHERE)
    moments[met] = first.starts
    ends[0, met] = np.where((firsts == lasts) & is_late, NOWHERE, first.values)
    ends[1, met] = np.where((firsts == lasts) & ~is_late, NOWHERE, last.values)
    return Trips(Spans.of(rows, moments, moments), ends[0], ends[1])
