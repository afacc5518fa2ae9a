"""A spatial bitmap index: for each cell of a grid over the picture, the tracks that enter it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from retrieval.index.paths import UNIT, Paths
from trackcore.arrays import Flags, Floats, Ints
from trackcore.maths.kernel import kernel

CELL = 1 / 32
"""A cell's side, in picture diagonals."""

Bits = NDArray[np.uint8]
"""A bitmap with one flag for each row of a shard, eight to a byte."""


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    """`cells` is (down, across, bytes). A lookup may give false positives, but misses no track."""

    cells: Bits

    @classmethod
    def of(cls, extent: Floats, *forms: Paths) -> Self:
        """Index the same tracks in each of their forms, in a picture `extent` wide and high."""
        cells = np.zeros((*grid_shape(extent), (len(forms[0].offsets) + 6) // 8), np.uint8)
        for paths in forms:
            _mark(paths.points, paths.offsets, cells)
        return cls(cells)

    def only(self, kept: Flags) -> Self:
        """A copy with only the flagged tracks."""
        cells = np.empty((*self.cells.shape[:2], (np.count_nonzero(kept) + 7) // 8), np.uint8)
        for cell in np.ndindex(cells.shape[:2]):
            flags = np.unpackbits(self.cells[cell], count=len(kept), bitorder="little")
            cells[cell] = bits_of(flags.view(np.bool_)[kept])
        return type(self)(cells)

    def near(self, points: Floats, reach: float) -> Bits:
        """The tracks that come within `reach` of any of the (n, 2) points."""
        down, across, _ = self.cells.shape
        gap_x = np.abs(points[:, :1] - (np.arange(across) + 0.5) * CELL) - CELL / 2
        gap_y = np.abs(points[:, 1:] - (np.arange(down) + 0.5) * CELL) - CELL / 2
        gaps = np.maximum(gap_x, 0)[:, None, :] ** 2 + np.maximum(gap_y, 0)[:, :, None] ** 2
        return self._through((gaps <= reach**2).any(axis=0))

    def within(self, points: Floats) -> Bits:
        """The tracks that enter the upright rectangle around the (n, 2) points."""
        (left, top), (right, bottom) = (
            np.maximum([points.min(0), points.max(0)], 0) // CELL
        ).astype(int)
        chosen = np.zeros(self.cells.shape[:2], np.bool_)
        chosen[top : bottom + 1, left : right + 1] = True
        return self._through(chosen)

    def _through(self, chosen: Flags) -> Bits:
        """The union of the chosen cells' bitmaps."""
        found = np.zeros(self.cells.shape[2], np.uint8)
        for y, x in np.argwhere(chosen).tolist():
            found |= self.cells[y, x]
        return found


def grid_shape(extent: Floats) -> tuple[int, int]:
    """How many cells down and across cover a picture that is `extent` wide and high."""
    across, down = (extent / CELL + 0.01).astype(int).tolist()
    return down + 1, across + 1


def bits_of(flags: Flags) -> Bits:
    return np.packbits(flags, bitorder="little")


def bits_at(rows: Ints, count: int) -> Bits:
    """A bitmap of `count` rows, in which these are set."""
    flags = np.zeros(count, np.bool_)
    flags[rows] = True
    return bits_of(flags)


def rows_of(bits: Bits) -> Ints:
    """The rows that are set, in rising order."""
    return np.flatnonzero(np.unpackbits(bits, bitorder="little").view(np.bool_))


def count_of(bits: Bits) -> int:
    whole = len(bits) // 8 * 8  # Words are counted as quickly as bytes are.
    words = bits[:whole].view(np.uint64)
    return int(np.bitwise_count(words).sum() + np.bitwise_count(bits[whole:]).sum())


def are_set(bits: Bits, rows: Ints) -> Flags:
    return (bits[rows >> 3] >> (rows & 7)) & 1 == 1


@kernel
def _mark(points: Ints, offsets: Ints, cells: Bits) -> None:
    """Rasterise each path into the cells' bitmaps."""
    scale = UNIT / CELL
    for row in range(len(offsets) - 1):
        x, y = points[offsets[row], 0] * scale, points[offsets[row], 1] * scale
        for i in range(offsets[row], offsets[row + 1]):
            dx, dy = points[i, 0] * scale - x, points[i, 1] * scale - y
            # In pieces shorter than a cell, each of which lies in the cells around its two ends.
            pieces = int(math.hypot(dx, dy)) + 1
            for _ in range(pieces):
                next_x, next_y = x + dx / pieces, y + dy / pieces
                for across in (int(x), int(next_x)):
                    for down in (int(y), int(next_y)):
                        cells[down, across, row >> 3] |= 1 << (row & 7)
                x, y = next_x, next_y
