"""Ranking tracks against one sketch, by SSDM's alignment and ENN's route.

A track's *deviation* (see `ssdm`) decides whether it is close. Its *distance*, by which it is
ranked and scored, is the deviation with penalties. To the degree that the sketch is a whole
journey, a track is penalised for beginning or ending elsewhere, and for being on another route.
Marks then move it up or down, and a doubtful look moves it down; see `feedback` and `cues`.

With the sketch's wholeness w, from 0 to 1, the distance is the root of deviation² + (w × the gaps
between their ends)². Off the sketch's route it is multiplied by 1 + w × (`OFF_ROUTE_FACTOR` - 1).
That factor fades away for a track that fits twice as well as any sampled one, so that a busy route
does not bury the track that was meant.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from retrieval.index.shard import Shard
from retrieval.index.spans import Spans, nth_least
from retrieval.matching import ssdm
from retrieval.matching.anywhere import best_fits
from retrieval.matching.bounds import least_deviations
from retrieval.matching.diagonal import greatest_deviations, likely_deviations
from retrieval.matching.ends import end_gaps, nearest_by_ends
from retrieval.model.query import Query
from retrieval.routes.clustering import NO_ROUTE
from retrieval.routes.readings import Reading
from retrieval.routes.sketches import SketchEstimate, estimate_route
from retrieval.search.cues import Fit
from retrieval.search.feedback import RIGHT_FACTORS, Feedback
from retrieval.snapshot.camera import CameraSnapshot
from trackcore.arrays import Flags, Floats, Ints
from trackcore.maths.kernel import kernel

OFF_ROUTE_FACTOR = 5.0
"""Multiplies the distance of a track that is not on the sketch's route."""
GREATEST_FACTOR = 12.0
"""Caps distance over deviation, so that a track that fits far better than the rest stays on top."""
_SOURCE_SHARES = {"parts": (0.97, 0.15), "shapes": (0.03, 0.2), "ends": (0.0, 3.0)}
"""The share of the candidates that each source gives, for a partial sketch and for a whole one.
Those by their ends cost least to find, but fewer of them follow the sketch."""
HALF_SCORE_DISTANCE = 0.05
"""The distance that scores 0.5, in picture diagonals."""
_ROUNDING = 1 + 1e-6
LONGEST_STEP_SECONDS = 5.0
"""A wait at either end of a match is cut down to this."""


def score_of(distance: float) -> float:
    """Map a distance to a score, from 1 for a perfect match down towards 0."""
    return 1 / (1 + (distance / HALF_SCORE_DISTANCE) ** 2)


def lowered(distances: Floats, likelihoods: Floats) -> Floats:
    """The distances whose scores are those of these distances times the likelihoods."""
    return np.sqrt((distances**2 + HALF_SCORE_DISTANCE**2 * (1 - likelihoods)) / likelihoods)


@dataclass(frozen=True, slots=True, eq=False)
class TopMatches:
    """Of the tracks ranked so far: the best, valued by rank, and the rows of all the close ones."""

    best: Spans
    close: Ints

    @classmethod
    def concatenate(cls, pieces: list[Self]) -> Self:
        return cls(
            Spans.concatenate([piece.best for piece in pieces]),
            np.sort(np.concatenate([piece.close for piece in pieces]), kind="stable"),
        )


