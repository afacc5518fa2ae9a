"""Why a stretch of a track is unusual, in words."""

from collections.abc import Callable

import numpy as np

from retrieval.index.paths import STEP
from retrieval.unusual.comparison import Comparison
from retrieval.unusual.models import Aspect, Reason
from retrieval.unusual.steps import HEADINGS
from trackcore.arrays import Floats, Ints

_OPPOSITE = 4
"""Headings that are at least this far apart are opposite."""


def reason_for(aspect: Aspect, comparison: Comparison, steps: Ints) -> Reason:
    return Reason(aspect=aspect, text=_WORDS[aspect](comparison, steps))


def _path(comparison: Comparison, steps: Ints) -> str:
    norms, cells = comparison.norms, comparison.cells[_oddest(comparison, "path", steps)]
    return f"goes where {_one_in(norms.tracks / norms.passing[cells])} tracks goes"


def _direction(comparison: Comparison, steps: Ints) -> str:
    steps = _oddest(comparison, "direction", steps)
    norms, cells = comparison.norms, comparison.cells[steps]
    share = _one_in(norms.passing[cells] / norms.heading.take(comparison.courses[steps]))
    apart = _apart(comparison.steps.headings[steps, 0], norms.heading[cells].argmax(axis=1))
    return f"goes {'against' if apart >= _OPPOSITE else 'across'} the flow, as {share} does here"


def _turn(comparison: Comparison, steps: Ints) -> str:
    steps = _oddest(comparison, "turn", steps)
    turning, (_, coming, going) = comparison.norms.turning, comparison.steps.headings[steps].T
    commonest = turning[comparison.cells[steps], coming].max(axis=1)
    share = _one_in(1 + commonest / turning.take(comparison.turns[steps]))
    apart = _apart(coming, going)
    verb = "turns back" if apart >= _OPPOSITE else "turns" if apart > 1 else "keeps straight on"
    return f"{verb}, as {share} does here"


def _fast(comparison: Comparison, steps: Ints) -> str:
    return f"{_times(comparison.log_speed_ratios[steps])} as fast as usual here"


def _slow(comparison: Comparison, steps: Ints) -> str:
    seconds = comparison.steps.seconds[steps].sum()
    usual_speeds = comparison.steps.log_speeds[steps] - comparison.log_speed_ratios[steps]
    usual = (STEP / np.exp(usual_speeds)).sum()
    return f"takes {_duration(seconds)} where {_duration(usual)} is usual"


def _size(comparison: Comparison, steps: Ints) -> str:
    return f"{_times(comparison.log_size_ratios[steps])} the usual size here"


def _oddest(comparison: Comparison, aspect: Aspect, steps: Ints) -> Ints:
    """The more surprising half."""
    surprises = comparison.surprises[aspect][steps]
    return steps[surprises >= np.median(surprises)]


def _apart(headings: Ints, others: Ints) -> float:
    """How many headings lie between these and those, at the median."""
    clockwise = (headings.astype(int) - others) % HEADINGS
    return float(np.median(np.minimum(clockwise, HEADINGS - clockwise)))


def _one_in(odds: Floats) -> str:
    return f"1 in {_rounded(np.ceil(np.median(odds)))}"


def _times(log_ratios: Floats) -> str:
    return f"{_rounded(np.exp(np.median(log_ratios)))} times"


def _duration(seconds: float) -> str:
    return f"{_rounded(seconds)} s" if seconds < 100 else f"{_rounded(seconds / 60)} min"


def _rounded(number: float) -> str:
    """To two figures, as in 0.45, 2.4 and 1,200."""
    return f"{float(f'{number:.2g}'):,.10g}"


_WORDS: dict[Aspect, Callable[[Comparison, Ints], str]] = {
    "path": _path,
    "direction": _direction,
    "turn": _turn,
    "fast": _fast,
    "slow": _slow,
    "size": _size,
}
