"""The prefilter: FAISS indexes over stretches of outlines, one for each of a few lengths."""

import math
from functools import cache
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from retrieval.index.paths import STEP, UNIT, Paths
from retrieval.matching.ssdm import HEADING_WEIGHT
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel

STRIDES = {7: 3, 12: 4, 18: 4, 26: 5, 38: 7}
"""For each length of window, in samples, how many samples apart a track's windows start."""
_TERMS = 4
_FEWEST_WINDOWS = 1000
_MOST_POSITIONS = 10
_LISTS_PROBED = 4


def build(outlines: Paths) -> dict[int, NDArray[np.uint8]]:
    """A serialised index for each length of which there are many windows."""
    indexes = {}
    for length, stride in STRIDES.items():
        rows, starts = _windows(outlines.offsets, length, stride)
        if len(rows) < _FEWEST_WINDOWS:
            continue
        vectors = _described(outlines.points, starts, length)
        lists = int(math.sqrt(len(rows)) / 2)
        index = faiss.index_factory(2 * _TERMS, f"IVF{lists},SQ8")
        index.cp.niter, index.cp.max_points_per_centroid = 8, 64
        index.train(vectors)
        index.add_with_ids(vectors, rows)
        indexes[length] = faiss.serialize_index(index)
    return indexes


class Prefilter:
    """Searches serialised indexes in place, so that mapped ones take no memory of their own."""

    def __init__(self, serialised: dict[int, NDArray[np.uint8]]) -> None:
        self._serialised = serialised  # FAISS points into these, so they must be kept alive.
        self._indexes: dict[int, Any] = {
            length: faiss.read_index(
                faiss.ZeroCopyIOReader(faiss.swig_ptr(content), len(content)),
                faiss.IO_FLAG_MMAP_IFC,
            )
            for length, content in serialised.items()
        }

    def candidates(self, sketch: Floats, count: int) -> Ints:
        """About `count` rows with a stretch like one of the sketch; none if it is too short."""
        # Only with a stride to spare is some position sure to be in step with a track's windows.
        fitting = [n for n in self._indexes if n + STRIDES[n] - 1 <= len(sketch)]
        if not fitting:
            return np.empty(0, np.int64)
        length = max(fitting)
        spare = len(sketch) - length
        starts = np.linspace(0, spare, min(spare + 1, _MOST_POSITIONS)).round()
        points = np.rint(sketch[:, :2] / UNIT).astype(np.uint16)
        points.flags.writeable = False
        vectors = _described(points, starts.astype(np.int64), length)
        faiss.omp_set_num_threads(1)  # For this thread only. A server has enough threads already.
        index, each = self._indexes[length], count // len(starts)
        lists = _LISTS_PROBED + 4 * each * index.nlist // index.ntotal
        _, rows = index.search(vectors, each, params=faiss.SearchParametersIVF(nprobe=lists))
        rows = np.sort(rows.ravel())
        return rows[np.diff(rows, prepend=-1) > 0]


def _windows(offsets: Ints, length: int, stride: int) -> tuple[Ints, Ints]:
    """Each window's row and first sample. The last of a track ends where the track does."""
    spare = np.diff(offsets) - length
    counts = np.where(spare < 0, 0, -(-spare // stride) + 1)
    rows = np.repeat(np.arange(len(counts)), counts)
    numbers = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
    return rows, offsets[rows] + np.minimum(numbers * stride, spare[rows])


def _described(points: Ints, starts: Ints, length: int) -> Floats:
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
    for window, start in enumerate(starts):
        for term in range(_TERMS):
            x = y = 0.0
            for i in range(basis.shape[1]):
                x += basis[term, i] * points[start + i, 0]
                y += basis[term, i] * points[start + i, 1]
            out[window, 2 * term], out[window, 2 * term + 1] = x, y
