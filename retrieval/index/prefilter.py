"""The prefilter: FAISS indexes that find the tracks most like a sketch, approximately.

One index holds each track's whole shape. The others hold overlapping subsequences of the resampled
paths, one index for each length, so that a sketch can match any part of a track. A subsequence is
reduced to its first few discrete cosine terms.
"""

import importlib
import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrieval.index.paths import HEADING_WEIGHT, STEP, UNIT, Paths
from retrieval.index.shapes import shape_of, shapes_of
from retrieval.index.shard import Indexes
from trackcore.arrays import Flags, Floats, Ints
from trackcore.maths.kernel import kernel
from trackcore.maths.ranges import ranges

# Typed loosely, since the stubs that come with FAISS lack several of its names.
faiss: Any = importlib.import_module("faiss")

STRIDES = {7: 3, 12: 4, 18: 4, 26: 5, 38: 7}
"""For each length of subsequence, in samples, how many samples apart they start."""
WHOLE = 0
"""The key of the index of whole shapes, among the lengths."""
_TERMS = 4
_FEWEST_VECTORS = 1000
_OVERHANG = 3
"""A subsequence may reach this many samples past the sketch, which is extrapolated."""
_MOST_POSITIONS = 10
_LISTS_PROBED = 4
_BUSY_REACH = 0.75 * STEP
"""Samples fall up to half a step out of phase, so nearer than this the vectors' order is chance."""
_WIDEST_REACH = 0.9 * STEP
_MOST_GROWTH = 24
"""If all the neighbours are so near, the search is widened, to at most so many times as many."""


def build_indexes(resampled: Paths) -> Indexes:
    """A serialised index of whole journeys, and one for each length that enough tracks reach."""
    every_row = np.arange(len(resampled.offsets) - 1)
    indexes = {WHOLE: _serialised(shapes_of(resampled, every_row), every_row)}
    for length, stride in STRIDES.items():
        rows, starts = _subsequences(resampled.offsets, length, stride)
        if len(rows) >= _FEWEST_VECTORS:
            indexes[length] = _serialised(_cosine_terms(resampled.points, starts, length), rows)
    return indexes


def purge_indexes(indexes: Indexes, kept: Flags) -> Indexes:
    """The indexes without the rows that are not `kept`, and with the others renumbered."""
    removed, new_rows = faiss.IDSelectorBatch(np.flatnonzero(~kept)), kept.cumsum() - 1
    purged = {}
    for length, content in indexes.items():
        index = faiss.deserialize_index(content)
        index.remove_ids(removed)
        for number in range(index.nlist):
            if size := index.invlists.list_size(number):
                rows = faiss.rev_swig_ptr(index.invlists.get_ids(number), size)
                rows[:] = new_rows[rows]
        if index.ntotal >= _FEWEST_VECTORS:
            purged[length] = faiss.serialize_index(index)
    return purged


