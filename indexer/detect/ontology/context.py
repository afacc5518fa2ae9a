"""A conditional random field, in which neighbours of like colour want the same concept."""

import numpy as np

from trackcore.arrays import Floats, Ints, Pixels
from trackcore.maths.kernel import kernel

SWEEPS = 2
BOND = 1.5
"""What two neighbours of the same colour pay for differing in concept."""
EDGE_LEVELS = 16.0
"""Colours this far apart pay half as much."""


@kernel
def in_context(places: Ints, colours: Pixels, costs: Floats) -> Ints:
    """(n,) each pixel's concept, by iterated conditional modes.

    Args:
        places: (n, 2) the pixels' x and y.
        colours: (n, 3).
        costs: (n, k) what each concept costs each pixel by itself.
    """
    count, concepts = costs.shape
    rows = np.full((places[:, 1].max() + 3, places[:, 0].max() + 3), -1, np.int32)
    labels, own = np.empty(count, np.int64), np.empty(concepts, np.float32)
    for sweep in range(1 + SWEEPS):
        for i in range(count):
            x, y = places[i, 0] + 1, places[i, 1] + 1
            rows[y, x] = i
            for concept in range(concepts):
                own[concept] = costs[i, concept]
            for j in (rows[y - 1, x], rows[y, x - 1], rows[y, x + 1], rows[y + 1, x]):
                if sweep and j >= 0:
                    apart = 0.0
                    for plane in range(3):
                        apart += (float(colours[i, plane]) - float(colours[j, plane])) ** 2
                    own[labels[j]] -= BOND / (1 + apart / EDGE_LEVELS**2)
            best = 0
            for concept in range(1, concepts):
                if own[concept] < own[best]:
                    best = concept
            labels[i] = best
    return labels
