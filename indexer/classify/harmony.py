"""Harmony search (Geem, Kim and Loganathan, 2001)."""

from collections.abc import Callable

import numpy as np

from trackcore.arrays import Floats

_MEMORY_SIZE = 8
_MEMORY_RATE = 0.9
_PITCH_RATE = 0.35
_BANDWIDTH = 0.15


def harmony_search(
    cost: Callable[[Floats], float], bounds: Floats, improvisations: int, seed: int = 0
) -> Floats:
    """(d,) the cheapest point that was found within (d, 2) lower and upper bounds.

    The first harmony is the middle of the bounds, so the result is never worse than that.
    """
    random, (lows, highs), size = np.random.default_rng(seed), bounds.T, len(bounds)
    memory = random.uniform(lows, highs, (_MEMORY_SIZE, size))
    memory[0] = (lows + highs) / 2
    costs = np.array([cost(harmony) for harmony in memory])
    for _ in range(improvisations):
        recalled = memory[random.integers(_MEMORY_SIZE, size=size), np.arange(size)]
        pitch = random.uniform(-1, 1, size) * _BANDWIDTH * (highs - lows)
        adjusted = (recalled + pitch * (random.random(size) < _PITCH_RATE)).clip(lows, highs)
        is_recalled = random.random(size) < _MEMORY_RATE
        harmony = np.where(is_recalled, adjusted, random.uniform(lows, highs))
        if (own := cost(harmony)) < costs[worst := costs.argmax()]:
            memory[worst], costs[worst] = harmony, own
    return memory[costs.argmin()]
