"""One camera's routes as a search uses them: a labelled sample, and the route of any track."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from retrieval.index.shapes import shapes_of
from retrieval.index.shard import Shard
from retrieval.routes.clustering import NO_ROUTE
from retrieval.routes.enn import Enn
from retrieval.routes.naming import RouteAnnotations
from retrieval.routes.sample import Sample
from trackcore.arrays import Flags, Floats, Ints
from trackcore.errors import NotFoundError
from trackcore.maths.kernel import kernel
from trackcore.maths.slices import in_slices

NEIGHBOURS = 3
"""ENN's k."""
REACH = 0.1
"""A journey that is farther than this from its nearest sampled one is on no route."""
_UNKNOWN = -2


class RouteMap:
    """A route's *label* is its index in `names`. Threads may share it.

    Attributes:
        aliases: today's name for each imported route; empty if the routes were found.
        shapes, squares, labels: each sampled track's shape, its squared norm, and its route.
    """

    def __init__(
        self,
        sample: Sample,
        sample_names: list[str | None],
        aliases: dict[str, str],
        annotations: RouteAnnotations,
    ) -> None:
        self.sample, self.aliases, self.annotations = sample, aliases, annotations
        self.names = sorted({name for name in sample_names if name} | set(aliases.values()))
        self._numbers = {None: NO_ROUTE} | {name: n for n, name in enumerate(self.names)}
        self._corrected = {
            track: self._numbers[name] for track, name in annotations.corrected.items()
        }
        self.shapes = shapes_of(sample.resampled, np.arange(len(sample.serials)))
        self.labels = np.array([self._numbers[name] for name in sample_names], np.int32)
        self.squares = (self.shapes**2).sum(axis=1)
        self._axes = _principal_axes(self.shapes)
        self._order = np.argsort(self.shapes @ self._axes[:, 0])
        self._sorted = self.shapes[self._order] @ self._axes
        self._labels_by_shard: WeakKeyDictionary[Shard, Ints] = WeakKeyDictionary()

    def present_name(self, name: str) -> str:
        """The name itself, unless it is only a former one."""
        return name if name in self._numbers else self.annotations.renamed.get(name, name)

    def label(self, name: str) -> int:
        if name not in self._numbers:
            known = ", ".join(self.names[:40]) or "none"
            raise NotFoundError(f'no route "{name[:80]}" on this camera; it has: {known}')
        return self._numbers[name]

    def name(self, label: int) -> str | None:
        return None if label == NO_ROUTE else self.names[label]

    def of_tracks(self, shard: Shard, rows: Ints) -> Ints:
        """Each track's label: as corrected, else as imported, else its nearest sampled track's."""
        return self._labels_including(shard, rows)[rows]

    def are_known(self, shard: Shard, rows: Ints) -> Flags:
        """Whether `of_tracks` has each label at hand. It is slow for the others."""
        return self._labels_including(shard, rows[:0])[rows] != _UNKNOWN

    def of_every_track(self, shard: Shard) -> Ints:
        known = self._labels_including(shard, np.empty(0, np.int64))
        return self._labels_including(shard, np.flatnonzero(known == _UNKNOWN))

    @cached_property
    def enn(self) -> Enn | None:
        """ENN fitted to the sampled tracks that are on a route; None if there are too few."""
        members = self.labels != NO_ROUTE
        if members.sum() < 2:
            return None
        return Enn(self.shapes[members], self.labels[members], NEIGHBOURS)

    def _labels_including(self, shard: Shard, rows: Ints) -> Ints:
        """The cached labels of a shard's rows, after working out those of these rows."""
        if (known := self._labels_by_shard.get(shard)) is None:
            known = self._labels_by_shard.setdefault(shard, self._given_labels(shard))
        unknown = rows[known[rows] == _UNKNOWN]

        def label(own: slice) -> None:
            known[unknown[own]] = self._of_nearest(shapes_of(shard.resampled, unknown[own]))

        if len(unknown):
            in_slices(len(unknown), label)
        return known

    def _given_labels(self, shard: Shard) -> Ints:
        """The labels that imports and corrections give, and `_UNKNOWN` for the other rows."""
        numbers = [self._numbers[self.aliases.get(name)] for name in shard.imported_names]
        known = np.array([*numbers, _UNKNOWN], np.int32)[shard.imported_routes]
        rows = shard.rows_of_serials(np.array(list(self._corrected), np.int64))
        known[rows] = [self._corrected[serial] for serial in shard.serials[rows].tolist()]
        return known

    def _of_nearest(self, shapes: Floats) -> Ints:
        if not self.names or not len(self.shapes):
            return np.full(len(shapes), NO_ROUTE)
        indices = np.empty(len(shapes), np.int64)
        _find_nearest(shapes @ self._axes, self._sorted, indices)
        nearest = self._order[indices]
        is_near = ((shapes - self.shapes[nearest]) ** 2).sum(axis=1) <= REACH**2
        return np.where(is_near, self.labels[nearest], NO_ROUTE)


def _principal_axes(shapes: Floats) -> Floats:
    """The PCA rotation of the shapes, with the axis of most variance first."""
    centred = shapes - shapes.sum(axis=0) / max(len(shapes), 1)
    return np.linalg.eigh(centred.T @ centred)[1][:, ::-1].astype(np.float32)


@kernel
def _find_nearest(queries: Floats, members: Floats, out: Ints) -> None:
    """Exact nearest neighbours, among members that are sorted by their first axis.

    The search goes outwards both ways, until the gap on that axis alone exceeds the best distance.
    """
    for q in range(len(queries)):
        low, high = 0, len(members)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if members[middle, 0] < queries[q, 0] else (low, middle)
        least, out[q] = np.float32(np.inf), 0
        for step in (1, -1):
            m = low if step == 1 else low - 1
            while 0 <= m < len(members) and (members[m, 0] - queries[q, 0]) ** 2 < least:
                gap = np.float32(0)
                for axis in range(members.shape[1]):
                    gap += (members[m, axis] - queries[q, axis]) ** 2
                if gap < least:
                    least, out[q] = gap, m
                m += step
