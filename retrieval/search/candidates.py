"""The two sources of the tracks that get ranked: the FAISS prefilter, and an exact scan.

Both give each track with its *window*: the span of its time that the query's filters allow.

A scan hands its tracks out in rounds, in the order of a cheap lower bound on their rank.
Once enough matches rank no worse than a round's bound, no track that is left can displace them, and
the rest need be neither tested nor aligned.
"""

from collections.abc import Callable

import numpy as np

from retrieval.filters.selection import Selection
from retrieval.index.grid import Bits, bits_at, count_of, rows_of
from retrieval.index.shard import LiveShard, Shard
from retrieval.index.spans import Spans, nth_least
from retrieval.matching.bounds import passing_near
from retrieval.search.ranking import Matcher
from trackcore.arrays import Floats, Ints

CANDIDATES = 2000
"""For a million tracks. Fewer lie near any sketch of a smaller camera."""
_CANDIDATES_PER_MATCH = 20
_BUSY_SURPLUS = 2
"""On a busy route, so many times as many are kept of all that the prefilter gives."""
_NARROWEST_PREFILTERED = 6
"""Filters that pass fewer than one candidate in this many are searched by a scan."""
_ENOUGH_PASSING = 0.9
"""If a smaller share of the candidates pass the filters, more are fetched."""

_FIRST_DEVIATION = 0.02
"""How far from the sketch a scan looks at first, in picture diagonals."""
_FEW_TRACKS = 1000
"""So few that ranking them all is quicker than ruling some out."""
_ROUND_GROWTH = 4
_QUANTILES = 5000

Bounds = Callable[[Ints, float], Floats]
"""Gives each of some rows a bound. With a goal, it need not be tight where it is above that."""


def candidate_count(shard_tracks: int, camera_tracks: int, needed: int) -> int:
    """How many neighbours to ask one shard's prefilter for. It grows more slowly than the shard."""
    camera_tracks = max(camera_tracks, 1)
    for_camera = CANDIDATES * (camera_tracks / 1e6) ** 0.5
    return int(for_camera * (shard_tracks / camera_tracks) ** 0.8) + _CANDIDATES_PER_MATCH * needed


def prefiltered(
    live: LiveShard, selection: Selection, matchers: list[Matcher], count: int
) -> Spans | None:
    """About `count` of the sketch's FAISS neighbours that pass the filters, among others.

    If the filters drop many, FAISS is asked once more, for as many more as that takes. Returns
    None for a small shard, a short sketch, or filters so narrow that a scan is as quick.
    """
    shard, asked = live.shard, count
    while asked <= _NARROWEST_PREFILTERED * count:
        rows = np.concatenate([m.candidates(shard, asked) for m in matchers])
        if not (found := count_of(bits := bits_at(rows, len(shard)))):
            return None
        windows = selection.windows(shard, rows_of(bits & selection.bitmap(live)))
        share = selection.share_passing(shard, windows)
        passing = int(len(windows) * share)
        if asked > count or passing >= _ENOUGH_PASSING * found:
            return _likeliest(shard, windows, matchers, int(count * len(matchers) / (share or 1)))
        asked = count * found // (passing + 1) + 1
    return None


def _likeliest(shard: Shard, windows: Spans, matchers: list[Matcher], count: int) -> Spans:
    """A busy route gives tens of thousands, of which only the likeliest are worth aligning."""
    if len(windows) <= (count := _BUSY_SURPLUS * count):
        return windows
    ranks = np.min([m.likely_ranks(shard, windows.rows) for m in matchers], axis=0)
    return windows[ranks <= nth_least(ranks, count)]


