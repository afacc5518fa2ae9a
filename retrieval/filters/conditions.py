"""A query's conditions on where a track went. Each finds the events that meet it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from retrieval.figures import Points
from retrieval.filters.events import WAYS, AreaTest, LineTest
from retrieval.filters.trips import NOWHERE, events_at, trips_of
from retrieval.index.grid import Bits
from retrieval.index.shard import Shard
from retrieval.query import Query, Trip
from retrieval.spans import Spans
from retrieval.view import CameraView
from trackcore.arrays import Ints
from trackcore.errors import InvalidInputError


class Condition(Protocol):
    def nearby(self, shard: Shard) -> list[Bits]:
        """Sets of tracks, each of which holds all that meet the condition."""

    def events(self, shard: Shard, rows: Ints) -> Spans:
        """When these tracks meet the condition, by row and then by time."""


@dataclass(frozen=True, slots=True)
class Visited:
    area: AreaTest
    dwell_seconds: float
    then_area: AreaTest | None

    def nearby(self, shard: Shard) -> list[Bits]:
        return [area.nearby(shard) for area in (self.area, self.then_area) if area]

    def events(self, shard: Shard, rows: Ints) -> Spans:
        if self.dwell_seconds:
            rows = rows[shard.ends[rows] - shard.starts[rows] >= self.dwell_seconds]
        visits = self.area.events(shard, rows)
        visits = visits[visits.ends - visits.starts >= self.dwell_seconds]
        if not self.then_area:
            return visits
        arrivals = self.then_area.events(shard, visits.first_of_each().rows)
        # Complex numbers sort by their real part and then their imaginary one.
        after = np.searchsorted(
            arrivals.rows + 1j * arrivals.starts, visits.rows + 1j * visits.starts, "right"
        )
        went_on = np.append(arrivals.rows, -1)[after] == visits.rows
        return Spans.of(visits.rows[went_on], visits.starts[went_on], arrivals.ends[after[went_on]])


@dataclass(frozen=True, slots=True)
class Crossed:
    line: LineTest
    way: int | None

    def nearby(self, shard: Shard) -> list[Bits]:
        return [self.line.nearby(shard)]

    def events(self, shard: Shard, rows: Ints) -> Spans:
        crossings = self.line.events(shard, rows)
        return crossings if self.way is None else crossings[crossings.values == self.way]


@dataclass(frozen=True, slots=True)
class Travelled:
    places: list[AreaTest | LineTest]
    origin: int
    destination: int

    def nearby(self, shard: Shard) -> list[Bits]:
        ends = (self.origin, self.destination)
        return [self.places[end].nearby(shard) for end in ends if end != NOWHERE]

    def events(self, shard: Shard, rows: Ints) -> Spans:
        trips = trips_of(shard, rows, events_at(shard, rows, self.places))
        return trips.moments[
            (trips.origins == self.origin) & (trips.destinations == self.destination)
        ]


def conditions_of(query: Query, view: CameraView) -> list[Condition]:
    """The last one gives a match its time, where no sketch does."""
    conditions: list[Condition] = []
    if query.area:
        then_area = _area("then_area", query.then_area, view) if query.then_area else None
        area = _area("area", query.area, view)
        conditions.append(Visited(area, query.dwell_seconds or 0, then_area))
    if query.line:
        conditions.append(_crossed(query.line, query.crossing, view))
    if query.trip:
        conditions.append(_travelled(query.trip, view))
    return conditions


def saved_tests(names: tuple[str, ...], view: CameraView) -> dict[str, AreaTest | LineTest]:
    """The places of these names, or all."""
    return {
        place.name: LineTest(place.line, view.scale)
        if place.line
        else AreaTest(place.area or (), view.scale)
        for place in map(view.place, names or view.places)
    }


def _area(field: str, area: Points | str, view: CameraView) -> AreaTest:
    corners = view.place(area).area if isinstance(area, str) else area
    if corners is None:
        raise InvalidInputError(f'{field}: "{area}" is a line, not an area')
    return AreaTest(corners, view.scale)


def _crossed(line: Points | str, crossing: str, view: CameraView) -> Crossed:
    saved = view.place(line) if isinstance(line, str) else None
    ends = saved.line if saved else line
    if not isinstance(ends, tuple):
        raise InvalidInputError(f'line: "{line}" is an area, not a line')
    ways = {"either": None} | WAYS
    if saved and saved.permitted:
        ways["wrong_way"] = -WAYS[saved.permitted]
    if crossing not in ways:
        raise InvalidInputError("crossing: wrong_way needs a saved line with a permitted direction")
    return Crossed(LineTest(ends, view.scale), ways[crossing])


def _travelled(trip: Trip, view: CameraView) -> Travelled:
    tests = saved_tests(trip.places, view)
    numbers = {None: NOWHERE} | {name: number for number, name in enumerate(tests)}
    for name in (trip.origin, trip.destination):
        if name not in numbers:
            raise InvalidInputError(f'trip: "{name}" is not among the places: {", ".join(tests)}')
    return Travelled(list(tests.values()), numbers[trip.origin], numbers[trip.destination])
