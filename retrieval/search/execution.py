"""One query against one camera: this is where a sketch becomes matches.

1. Route. Each reading of the sketch gets a `Matcher`, which puts it on a route with ENN.
2. Candidates. They come from the FAISS prefilter, which is quick but may miss a track, or from an
   exact scan. `QueryExecution.best` chooses between the two. In a scan, a cheap bound on each
   one's rank decides their order, and rules most out.
3. Filters. The `Selection` drops the candidates that fail the query's other conditions.
4. Ranking. A `Matcher` aligns the rest by SSDM, and ranks those off the sketch's route lower.
   So do the *cues* with those that do not look as the query says.

A match's *rank* is its distance from the sketch, raised by the cues. With neither, it is its time.
Lower is better.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from retrieval.filters.conditions import conditions_of
from retrieval.filters.pairs import Simultaneous, pairing_of
from retrieval.filters.selection import Selection
from retrieval.index.grid import rows_of
from retrieval.index.paths import STEP, resampled_path
from retrieval.index.shard import LiveShard, Shard
from retrieval.index.spans import Spans, nth_least
from retrieval.model.query import MOST_MATCHES, Query
from retrieval.routes.readings import CURVE_DOUBT, Reading, readings_of
from retrieval.search.candidates import GridRounds, Rounds, candidate_count, close_in, prefiltered
from retrieval.search.cues import References, cues_of, fit_of
from retrieval.search.ranking import Matcher, TopMatches, best_readings, lowered
from retrieval.snapshot.camera import CameraSnapshot
from trackcore.arrays import Floats, Ints
from trackcore.errors import InvalidInputError, looking_up
from trackcore.maths.slices import Result, on_threads

LONGEST_SKETCH = 20
"""In picture diagonals."""
MOST_PREFILTERED_MATCHES = 100
"""A query for more is answered by an exact scan."""
_WORTH_A_THREAD = 200_000
"""Tracks in a shard."""
_OF_BOTH_SKETCHES = ("direction", "tolerance", "extent", "literal")
_NEARLY_NOTHING = 1e-9
"""Scales the deviations of the tracks marked right, which come first, and best first."""
_CONVINCING = 2 / 3
"""A match within this share of the tolerance is taken to be the rare path that was meant."""

CloseRows = dict[Shard, Ints]
"""The row of each close match."""


@dataclass(frozen=True, slots=True)
class ShardMatches:
    """What a query found in one shard.

    Attributes:
        best: the best matches, among others, each valued by its rank.
        close: the row of each match within the tolerance, in rising order.
        complete: no close track of the shard is missing from `close`.
    """

    execution: "QueryExecution"
    shard: Shard
    best: Spans
    close: Ints
    complete: bool


class QueryExecution:
    """A query bound to one camera's snapshot.

    Attributes:
        matchers: one for each reading of the sketch, in each direction that counts.
        pairing: the condition on two objects, if there is one, which knows each match's partners.
        threshold: the greatest deviation of a close match.
    """

    def __init__(
        self,
        snapshot: CameraSnapshot,
        query: Query,
        video_id: int | None,
        references: References | None = None,
    ) -> None:
        self.snapshot, self.query, self.video_id = snapshot, query, video_id
        self.references = references or References()
        self._cues = cues_of(query, snapshot, self.references)
        pairing, self._second = pairing_of(query, snapshot), self._second_sketch()
        self.pairing = pairing or self._second
        conditions = [*conditions_of(query, snapshot), *filter(None, [pairing])]
        filters = query.model_copy(update={"colours": ()})  # Here they rank, and drop nothing.
        self.selection = Selection(snapshot, filters, video_id, conditions, query.starting)
        self.matchers = [Matcher(snapshot, each, query) for each in _readings(snapshot, query)]
        self.threshold = self.matchers[0].threshold if self.matchers else np.inf
        # Widening a match tests its track again, so only the best are, where that drops none.
        self._widens_last = bool(self.matchers) and query.starting is None and not self._second
        self._right = query.right if self.matchers or query.looks_like else ()
        examples = filter(None, (query.like_track, query.looks_like))
        self._unmarked = self.selection.without([*examples, *query.wrong, *self._right])

    def best(self, needed: int, *, complete: bool) -> list[ShardMatches]:
        """Find the `needed` best matches. If `complete`, also find every close one.

        With `needed` 0, every close match counts as one of the best, and none is ranked.
        """
        unmarked = self._best_unmarked(needed, complete=complete)
        return [*self._marked_right(self._right), *map(self._widened, unmarked)]

    def among_only(self, rows: CloseRows) -> Self:
        """A copy that leaves out all but these rows of each shard."""
        own = copy.copy(self)
        own.selection, own._unmarked = (
            s.among_only(rows) for s in (self.selection, self._unmarked)
        )
        return own

    @property
    def counts_tracks(self) -> bool:
        """Whether `close_rows` has each track once, and need not find the part that matches."""
        return self._widens_last and not self.query.anywhere

    def close_rows(self, looser: CloseRows | None = None) -> CloseRows:
        """Every close match.

        Args:
            looser: the close matches of this query without some of its areas and lines, if known.
        """
        live_shards = self.snapshot.live_shards
        if not self.counts_tracks:
            own = self.among_only(looser) if looser else self
            found = own._marked_right(self._right) + own._best_unmarked(0, complete=True)
            return {live.shard: _close_of(live.shard, found) for live in live_shards}

        def close_unmarked(live: LiveShard) -> Ints:
            if looser:
                windows = self.selection.windows(
                    live.shard, self._unmarked.among(live, looser[live.shard])
                )
                return self.selection.passing(live.shard, windows).rows
            rows = close_in(live, self._unmarked, self.matchers)
            return rows[fit.is_close] if (fit := fit_of(self._cues, live.shard, rows)) else rows

        marked = self._marked_right(self._right)
        return {
            live.shard: np.sort(np.append(rows, _close_of(live.shard, marked)), kind="stable")
            for live, rows in _for_each(live_shards, close_unmarked).items()
        }

    def of(self, track_id: int) -> list[ShardMatches]:
        """The matches of one track, whatever their rank."""
        if track_id in self._right:
            return self._marked_right([track_id])
        found = []
        for shard, windows in self._windows_of(self._unmarked, [track_id]):
            top = self._rank(shard, windows, MOST_MATCHES)
            found.append(ShardMatches(self, shard, top.best, top.close, complete=True))
        return [*map(self._widened, found)]

    def _widened(self, found: ShardMatches) -> ShardMatches:
        """The best matches, made to show each condition being met if that was put off."""
        if not (self._widens_last and self.selection.conditions):
            return found
        best = found.best[np.argsort(found.best.rows, kind="stable")]
        windows = self.selection.windows(found.shard, best.rows)
        return replace(found, best=self.selection.matches(found.shard, windows, best))

    def _marked_right(self, track_ids: Sequence[int]) -> list[ShardMatches]:
        """A track that is marked right is a perfect match, wherever it went, if it passes."""
        found = []
        for shard, windows in self._windows_of(self.selection, track_ids):
            parts: Sequence[Spans | None] = self._aligned(shard, windows) or [None]
            each = [self.selection.matches(shard, windows, aligned) for aligned in parts]
            own = Spans.concatenate(each).least_of_each()
            perfect = own.valued(own.values * _NEARLY_NOTHING * bool(self.matchers))
            found.append(ShardMatches(self, shard, perfect, own.rows, complete=True))
        return found

    def _windows_of(
        self, selection: Selection, track_ids: Sequence[int]
    ) -> Iterator[tuple[Shard, Spans]]:
        for live in self.snapshot.live_shards if track_ids else ():
            rows = selection.among(live, np.unique(live.shard.rows_of(np.array(track_ids))))
            yield live.shard, selection.windows(live.shard, rows)

    def _best_unmarked(self, needed: int, *, complete: bool) -> list[ShardMatches]:
        is_small = all(live.shard.prefilter is None for live in self.snapshot.live_shards)
        complete = complete or (is_small and self.query.is_scored)
        if complete or not self._suits_prefilter(needed):
            found = self._scan(needed, complete=complete)
            is_settled = any(len(own.close) for own in found) or all(own.complete for own in found)
            return found if is_settled or not self._cues else self._scan(needed, complete=True)

        approximate = self._prefilter(needed)
        if (last_rank := _nth_rank(approximate, needed)) == np.inf:  # The page is not full.
            return self._scan(needed, complete=True, earlier=approximate)
        if self._is_convincing(approximate, needed):
            return approximate
        # Only a complete scan may say that nobody went this way. It need not look beyond the
        # tolerance, since the prefilter's matches fill the rest of the page. They do so poorly for
        # a whole journey that nobody took, since most of them follow the sketch and then go on.
        worst_rank = last_rank if self.query.extent == "whole" else self.threshold
        close = self._scan(needed, complete=True, worst_rank=worst_rank, earlier=approximate)
        return [
            replace(exact, best=Spans.concatenate([exact.best, rough.best]).least_of_each())
            for exact, rough in zip(close, approximate, strict=True)
        ]

    def _suits_prefilter(self, needed: int) -> bool:
        """The prefilter gives only the first page for a sketch at a fixed position."""
        is_first_page = not self.query.offset and needed <= MOST_PREFILTERED_MATCHES
        is_narrow = self.query.starting is not None  # Known only once a track is aligned.
        return bool(self.matchers) and is_first_page and not (self.query.anywhere or is_narrow)

    def _is_convincing(self, found: list[ShardMatches], needed: int) -> bool:
        """Whether there is a page full of close matches, or one that is very close."""
        is_common = sum(len(matches.close) for matches in found) >= needed
        return is_common or _nth_rank(found, 1) <= self.threshold * _CONVINCING

    def _prefilter(self, needed: int) -> list[ShardMatches]:
        """The best candidates. A usual curve is tried only if its doubt leaves it a chance."""
        drawn = copy.copy(self)
        drawn.matchers = [own for own in self.matchers if own.reading.doubt < CURVE_DOUBT]
        if len(drawn.matchers) < len(self.matchers):
            found = drawn._best_offered(needed)
            is_beaten = _nth_rank(found, needed) < CURVE_DOUBT * self.matchers[0].least_factor
            if is_beaten and not all(own.complete for own in found):
                return [replace(own, execution=self, complete=False) for own in found]
        return self._best_offered(needed)

    def _best_offered(self, needed: int) -> list[ShardMatches]:
        """The best of each shard's FAISS candidates. A shard that can offer none is scanned."""
        live_shards = self.snapshot.live_shards
        camera_tracks = sum(live.count for live in live_shards)

        def offered(live: LiveShard) -> Spans | None:
            count = candidate_count(live.count, camera_tracks, needed)
            return prefiltered(live, self._unmarked, self.matchers, count)

        offers = _for_each(live_shards, offered)
        return [*self._best_among(offers, needed, np.inf, complete=False).values()]

    def _scan(
        self,
        needed: int,
        *,
        complete: bool,
        worst_rank: float = np.inf,
        earlier: Sequence[ShardMatches] = (),
    ) -> list[ShardMatches]:
        """Search every shard exactly, but for those that an `earlier` pass has completed."""
        done = {own.shard: own for own in earlier if own.complete}
        others = [live for live in self.snapshot.live_shards if live.shard not in done]
        worst_rank = min(worst_rank, _nth_rank([*done.values()], needed))
        scanned = self._best_among(dict.fromkeys(others), needed, worst_rank, complete=complete)
        return [done.get(live.shard) or scanned[live] for live in self.snapshot.live_shards]

    def _best_among(
        self,
        offers: dict[LiveShard, Spans | None],
        needed: int,
        worst_rank: float,
        *,
        complete: bool,
    ) -> dict[LiveShard, ShardMatches]:
        """Branch and bound: rank a round of each shard's tracks, until none that is left matters.

        A track matters if it could be among the `needed` best and no worse than `worst_rank`, or,
        when the scan is to be `complete`, if it could be close. The shards go in step, so that
        what one gives narrows the search of all.

        Args:
            offers: for each shard, the prefilter's candidates, or None for all its tracks.
        """
        live_shards = list(offers)
        least_bound = self.threshold if complete else 0
        greatest_bound = self.threshold if self.query.close_only else np.inf
        least_factor = self.matchers[0].least_factor if self.matchers else 1

        def goal_given(ranks: Floats) -> float:
            rank = min(worst_rank, nth_least(ranks, needed))
            return max(least_bound, min(greatest_bound, rank / least_factor))

        rounds = _for_each(live_shards, lambda live: self._rounds(live, offers[live], least_bound))
        bounds, goal = dict.fromkeys(live_shards, -np.inf), goal_given(np.empty(0))
        tops: dict[LiveShard, list[TopMatches]] = {live: [] for live in live_shards}

        def take_round(live: LiveShard) -> None:
            windows, bounds[live] = rounds[live].take(goal)
            windows = self.selection.measured(live.shard, windows)
            tops[live].append(self._rank(live.shard, windows, needed))

        while unfinished := [live for live in live_shards if bounds[live] < goal]:
            _for_each(unfinished, take_round)
            goal = goal_given(np.concatenate([t.best.values for own in tops.values() for t in own]))
        whole = {live: TopMatches.concatenate(own) for live, own in tops.items()}
        return {
            live: ShardMatches(
                *(self, live.shard, top.best, top.close),
                complete=offers[live] is None and bounds[live] >= self.threshold,
            )
            for live, top in whole.items()
        }

    def _rounds(self, live: LiveShard, offer: Spans | None, least_bound: float) -> Rounds:
        bounds_of = partial(self._bounds, live.shard, least_bound)
        if offer is not None:  # All are near the sketch, so bounds would rule out few.
            return Rounds(offer, bounds_of, np.inf)
        if self.matchers and not self.query.anywhere:
            return GridRounds(live, self._unmarked, self.matchers, bounds_of, least_bound)
        every = self._unmarked.likely_windows(live.shard, rows_of(self._unmarked.bitmap(live)))
        return Rounds(every, bounds_of, least_bound)

    def _bounds(self, shard: Shard, least_bound: float, rows: Ints, goal: float) -> Floats:
        """For each track, the lower bound on its rank that suits this query."""
        if self.matchers:
            return np.min([m.least_ranks(shard, rows, least_bound, goal) for m in self.matchers], 0)
        if fit := fit_of(self._cues, shard, rows):
            return lowered(np.zeros(1, np.float32), fit.likelihoods)
        return self.snapshot.timeline.positions(shard, rows, shard.starts[rows])

    def _rank(self, shard: Shard, windows: Spans, needed: int) -> TopMatches:
        """Find the matches of some candidates, and rank them."""
        if self.matchers:
            return self._rank_by_sketch(shard, windows, needed)
        shown = close = self.selection.matches(shard, windows)
        if fit := fit_of(self._cues, shard, shown.rows):
            shown = shown.valued(lowered(np.zeros(1, np.float32), fit.likelihoods))
            close = shown[fit.is_close]
            shown = close if self.query.close_only or not needed else shown
        else:
            shown = shown.valued(self.snapshot.timeline.positions(shard, shown.rows, shown.starts))
        is_best = shown.values <= (nth_least(shown.values, needed) if needed else np.inf)
        return TopMatches(shown[is_best], close.rows)

    def _rank_by_sketch(self, shard: Shard, windows: Spans, needed: int) -> TopMatches:
        each = []
        for matcher, own in zip(self.matchers, self._aligned(shard, windows), strict=True):
            aligned = own if self._widens_last else self.selection.matches(shard, windows, own)
            fit = fit_of(self._cues, shard, aligned.rows)
            each.append(matcher.ranked(shard, aligned, fit, needed))
        return TopMatches.concatenate(each)

    def _aligned(self, shard: Shard, windows: Spans) -> list[Spans]:
        """For each matcher, the matches that fit its reading best, valued by their deviation."""
        windows = self.selection.passing(shard, windows)
        each = [matcher.aligned(shard, windows) for matcher in self.matchers]
        if len(each) > 1:
            best = best_readings(self.matchers, shard, each)
            each = [own[best == number] for number, own in enumerate(each)]
        return [self._second.accompanied(shard, own) for own in each] if self._second else each

    def _second_sketch(self) -> Simultaneous | None:
        """Whoever followed the second sketch closely. The other conditions are not about them."""
        if not (path := self.query.second_path):
            return None
        _check_length("second_path", resampled_path(np.array(path) * self.snapshot.scale))
        shared = {name: getattr(self.query, name) for name in _OF_BOTH_SKETCHES}
        execution = QueryExecution(self.snapshot, Query(path=path, **shared), None)
        found = execution.best(0, complete=True)
        return Simultaneous(self.snapshot, [(own.shard, own.best) for own in found])


