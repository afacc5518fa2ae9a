"""One query against one camera: finding its best matches while reading few tracks.

Each track has a cheap lower bound on its rank. Tracks are judged in rounds of rising bound, until
enough matches rank no worse than the bound, and so than any track that is left.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from retrieval.filters.conditions import conditions_of
from retrieval.filters.selection import Selection
from retrieval.index.grid import rows_of
from retrieval.index.paths import STEP, outline_of
from retrieval.index.shard import Shard
from retrieval.index.shelf import Section
from retrieval.matching.anywhere import best_fits
from retrieval.matching.matcher import Matcher
from retrieval.query import Query
from retrieval.spans import Matched, Spans, nth_least
from retrieval.view import CameraView
from trackcore.arrays import Floats
from trackcore.errors import InvalidInputError

LONGEST_SKETCH = 20
"""In picture diagonals."""
CANDIDATES = 2000
MOST_PREFILTERED_MATCHES = 100
_FIRST_DEVIATION = 0.02
_FEW_TRACKS = 1000

Rounds = Generator[tuple[Spans, float], float, None]
"""Yields windows, and the bound that all later ones exceed. Is sent the highest bound of use."""


@dataclass(frozen=True, slots=True)
class Finding:
    """Matches in one shard. Their rank is their distance from the sketch, or else their time."""

    inquiry: "Inquiry"
    shard: Shard
    best: Spans
    close: Spans
    complete: bool
    """No close match of the shard is missing from `close`."""


class Inquiry:
    def __init__(self, view: CameraView, query: Query, video_id: int | None) -> None:
        self.view, self.query, self.video_id = view, query, video_id
        left_out = (*query.wrong, *([query.like_track] if query.like_track else []))
        self._selection = Selection(view, query, video_id, conditions_of(query, view), left_out)
        self.matchers = [Matcher(view, outline, query) for outline in _outlines(view, query)]
        self.threshold = self.matchers[0].threshold if self.matchers else np.inf

    def best(self, needed: int, *, complete: bool) -> list[Finding]:
        """The `needed` best matches, among others. If `complete`, all close matches too."""
        if not complete and (findings := self._prefiltered(needed)):
            return findings
        findings, worst = [], np.inf
        for section in self.view.sections:
            findings.append(self._swept(section, needed, worst, self.threshold if complete else 0))
            worst = min(worst, _nth_value(findings, needed))
        return findings

    def _prefiltered(self, needed: int) -> list[Finding] | None:
        """None where the prefilter does not apply, or finds few close matches: a rare path."""
        if not (
            self.matchers
            and self._selection.is_everything
            and needed <= MOST_PREFILTERED_MATCHES
            and not (self.query.anywhere or self.query.offset or self.query.extent == "whole")
        ):
            return None
        findings = []
        tracks = sum(section.count for section in self.view.sections)
        for section in self.view.sections:
            shard = section.shard
            if shard.prefilter is None:
                findings.append(self._swept(section, needed, np.inf, self.threshold))
                continue
            count = max(int(CANDIDATES * (section.count / tracks) ** 0.5), 10 * needed)
            each = [shard.prefilter.candidates(m.sketch[:, :2], count) for m in self.matchers]
            if any(rows is None for rows in each):
                return None
            rows = self._selection.among(section, np.unique(np.concatenate(each)))
            matched = self._judged(shard, self._selection.windows(shard, rows), needed)
            findings.append(Finding(self, shard, matched.best, matched.close, complete=False))
        is_enough = sum(len(finding.close) for finding in findings) >= needed
        return findings if is_enough or all(f.complete for f in findings) else None

    def _swept(self, section: Section, needed: int, worst: float, at_least: float) -> Finding:
        """The `needed` best up to the rank `worst`, and all with a bound up to `at_least`."""
        worst = min(worst, self.threshold) if self.query.close_only else worst
        rounds = self._rounds(section, at_least)
        windows, bound = next(rounds)
        found = self._judged(section.shard, windows, needed)
        while bound < (goal := max(at_least, min(worst, nth_least(found.best.values, needed)))):
            windows, bound = rounds.send(goal)
            found = Matched.concatenate([found, self._judged(section.shard, windows, needed)])
        return Finding(self, section.shard, found.best, found.close, bound >= self.threshold)

    def _rounds(self, section: Section, at_least: float) -> Rounds:
        shard = section.shard
        if self.matchers and not self.query.anywhere:
            return self._rounds_by_grid(section, max(at_least, _FIRST_DEVIATION))
        windows = self._selection.windows(shard, rows_of(self._selection.possible(section)))

        def bounds() -> Floats:
            rows = windows.rows
            if not self.matchers:
                return self.view.timeline.positions(shard, rows, shard.starts[rows])
            return np.min([best_fits(m.sketch, shard.outlines, rows)[0] for m in self.matchers], 0)

        return _rounds_by_bounds(windows, bounds, at_least)

    def _rounds_by_grid(self, section: Section, deviation: float) -> Rounds:
        shard, unseen = section.shard, self._selection.possible(section)
        while np.bitwise_count(unseen).sum() > _FEW_TRACKS:
            near = np.bitwise_or.reduce([m.nearby(shard, deviation) for m in self.matchers])
            goal = yield self._selection.windows(shard, rows_of(near & unseen)), deviation
            unseen &= ~near
            deviation = min(goal, 2 * deviation)
        yield self._selection.windows(shard, rows_of(unseen)), np.inf

    def _judged(self, shard: Shard, windows: Spans, needed: int) -> Matched:
        if not self.matchers:
            events = self._selection.events(shard, windows)
            events = events.valued(self.view.timeline.positions(shard, events.rows, events.starts))
            return Matched(events[events.values <= nth_least(events.values, needed)], events)
        windows = self._selection.passing(shard, windows)
        each = [matcher.match(shard, windows, needed) for matcher in self.matchers]
        if len(each) == 1:
            return each[0]
        both = Matched.concatenate(each)
        return Matched(both.best.least_of_each(), both.close.least_of_each())


def _rounds_by_bounds(windows: Spans, bounds_of: Callable[[], Floats], at_least: float) -> Rounds:
    if len(windows) <= _FEW_TRACKS or at_least == np.inf:
        yield windows, np.inf
    bounds = bounds_of()
    thinning = len(bounds) // (20 * _FEW_TRACKS) + 1
    some = np.sort(bounds[::thinning])
    reached, goal, count = -np.inf, np.inf, _FEW_TRACKS // thinning
    while True:
        bound = max(at_least, min(goal, some[count] if count < len(some) else np.inf))
        goal = yield windows[(bounds > reached) & (bounds <= bound)], bound
        reached, count = bound, 6 * count


def _nth_value(findings: list[Finding], n: int) -> float:
    return nth_least(np.concatenate([np.empty(0), *(f.best.values for f in findings)]), n)


def _outlines(view: CameraView, query: Query) -> list[Floats]:
    """The sketch in each direction that counts."""
    if query.like_track:
        shard, row = view.locate(query.like_track)
        field, outline = "like_track", shard.outlines[row]
    elif query.path:
        field, outline = "path", outline_of(np.array(query.path) * view.scale)
    else:
        return []
    if len(outline) * STEP > LONGEST_SKETCH:
        raise InvalidInputError(
            f"{field}: the path is over {LONGEST_SKETCH} picture diagonals long; draw a part of it"
        )
    return [outline] if query.direction == "drawn" else [outline, outline[::-1]]
