"""The extended nearest neighbour rule (Tang and He, 2015)."""

import numpy as np

from retrieval.routes.shapes import distances
from trackcore.arrays import Floats, Ints


class Enn:
    """Gives a query the class that is most coherent once the query has joined it.

    A class's coherence T is the share of its members' k nearest neighbours that are in the class.
    """

    def __init__(self, members: Floats, classes: Ints, k: int) -> None:
        """There are two `members` or more, and `classes` numbers the class of each from 0."""
        self._members, self._k = members, min(k, len(members) - 1)
        self.classes, own = np.unique(classes, return_inverse=True)
        self._own, self._sizes = own, np.bincount(own)
        apart = distances(members, members)
        np.fill_diagonal(apart, np.inf)
        nearest = np.argpartition(apart, self._k - 1, axis=1)[:, : self._k]
        self._reach = apart[np.arange(len(members)), nearest[:, -1]]
        self._loses_own = own[nearest[:, -1]] == own
        self._coherence = np.bincount(own, (own[nearest] == own[:, None]).mean(1)) / self._sizes

    def classify(self, queries: Floats) -> Ints:
        """Only the classes of a query's neighbours compete, since tiny ones attract the rule."""
        apart = distances(queries, self._members)
        nearest = np.argpartition(apart, self._k - 1, axis=1)[:, : self._k]
        neighbours = self._tally(np.arange(len(queries)).repeat(self._k), nearest.ravel(), queries)
        query, taker = np.nonzero(apart < self._reach)
        loses = self._loses_own[taker]
        takers, displaced = (self._tally(query[c], taker[c], queries) for c in (slice(None), loses))
        gains = joining_gains(self._k, self._sizes, self._coherence, neighbours, takers, displaced)
        return self.classes[np.where(neighbours > 0, gains, -np.inf).argmax(axis=1)]

    def _tally(self, query: Ints, member: Ints, queries: Floats) -> Ints:
        """(queries, classes) how many of these pairs each has."""
        cells = query * len(self.classes) + self._own[member]
        return np.bincount(cells, minlength=len(queries) * len(self.classes)).reshape(
            len(queries), -1
        )


def joining_gains(
    k: int, sizes: Ints, coherence: Floats, neighbours: Ints, takers: Ints, displaced: Ints
) -> Floats:
    """The change in ΣT if the query joins each class. The last axis of each array is the class.

    Args:
        neighbours: how many of the query's k nearest are in the class (kⱼ).
        takers: how many members would take the query among their k nearest (rⱼ).
        displaced: how many of those would lose a neighbour of their own class (sⱼ).
    """
    joined = (takers - displaced + neighbours - k * coherence) / ((sizes + 1) * k)
    losses = displaced / (sizes * k)
    return joined - (losses.sum(axis=-1, keepdims=True) - losses)