def _for_each(
    live_shards: list[LiveShard], work: Callable[[LiveShard], Result]
) -> dict[LiveShard, Result]:
    """Each shard's result, in their order. The large ones are worked on at the same time."""
    large = [live for live in live_shards if live.count >= _WORTH_A_THREAD]
    ahead = dict(zip(large, on_threads(work, large), strict=True))
    return {live: ahead[live] if live in ahead else work(live) for live in live_shards}


def _close_of(shard: Shard, found: list[ShardMatches]) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *(f.close for f in found if f.shard is shard)])


def _nth_rank(found: list[ShardMatches], n: int) -> float:
    """The rank of the nth best match in all these shards; infinite if they have fewer."""
    return nth_least(np.concatenate([np.empty(0), *(matches.best.values for matches in found)]), n)


def _readings(snapshot: CameraSnapshot, query: Query) -> list[Reading]:
    """What the query's sketch may mean, in each direction that counts."""
    if query.like_track:
        with looking_up("like_track"):
            shard, row = snapshot.locate(query.like_track)
        field, points = "like_track", shard.resampled[row]
    elif query.path:
        field, points = "path", np.array(query.path) * snapshot.scale
    else:
        return []
    path = points if query.like_track else resampled_path(points)
    _check_length(field, path)
    steps = [1] if query.direction == "drawn" else [1, -1]
    if query.literal or query.like_track or query.anywhere:
        return [Reading(path[::step]) for step in steps]
    return [each for step in steps for each in readings_of(snapshot.routes, points[::step])]


def _check_length(field: str, path: Floats) -> None:
    if len(path) * STEP > LONGEST_SKETCH:
        raise InvalidInputError(
            f"{field}: the path is over {LONGEST_SKETCH} picture diagonals long; draw a part of it"
        )