class Prefilter:
    """Searches serialised indexes in place, so that mapped ones take no memory of their own.

    Results are shard rows, unsorted and with repeats.
    """

    def __init__(self, serialised: Indexes) -> None:
        self._serialised = serialised  # FAISS points into these, so they must be kept alive.
        self._indexes: dict[int, Any] = {
            length: faiss.read_index(
                faiss.ZeroCopyIOReader(faiss.swig_ptr(content), len(content)),
                faiss.IO_FLAG_MMAP_IFC,
            )
            for length, content in serialised.items()
        }

    def subsequence_length(self, sketch: Floats) -> int | None:
        """The longest indexed length that suits the sketch; None if the sketch is too short.

        It leaves a stride to spare, so that one of its positions along the sketch lines up with a
        track's subsequences wherever those start.
        """
        room = len(sketch) + 2 * _OVERHANG if len(sketch) >= min(STRIDES) else 0
        return max((n for n in self._indexes if n and n + STRIDES[n] - 1 <= room), default=None)

    def similar_subsequences(self, sketch: Floats, length: int, count: int) -> Ints:
        """About `count` neighbours of subsequences taken along the (n, 5) sketch with headings."""
        beyond = STEP * np.arange(1, _OVERHANG + 1)[:, None]
        before, after = (
            sketch[0, :2] - beyond * sketch[0, 2:4],
            sketch[-1, :2] + beyond * sketch[-1, 2:4],
        )
        continued = np.concatenate([before[::-1], sketch[:, :2], after])
        points = (continued.clip(0, 1) / UNIT).astype(np.uint16)
        points.flags.writeable = False
        spare = len(points) - length
        positions = min(spare + 1, _MOST_POSITIONS)
        starts = np.arange(positions) * spare // (positions - 1)
        return self._around(length, _cosine_terms(points, starts, length), count // positions)

    def similar_journeys(self, sketch: Floats, count: int) -> Ints:
        """The `count` tracks whose whole shape is nearest the sketch's."""
        return _nearest(self._indexes[WHOLE], shape_of(sketch)[None], count)[1]

    def _around(self, length: int, vectors: Floats, count: int) -> Ints:
        """Each vector's `count` nearest or, on a busy route, many more."""
        index = self._indexes[length]
        squares, rows = _nearest(index, vectors, count)
        # Where all enter at one place, only the vectors in phase with them show how busy it is.
        if (
            reached := max(float(np.sort(squares)[len(squares) // 4]), 1e-12)
        ) >= _BUSY_REACH**2 * length:
            return rows
        # Neighbours grow in number about as the fourth power of the reach.
        growth = min((_WIDEST_REACH**2 * length / reached) ** 2, _MOST_GROWTH)
        with_halfway = np.vstack([vectors, (vectors[1:] + vectors[:-1]) / 2])
        wide = _probing(index, _LISTS_PROBED - 1, int(count * growth))
        _, squares, rows = index.range_search(with_halfway, reached * growth**0.5, params=wide)
        most = _MOST_GROWTH * count * len(vectors)
        return rows[np.argpartition(squares, most)[:most]] if len(rows) > most else rows


def _nearest(index: Any, vectors: Floats, count: int) -> tuple[Floats, Ints]:
    """Each vector's squared distance from its `count`th nearest, and the rows of all those."""
    faiss.omp_set_num_threads(1)  # For this thread only. A server has enough threads already.
    squares, rows = index.search(vectors, count, params=_probing(index, _LISTS_PROBED, 4 * count))
    return squares[:, -1], rows[rows >= 0]  # FAISS pads with -1.


def _probing(index: Any, lists: int, vectors: int) -> Any:
    """Parameters that visit so many lists, and as many more as hold so many vectors."""
    return faiss.SearchParametersIVF(nprobe=lists + vectors * index.nlist // index.ntotal)


def _serialised(vectors: Floats, rows: Ints) -> NDArray[np.uint8]:
    """Train and fill an inverted-file index with 8-bit scalar quantisation."""
    lists = min(int(math.sqrt(len(rows)) / 2), len(rows) // 64)
    index = faiss.index_factory(vectors.shape[1], f"IVF{lists},SQ8")
    index.cp.niter, index.cp.max_points_per_centroid = 8, 64
    index.train(vectors)
    index.add_with_ids(vectors, rows)
    return faiss.serialize_index(index)


def _subsequences(offsets: Ints, length: int, stride: int) -> tuple[Ints, Ints]:
    """Each subsequence's row and first sample. A track's last one ends where the track does."""
    spare = np.diff(offsets) - length
    counts = np.where(spare < 0, 0, -(-spare // stride) + 1)
    rows, numbers = ranges(np.zeros_like(counts), counts)
    return rows, offsets[rows] + np.minimum(numbers * stride, spare[rows])


def _cosine_terms(points: Ints, starts: Ints, length: int) -> Floats:
    vectors = np.empty((len(starts), 2 * _TERMS), np.float32)
    _project(points, starts, _basis(length), vectors)
    return vectors


@cache
def _basis(length: int) -> Floats:
    """The first cosine terms, weighted so that distances count heading as SSDM does."""
    terms = np.arange(_TERMS)[:, None]
    cosines = np.cos(np.pi * terms * (np.arange(length) + 0.5) / length)
    weights = np.hypot(1, HEADING_WEIGHT * np.pi * terms / (length * STEP))
    return cosines / np.linalg.norm(cosines, axis=1, keepdims=True) * weights * UNIT


@kernel
def _project(points: Ints, starts: Ints, basis: Floats, out: Floats) -> None:
    for n, start in enumerate(starts):
        for term in range(_TERMS):
            x = y = 0.0
            for i in range(basis.shape[1]):
                x += basis[term, i] * points[start + i, 0]
                y += basis[term, i] * points[start + i, 1]
            out[n, 2 * term], out[n, 2 * term + 1] = x, y
