"""One sketch, in one direction, against tracks.

A track's *deviation* (see `ssdm`) decides whether it is close. Its *distance*, by which it is
ranked and scored, adds *charges* for what makes it a less likely answer: ends left unmatched
where journeys usually end, another route than the sketch's, and a likeness to wrong answers.
Charges never carry a close track past the tolerance, so close tracks always rank first.
"""

import numpy as np

from retrieval.index.grid import Bits
from retrieval.index.paths import UNIT
from retrieval.index.shard import Shard
from retrieval.matching import ssdm
from retrieval.matching.anywhere import best_fits
from retrieval.matching.feedback import Feedback
from retrieval.query import Query
from retrieval.routes.finding import NO_ROUTE
from retrieval.spans import Spans, nth_least
from retrieval.view import CameraView
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel

END_CHARGE = 0.5
"""For each diagonal between an end of the sketch and the track's, where all tracks end there."""
FARTHEST_END = 0.15
OFF_ROUTE_CHARGE = 1.0
"""Times the deviation, so that a track which fits exactly is first on whatever route it is."""
WRONG_CHARGE = 2.0
HALF_SCORE_DISTANCE = 0.05
LONGEST_STEP_SECONDS = 5.0
"""A wait at either end of a match is cut down to this."""
_SAMPLES_PER_PROBE = 4
_MOST_PROBES = 12


def score_of(distance: float) -> float:
    return 1 / (1 + (distance / HALF_SCORE_DISTANCE) ** 2)


class Matcher:
    def __init__(self, view: CameraView, outline: Floats, query: Query) -> None:
        self._routes, self._query = view.routes, query
        self.sketch = ssdm.with_headings(outline)
        self.threshold = ssdm.deviation_at(query.tolerance)
        self.route = NO_ROUTE if query.anywhere else view.routes.of_sketch(outline)
        self._feedback = None
        if query.right or query.wrong:
            self._feedback = Feedback.of(view, outline, query.right, query.wrong)
            self.route = self._feedback.route(self.route)
        self._end_shares = np.zeros(2)
        self._route_charge = 0.0
        if query.extent != "part" and not query.anywhere:
            self._end_shares = np.array([view.routes.end_share(end) for end in outline[[0, -1]]])
            self._route_charge = OFF_ROUTE_CHARGE * (1 if query.right else self._end_shares.min())

    def nearby(self, shard: Shard, deviation: float) -> Bits:
        """A set of tracks that holds all of this deviation or less."""
        count = min(len(self.sketch) // _SAMPLES_PER_PROBE + 2, _MOST_PROBES)
        probes = np.linspace(0, len(self.sketch) - 1, count).round().astype(np.int64)
        reaches = ssdm.reach_at(self.sketch, probes, deviation)
        each = (
            shard.grid.near(self.sketch[[probe], :2], reach)
            for probe, reach in zip(probes, reaches, strict=True)
        )
        return np.bitwise_and.reduce(list(each))

    def match(self, shard: Shard, windows: Spans, needed: int) -> Spans:
        """The close matches and the `needed` best, valued by distance.

        Only the `needed` best are sure to have their true distance; others may have more.
        """
        rows, outlines = windows.rows, shard.outlines
        alignment = self._aligned(shard, windows)
        deviations = alignment.deviations
        least = self._distances(deviations, end_charges := self._end_charges(shard, rows))
        most_charge = self._route_charge + WRONG_CHARGE * bool(self._feedback)
        distances = self._distances(deviations, end_charges + most_charge * deviations)
        contenders = np.flatnonzero(least <= nth_least(distances, needed))
        own = deviations[contenders]
        charges = end_charges[contenders] + own * self._kind_charges(shard, rows[contenders])
        distances[contenders] = self._distances(own, charges)

        kept = deviations <= self.threshold
        kept[contenders] = True
        rows = rows[kept]
        firsts, lasts = (
            outlines.offsets[rows] + s[kept] for s in (alignment.firsts, alignment.lasts)
        )
        starts, ends = outlines.times[firsts], outlines.times[lasts]
        if self._query.extent != "whole":
            is_long = lasts - firsts > 2
            starts = np.maximum(starts, outlines.times[firsts + is_long] - LONGEST_STEP_SECONDS)
            ends = np.minimum(ends, outlines.times[lasts - is_long] + LONGEST_STEP_SECONDS)
        begins = shard.starts[rows]
        return Spans(
            rows, begins + starts, np.minimum(begins + ends, shard.ends[rows]), distances[kept]
        )

    def _aligned(self, shard: Shard, windows: Spans) -> ssdm.Alignment:
        rows, outlines = windows.rows, shard.outlines
        last_samples = outlines.sizes(rows) - 1
        if self._query.extent == "whole":
            limits = np.stack([np.zeros_like(rows), last_samples])
        else:
            limits = np.stack([last_samples, np.zeros_like(rows)])
            _limit_to_windows(
                outlines.times,
                outlines.offsets,
                shard.starts,
                rows,
                windows.starts,
                windows.ends,
                limits,
            )
        if not self._query.anywhere:
            return ssdm.align(
                self.sketch, outlines, rows, *limits, np.zeros((len(rows), 2), np.float32)
            )
        misfits, shifts = best_fits(self.sketch, outlines, rows)
        alignment = ssdm.align(self.sketch, outlines, rows, *limits, shifts)
        np.maximum(alignment.deviations, misfits, out=alignment.deviations)
        return alignment

    def _end_charges(self, shard: Shard, rows: Ints) -> Floats:
        offsets = shard.outlines.offsets
        charges = np.zeros(len(rows))
        ends = (offsets[rows], offsets[rows + 1] - 1)
        for share, samples, end in zip(self._end_shares, ends, self.sketch[[0, -1]], strict=True):
            x, y = shard.outlines.points.take(samples, axis=0).T * UNIT
            charges += share * np.minimum(np.hypot(x - end[0], y - end[1]), FARTHEST_END)
        return END_CHARGE * charges

    def _kind_charges(self, shard: Shard, rows: Ints) -> Floats:
        charges = np.zeros(len(rows))
        if self.route != NO_ROUTE and self._route_charge:
            charges += self._route_charge * (self._routes.of_tracks(shard, rows) != self.route)
        if self._feedback and len(rows):
            charges += WRONG_CHARGE * self._feedback.looks_wrong(shard, rows)
        return charges

    def _distances(self, deviations: Floats, charges: Floats) -> Floats:
        room = self.threshold - deviations
        squeezed = charges * room / (charges + np.abs(room) + 1e-12)
        return deviations + np.where(room >= 0, squeezed, charges)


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
    """Lower each latest first sample, and raise each earliest last one, to meet the window."""
    for n, row in enumerate(rows):
        if opens[n] == -np.inf and closes[n] == np.inf:
            continue
        own = times[offsets[row] : offsets[row + 1]]
        while out[0, n] > 0 and begins[row] + own[out[0, n]] >= closes[n]:
            out[0, n] -= 1
        while out[1, n] < len(own) - 1 and begins[row] + own[out[1, n]] < opens[n]:
            out[1, n] += 1
