"""The most unusual stretch of each track, from the surprise at each of its steps.

A stretch's surprise is the weighted mean of its steps', as if it also had `DOUBT` ordinary ones.
So a brief oddity, which is most often the tracker's, counts for little beside a lasting one.
"""

import numpy as np

from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel

DOUBT = 6.0
_SHOWN_SHARE = 0.2
"""What is shown reaches on over steps that have this share of the stretch's surprise."""


@kernel
def greatest(surprises: Floats, weights: Floats, offsets: Ints) -> Floats:
    """For each track, the greatest surprise of any stretch, by Dinkelbach's iteration."""
    found = np.zeros(len(offsets) - 1, np.float32)
    for track in range(len(found)):
        own = slice(offsets[track], offsets[track + 1])
        level, better = -1.0, 0.0
        while better > level + 1e-6:
            level = better
            _, _, gain, weight = _most_above(surprises[own], weights[own], level)
            better = (gain + level * weight) / (weight + DOUBT)
        found[track] = level
    return found


def shown(surprises: Floats, weights: Floats, greatest: float) -> Ints:
    """The steps of one track that show what is unusual about it."""
    first, end, _, _ = _most_above(surprises, weights, _SHOWN_SHARE * greatest)
    return np.arange(first, end)


@kernel
def _most_above(surprises: Floats, weights: Floats, level: float) -> tuple[int, int, float, float]:
    """Kadane's stretch with the most surprise over a level: its ends, that gain, and its weight."""
    best = (0, len(surprises), 0.0, 0.0)
    first, gain, weight = 0, 0.0, 0.0
    for i in range(len(surprises)):
        if gain <= 0:
            first, gain, weight = i, 0.0, 0.0
        gain += (surprises[i] - level) * weights[i]
        weight += weights[i]
        if gain > best[2]:
            best = (first, i + 1, gain, weight)
    return best
