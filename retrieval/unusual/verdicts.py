"""What is said of one track: its score, the span to show, and the reasons."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from retrieval.unusual import stretches
from retrieval.unusual.comparison import ASPECTS, Comparison
from retrieval.unusual.models import Aspect, Reason
from retrieval.unusual.reasons import reason_for

STANDS_OUT = math.log(5)
"""The surprise that scores 0.5."""
_HIGHEST_OF_THE_OTHERS = 0.4949
"""So that a track which does not stand out is never shown as 0.50."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """`start` and `end` are seconds from the track's start."""

    surprise: float
    start: float
    end: float
    reasons: list[Reason]

    @property
    def score(self) -> float:
        score = round(self.surprise / (self.surprise + STANDS_OUT), 4)
        return score if self.stands_out else min(score, _HIGHEST_OF_THE_OTHERS)

    @property
    def stands_out(self) -> bool:
        return self.surprise >= STANDS_OUT


def verdicts_on(comparison: Comparison, aspects: Sequence[Aspect]) -> Iterator[Verdict]:
    """One for each of the comparison's tracks, by these aspects alone."""
    bounds = pairwise(comparison.steps.offsets.tolist())
    for (first, end), each in zip(bounds, comparison.of_tracks().T.tolist(), strict=True):
        surprises = {name: each[ASPECTS.index(name)] for name in aspects}
        yield _verdict(comparison, slice(first, end), surprises)


def _verdict(comparison: Comparison, own: slice, surprises: dict[Aspect, float]) -> Verdict:
    strongest, *others = sorted(surprises, key=lambda name: -surprises[name])
    telling = [strongest, *(name for name in others if surprises[name] >= STANDS_OUT)]
    shown = {
        name: own.start
        + stretches.shown(comparison.surprises[name][own], comparison.weights[own], surprises[name])
        for name in telling
    }
    times = comparison.steps.times[shown[strongest]]
    reasons = [reason_for(name, comparison, steps) for name, steps in shown.items()]
    return Verdict(surprises[strongest], float(times[0, 0]), float(times[-1, 1]), reasons)