def close_in(live: LiveShard, selection: Selection, matchers: list[Matcher]) -> Ints:
    """The rows that pass the filters and are close to a sketch at a fixed position.

    Only those are aligned whose lower and upper bounds lie on either side of the threshold.
    """
    shard, threshold = live.shard, matchers[0].threshold
    near = _near_any(matchers, shard, threshold, selection.bitmap(live))
    windows = selection.screened(shard, selection.likely_windows(shard, rows_of(near)))
    least = np.min([m.least_ranks(shard, windows.rows, np.inf, threshold) for m in matchers], 0)
    windows = selection.passing(shard, selection.measured(shard, windows[least <= threshold]))
    is_close = np.zeros(len(windows), np.bool_)
    for matcher in matchers:
        is_close[~is_close] = matcher.are_surely_close(shard, windows[~is_close])
    for matcher in matchers:
        is_close[~is_close] = matcher.aligned(shard, windows[~is_close]).values <= threshold
    return windows.rows[is_close]


def _near_any(matchers: list[Matcher], shard: Shard, deviation: float, among: Bits) -> Bits:
    each = [passing_near(matcher.sketch, shard.grid, deviation, among) for matcher in matchers]
    return np.bitwise_or.reduce(each)


class Rounds:
    """Some tracks, handed out once each in rounds of growing size, those of least bound first."""

    def __init__(self, windows: Spans, bounds_of: Bounds, least_bound: float) -> None:
        """Every track up to `least_bound` is wanted, so all those make up the first round."""
        self._bounds_of, self._least_bound, self._size = bounds_of, least_bound, _FEW_TRACKS
        self._is_one_round = len(windows) <= _FEW_TRACKS or least_bound == np.inf
        self._waiting, self._reached = windows, -np.inf

    def take(self, goal: float) -> tuple[Spans, float]:
        """The next round's windows, and a bound that the rank of every track left exceeds.

        Args:
            goal: the highest bound that is of any use, given the matches found so far.
        """
        if self._is_one_round:
            return self._waiting, np.inf
        if self._reached == -np.inf:
            self._waiting = self._waiting.valued(self._bounds_of(self._waiting.rows, goal))
        return self._next_round(goal)

    def _next_round(self, goal: float) -> tuple[Spans, float]:
        # A sample of the bounds is enough to cut a round of about the right size.
        bounds = self._waiting.values
        sample = bounds[:: (stride := len(bounds) // _QUANTILES + 1)]
        quantile = nth_least(sample[sample > self._reached], self._size // stride + 1)
        bound = max(self._least_bound, min(goal, quantile))
        in_round = (bounds > self._reached) & (bounds <= bound)
        self._reached = bound
        self._size *= _ROUND_GROWTH if bound < goal else 1
        return self._waiting[in_round], bound


class GridRounds(Rounds):
    """Rounds for a sketch at a fixed position, which draw tracks from ever further in the grid."""

    def __init__(
        self,
        live: LiveShard,
        selection: Selection,
        matchers: list[Matcher],
        bounds_of: Bounds,
        least_bound: float,
    ) -> None:
        super().__init__(Spans.none(), bounds_of, least_bound)
        self._shard, self._selection, self._matchers = live.shard, selection, matchers
        self._left, self._drawn_to = selection.bitmap(live), -np.inf

    def take(self, goal: float) -> tuple[Spans, float]:
        if count_of(self._left) <= _FEW_TRACKS and self._reached == -np.inf:
            return self._selection.likely_windows(self._shard, rows_of(self._left)), np.inf
        if self._reached >= self._drawn_to:
            deviation = max(self._least_bound, _FIRST_DEVIATION, 2 * self._drawn_to)
            self._draw(min(goal, deviation), goal)
        windows, bound = self._next_round(min(goal, self._drawn_to))
        return windows[np.argsort(windows.rows, kind="stable")], bound

    def _draw(self, deviation: float, goal: float) -> None:
        """Take in the tracks that may be within this deviation."""
        shard, left = self._shard, self._left
        near = _near_any(self._matchers, shard, deviation, left)
        drawn = self._selection.likely_windows(shard, rows_of(near))
        drawn = self._selection.screened(shard, drawn)
        bounds = self._bounds_of(drawn.rows, goal).astype(np.float64)
        drawn = drawn.valued(np.maximum(bounds, np.nextafter(self._reached, np.inf)))
        both = Spans.concatenate([self._waiting, drawn])
        self._waiting = both[(both.values > self._reached) & (both.values <= goal)]
        self._left = left & ~near
        self._drawn_to = deviation if self._left.any() else np.inf