class Matcher:
    """One reading of a sketch in one direction, with the route that ENN gives it.

    Attributes:
        sketch: (n, 5) its resampled points with their headings and weights.
        threshold: the greatest deviation of a close match.
        route: a label of the camera's `RouteMap`, or `NO_ROUTE`.
        least_factor: no track's distance is less than this times its deviation.
    """

    def __init__(self, snapshot: CameraSnapshot, reading: Reading, query: Query) -> None:
        self._routes, self._query, self.reading, path = (
            snapshot.routes,
            query,
            reading,
            reading.path,
        )
        self.sketch = ssdm.with_headings(path, reading.weights)
        self.threshold = ssdm.deviation_at(query.tolerance)
        estimate = (
            SketchEstimate() if query.anywhere else estimate_route(snapshot.routes, self.sketch)
        )
        self._wholeness = {"auto": estimate.wholeness, "whole": 1, "part": 0}[query.extent]
        right, wrong = ((), ()) if query.looks_like else (query.right, query.wrong)
        self._feedback = Feedback(snapshot, path, right, wrong) if right or wrong else None
        self._wanted = self._feedback.routes(estimate.route) if self._feedback else [estimate.route]
        self.route = self._wanted[0]
        self.least_factor = RIGHT_FACTORS[0] if right else 1
        # The route matters only as far as the sketch is a whole journey, unless marks confirm it.
        trust = 0 if self.route == NO_ROUTE else 1 if right else self._wholeness
        self._off_route_penalty = trust * (OFF_ROUTE_FACTOR - 1)
        self._usual_distance = max(0 if right else estimate.nearest, 1e-9)

    def candidates(self, shard: Shard, count: int) -> Ints:
        """About `count` rows or more, with repeats; none without a prefilter for the sketch."""
        prefilter, sketch = shard.prefilter, self.sketch
        if not prefilter or (length := prefilter.subsequence_length(sketch)) is None:
            return np.empty(0, np.int64)
        parts, shapes, ends = (
            int(count * np.interp(self._wholeness, (0, 1), shares))
            for shares in _SOURCE_SHARES.values()
        )
        found = [prefilter.similar_subsequences(sketch, length, parts)]
        # A track that is shorter than the subsequence can be found only as a whole.
        found.append(prefilter.similar_journeys(sketch, shapes + 1))
        if ends:
            found.append(nearest_by_ends(sketch, shard.end_points, ends))
        return np.concatenate(found)

    def least_ranks(self, shard: Shard, rows: Ints, wanted: float, goal: float) -> Floats:
        """A bound for each track on its rank over `least_factor`, without aligning it.

        That of a track which may be close is at most `threshold`, so that a scan which has got so
        far has met them all. A scan takes every track below `wanted` and none above `goal`, so
        only the bounds between those include penalties.
        """
        if self._query.anywhere:
            return best_fits(self.sketch, shard.resampled, rows)[0]
        is_whole = self._query.extent == "whole"
        bounds = least_deviations(self.sketch, shard.resampled, rows, whole=is_whole)
        bounds = self.reading.charged(bounds).astype(np.float64)
        undecided = np.flatnonzero((bounds >= wanted) & (bounds <= goal))
        rows, deviations = rows[undecided], bounds[undecided]
        least, is_far = self.unpenalised(shard, rows, deviations), deviations > self.threshold
        far = np.flatnonzero(is_far & (least <= goal))
        if goal == np.inf:  # These may be many, and routes are slow to work out the first time.
            far = far[self._routes.are_known(shard, rows[far])]
        least[far] = self._with_route(shard, rows[far], deviations[far], least[far])
        least = np.maximum(least / _ROUNDING, deviations)
        bounds[undecided] = np.where(is_far, least, np.minimum(least, self.threshold))
        return bounds

    def likely_ranks(self, shard: Shard, rows: Ints) -> Floats:
        """Roughly the rank of each track that keeps in step with the sketch, without aligning."""
        deviations = likely_deviations(self.sketch, shard.resampled, rows)
        return self.unpenalised(shard, rows, self.reading.charged(deviations))

    def are_surely_close(self, shard: Shard, windows: Spans) -> Flags:
        """Flag most of the close tracks and no others, without aligning any."""
        rows = windows.rows
        if self._query.anywhere or self._query.extent == "whole":
            return np.zeros(len(rows), np.bool_)
        is_unlimited = (windows.starts <= shard.starts[rows]) & (windows.ends > shard.ends[rows])
        bounds = self.reading.charged(greatest_deviations(self.sketch, shard.resampled, rows))
        return is_unlimited & (bounds <= self.threshold)

    def aligned(self, shard: Shard, windows: Spans) -> Spans:
        """The part of each track that follows the sketch best, valued by its deviation."""
        rows, alignment, times = (
            windows.rows,
            self._alignment(shard, windows),
            shard.resampled.times,
        )
        offsets, begins = shard.resampled.offsets[rows], shard.starts[rows]
        firsts, lasts = offsets + alignment.firsts, offsets + alignment.lasts
        starts, ends = times[firsts], times[lasts]
        if self._query.extent != "whole":
            is_long = lasts - firsts > 2
            starts = np.maximum(starts, times[firsts + is_long] - LONGEST_STEP_SECONDS)
            ends = np.minimum(ends, times[lasts - is_long] + LONGEST_STEP_SECONDS)
        ends = np.minimum(begins + ends, shard.ends[rows])
        return Spans(rows, begins + starts, ends, self.reading.charged(alignment.deviations))

    def ranked(self, shard: Shard, aligned: Spans, fit: Fit | None, needed: int) -> TopMatches:
        """The `needed` best of these matches, and all the close ones.

        With `needed` 0, nothing is ranked, and all close matches count as the best.
        """
        is_close = (aligned.values <= self.threshold) & (fit.is_close if fit else True)
        close = aligned[is_close]
        if not needed:
            return TopMatches(close, close.rows)
        shown, fit = (close, fit and fit[is_close]) if self._query.close_only else (aligned, fit)
        best, ranks = self._best(shard, shown.rows, shown.values, fit, needed)
        return TopMatches(shown[best].valued(ranks), close.rows)

    def _best(
        self, shard: Shard, rows: Ints, deviations: Floats, fit: Fit | None, needed: int
    ) -> tuple[Ints, Floats]:
        """The indices into `rows` of the `needed` best, with any ties, and their distances."""
        unpenalised = self.unpenalised(shard, rows, deviations)

        def penalised(chosen: Ints) -> Floats:
            capped = self._with_route(shard, rows[chosen], deviations[chosen], unpenalised[chosen])
            if self._feedback:
                capped = capped * self._feedback.factors(shard, rows[chosen])
            return lowered(capped, fit.likelihoods[chosen]) if fit else capped

        # Penalties are slow to work out and have a lower bound, so the best few rule out most.
        least = self.least_factor * unpenalised
        least = lowered(least, fit.likelihoods) if fit else least
        likeliest = np.flatnonzero(least <= nth_least(least, 2 * needed))
        worst = nth_least(penalised(likeliest), needed)
        contenders = np.flatnonzero(least <= worst * _ROUNDING)
        ranks = penalised(contenders)
        is_best = ranks <= nth_least(ranks, needed)
        return contenders[is_best], ranks[is_best]

    def unpenalised(self, shard: Shard, rows: Ints, deviations: Floats) -> Floats:
        """The deviations combined with the gaps between the ends of track and sketch."""
        if not self._wholeness or self._query.anywhere:
            return deviations
        gaps = end_gaps(self.sketch, shard.end_points.take(rows, axis=0))
        distances = np.sqrt(deviations**2 + (self._wholeness * gaps) ** 2)
        return np.minimum(distances, GREATEST_FACTOR * deviations)

    def _with_route(
        self, shard: Shard, rows: Ints, deviations: Floats, unpenalised: Floats
    ) -> Floats:
        """The distances raised for being off the wanted routes."""
        if not self._off_route_penalty:
            return unpenalised.astype(np.float64)
        # A track that fits twice as well as any usual journey is the rare one that was meant.
        usualness = (2 * unpenalised / self._usual_distance - 1).clip(0, 1)
        is_off_route = ~np.isin(self._routes.of_tracks(shard, rows), self._wanted)
        factors = 1 + self._off_route_penalty * usualness * is_off_route
        return np.minimum(unpenalised * factors, GREATEST_FACTOR * deviations)

    def _alignment(self, shard: Shard, windows: Spans) -> ssdm.Alignment:
        """SSDM's alignment of each track, constrained to overlap its window."""
        rows, resampled = windows.rows, shard.resampled
        last_samples = resampled.sizes(rows) - 1
        if self._query.extent == "whole":
            limits = np.stack([np.zeros_like(rows), last_samples])
        else:
            limits = np.stack([last_samples, np.zeros_like(rows)])
            clock = (resampled.times, resampled.offsets, shard.starts)
            _limit_to_windows(*clock, rows, windows.starts, windows.ends, limits)
        if not self._query.anywhere:
            return ssdm.align(self.sketch, resampled, rows, limits)
        misfits, shifts = best_fits(self.sketch, resampled, rows)
        alignment = ssdm.align(self.sketch, resampled, rows, limits, shifts)
        np.maximum(alignment.deviations, misfits, out=alignment.deviations)
        return alignment


