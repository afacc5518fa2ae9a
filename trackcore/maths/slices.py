"""Spreading work that is mostly in kernels over the processor's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

SLICE = 4096
"""So many tracks take a millisecond or so, and their columns fit the cache."""
_MOST_THREADS = 8
_spare_threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
"""One for each core, since a caller that waits for its last items leaves its own core free."""


def in_slices(count: int, work: Callable[[slice], Result]) -> list[Result]:
    """Call `work` on each slice of `range(count)`, of which there is at least one, on threads."""
    firsts = range(0, max(count, 1), SLICE)
    return on_threads(work, [slice(first, first + SLICE) for first in firsts])


def on_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Each item's result, in order.

    The caller works through the items from the last, and any spare threads from the first. It never
    waits for one that has not begun, so calls may be nested, and busy cores cost nothing.
    """
    if len(items) <= 1:
        return [work(item) for item in items]
    offered = [_spare_threads.submit(work, item) for item in items[:-1]]
    own = [work(items[-1])]
    while offered and offered[-1].cancel():
        offered.pop()
        own.append(work(items[len(offered)]))
    return [future.result() for future in offered] + own[::-1]
