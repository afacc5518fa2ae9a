"""Which of a camera's other videos lend a video their background samples."""

from collections.abc import Sequence
from typing import TypeVar

_NEIGHBOURS = 6

_Video = TypeVar("_Video")


def circle_of(videos: Sequence[_Video], at: int) -> list[_Video]:
    """One of a camera's videos, which are in order, and then its neighbours, nearest first."""
    first = max(min(at - _NEIGHBOURS // 2, len(videos) - _NEIGHBOURS - 1), 0)
    around = range(first, min(first + _NEIGHBOURS + 1, len(videos)))
    return [videos[other] for other in sorted(around, key=lambda other: abs(other - at))]
