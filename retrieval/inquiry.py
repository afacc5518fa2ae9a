"""One query against one camera: finding its best matches while reading few tracks."""

from dataclasses import dataclass, replace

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
from retrieval.rounds import Rounds, by_bounds, by_nearness
from retrieval.spans import Matched, Spans, nth_least
from retrieval.view import CameraView
from trackcore.arrays import Floats, Ints
from trackcore.errors import InvalidInputError

LONGEST_SKETCH = 20
"""In picture diagonals."""
CANDIDATES = 3500
"""For a million tracks. Fewer lie near any sketch of a smaller camera."""
MOST_PREFILTERED_MATCHES = 100
_CONVINCING = 2 / 3
"""A match within this share of the tolerance is taken to be the rare path that was meant."""
_CANDIDATES_PER_MATCH = 20
_NARROWEST_PREFILTERED = 6
"""Filters that pass fewer than one candidate in this many are searched by a sweep."""


@dataclass(frozen=True, slots=True)
class Finding:
    """Matches in one shard. Their rank is their distance from the sketch, or else their time."""

    inquiry: "Inquiry"
    shard: Shard
    best: Spans
    close: Ints
    """Rows, in order."""
    complete: bool
    """No close match of the shard is missing from `close`."""


class Inquiry:
    def __init__(self, view: CameraView, query: Query, video_id: int | None) -> None:
        self.view, self.query, self.video_id = view, query, video_id
        left_out = (*query.wrong, *([query.like_track] if query.like_track else []))
        self._selection = Selection(view, query, video_id, conditions_of(query, view), left_out)
        self.searched = self._selection.searched
        self.matchers = [Matcher(view, outline, query) for outline in _outlines(view, query)]
        self.threshold = self.matchers[0].threshold if self.matchers else np.inf

    def best(self, needed: int, *, complete: bool) -> list[Finding]:
        """The `needed` best matches, among others. If `complete`, no close track is missed.

        With `needed` 0, every close match counts as one of the best, and none is ranked.
        """
        query, sections = self.query, self.view.sections
        is_small = all(section.shard.prefilter is None for section in sections)
        if complete or (is_small and self.matchers):
            return self._sweep(needed, np.inf, self.threshold)
        if not self.matchers or query.anywhere or query.offset or needed > MOST_PREFILTERED_MATCHES:
            return self._sweep(needed, np.inf, 0)
        findings = self._prefiltered(needed)
        if _nth_value(findings, needed) == np.inf:
            return self._sweep(needed, np.inf, self.threshold)
        is_common = sum(len(finding.close) for finding in findings) >= needed
        if is_common or _nth_value(findings, 1) <= self.threshold * _CONVINCING:
            return findings
        # Only a complete pass may say that nobody went this way. The nearest others need none.
        swept = self._sweep(needed, self.threshold, self.threshold)
        return [
            replace(sure, best=Spans.concatenate([sure.best, likely.best]).least_of_each())
            for sure, likely in zip(swept, findings, strict=True)
        ]

    def _sweep(self, needed: int, worst: float, at_least: float) -> list[Finding]:
        findings = []
        for section in self.view.sections:
            findings.append(self._swept(section, needed, worst, at_least))
            worst = min(worst, _nth_value(findings, needed))
        return findings

    def _prefiltered(self, needed: int) -> list[Finding]:
        findings: list[Finding] = []
        tracks = max(sum(section.count for section in self.view.sections), 1)
        wanted = CANDIDATES * (tracks / 1e6) ** 0.75
        for section in self.view.sections:
            count = int(wanted * (section.count / tracks) ** 0.8) + _CANDIDATES_PER_MATCH * needed
            if (windows := self._candidates(section, count)) is None:
                findings.append(self._swept(section, needed, _nth_value(findings, needed), 0))
            else:
                found = self._matched(section.shard, windows, needed)
                findings.append(Finding(self, section.shard, found.best, found.close, False))
        return findings

    def _candidates(self, section: Section, count: int) -> Spans | None:
        """Tracks that pass the filters, from as many neighbours as it takes to have enough.

        None for a small shard, a short sketch, or filters so narrow that a sweep is as quick.
        """
        shard, selection, asked = section.shard, self._selection, count
        while shard.prefilter and asked <= _NARROWEST_PREFILTERED * count:
            each = [matcher.candidates(shard.prefilter, asked) for matcher in self.matchers]
            rows = np.sort(np.concatenate(each))
            if not len(rows := rows[np.diff(rows, prepend=-1) > 0]):
                return None
            windows = selection.passing(
                shard, selection.windows(shard, selection.among(section, rows))
            )
            if asked > count or len(windows) >= 0.9 * len(rows):
                return windows
            asked = count * len(rows) // (len(windows) + 1) + 1
        return None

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
            sketches = [matcher.sketch for matcher in self.matchers]
            return by_nearness(section, self._selection, sketches, at_least)
        windows = self._selection.windows(shard, rows_of(self._selection.possible(section)))

        def bounds() -> Floats:
            rows = windows.rows
            if not self.matchers:
                return self.view.timeline.positions(shard, rows, shard.starts[rows])
            return np.min([best_fits(m.sketch, shard.outlines, rows)[0] for m in self.matchers], 0)

        return by_bounds(windows, bounds, at_least)

    def _judged(self, shard: Shard, windows: Spans, needed: int) -> Matched:
        if not self.matchers:
            events = self._selection.events(shard, windows)
            events = events.valued(self.view.timeline.positions(shard, events.rows, events.starts))
            best = events[events.values <= nth_least(events.values, needed)] if needed else events
            return Matched(best, events.rows)
        return self._matched(shard, self._selection.passing(shard, windows), needed)

    def _matched(self, shard: Shard, windows: Spans, needed: int) -> Matched:
        each = [matcher.match(shard, windows, needed) for matcher in self.matchers]
        if len(each) == 1:
            return each[0]
        both = Matched.concatenate(each)
        return Matched(both.best.least_of_each(), np.unique(both.close))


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