def best_readings(matchers: list[Matcher], shard: Shard, aligned: list[Spans]) -> Ints:
    """For each track, the matcher that puts it nearest, ends included. Close ones come first.

    By deviation alone, a track that fits two readings could be ranked by the worse, and so behind
    one that fits each of them less well.
    """
    pairs = zip(matchers, aligned, strict=True)
    distances = np.array([m.unpenalised(shard, own.rows, own.values) for m, own in pairs])
    is_far = np.array([own.values for own in aligned]) > matchers[0].threshold
    return np.where(is_far & ~is_far.all(axis=0), np.inf, distances).argmin(axis=0)


@kernel
def _limit_to_windows(
    times: Floats,
    offsets: Ints,
    begins: Floats,
    rows: Ints,
    opens: Floats,
    closes: Floats,
    out: Ints,
) -> None:
    """Tighten the `limits` of `ssdm.align`, in `out`, so that each match overlaps its window."""
    for n, row in enumerate(rows):
        if opens[n] == -np.inf and closes[n] == np.inf:
            continue
        own = times[offsets[row] : offsets[row + 1]]
        while out[0, n] > 0 and begins[row] + own[out[0, n]] >= closes[n]:
            out[0, n] -= 1
        while out[1, n] < len(own) - 1 and begins[row] + own[out[1, n]] < opens[n]:
            out[1, n] += 1
