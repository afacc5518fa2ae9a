"""How many tracks pass each place, head each way there, and go on from there each way."""

import numpy as np

from retrieval.unusual.steps import HEADINGS, Steps, cells_of
from trackcore.arrays import Ints
from trackcore.maths.kernel import kernel


def passing(steps: Steps, shape: tuple[int, int]) -> Ints:
    """(cells,) the tracks that come near each."""
    none = np.zeros(len(steps.places), np.uint8)
    return _counted(steps, (*shape, 1, 1), none, none)[:, 0, 0]


def heading(steps: Steps, shape: tuple[int, int]) -> Ints:
    """(cells, headings) the tracks that come near each, going about that way."""
    none = np.zeros(len(steps.places), np.uint8)
    return _counted(steps, (*shape, HEADINGS, 1), steps.headings[:, 0], none)[:, :, 0]


def turning(steps: Steps, shape: tuple[int, int]) -> Ints:
    """(cells, headings, headings) likewise, by the way that they come and the way that they go."""
    return _counted(steps, (*shape, HEADINGS, HEADINGS), *steps.headings.T[1:])


def _counted(steps: Steps, shape: tuple[int, ...], firsts: Ints, seconds: Ints) -> Ints:
    counts = np.zeros(shape, np.int32)
    states = np.column_stack([cells_of(steps.places, shape), firsts, seconds])
    _count_near(states, steps.offsets, counts)
    # A track that was not in the sample is still one track that went its way.
    return np.maximum(counts, 1).reshape(-1, *shape[2:])


@kernel
def _count_near(states: Ints, offsets: Ints, counts: Ints) -> None:
    """Count each track once in every entry that is at or next to one of its steps."""
    down, across, firsts, seconds = counts.shape
    last_counted = np.full(counts.shape, -1, np.int32)
    for track in range(len(offsets) - 1):
        for cell, first, second in states[offsets[track] : offsets[track + 1]]:
            row, column = divmod(cell, across)
            for y in range(max(row - 1, 0), min(row + 2, down)):
                for x in range(max(column - 1, 0), min(column + 2, across)):
                    for i in range(min(firsts, 3)):
                        for j in range(min(seconds, 3)):
                            entry = y, x, (first + i - 1) % firsts, (second + j - 1) % seconds
                            counts[entry] += last_counted[entry] != track
                            last_counted[entry] = track
