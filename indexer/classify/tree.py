"""C4.5 (Quinlan, 1993 and 1996): splits by gain ratio, then prunes by pessimistic error."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, xlogy

from trackcore.arrays import Floats, Ints

_FEWEST_IN_BRANCH = 2
_CONFIDENCE = 0.25
_DEEPEST = 50


class Split(NamedTuple):
    feature: int
    threshold: float


@dataclass(frozen=True, slots=True)
class _Node:
    """`errors` is how many of its examples it is feared to get wrong."""

    commonest: int
    errors: float
    branches: tuple[Split, _Node, _Node] | None = None


class DecisionTree:
    def fit(self, features: Floats, classes: Ints) -> None:
        self._root = _grown(features, np.eye(classes.max() + 1)[classes], _DEEPEST)

    def predict(self, features: Floats) -> Ints:
        return _predicted(self._root, features)


def best_split(features: Floats, members: Floats) -> Split | None:
    """Of each feature's most informative cut, the best by gain ratio among those of fair gain.

    Args:
        members: (n, classes) 1 in the column of each example's class.
    """
    count, columns = len(features), np.arange(features.shape[1])
    order = np.argsort(features, axis=0, kind="stable")
    values, below = np.take_along_axis(features, order, 0), members[order].cumsum(axis=0)[:-1]
    sizes, totals = np.arange(1, count), members.sum(axis=0)
    is_wide = np.minimum(sizes, count - sizes) >= _FEWEST_IN_BRANCH
    is_cut = (values[1:] > values[:-1]) & is_wide[:, None]
    if not is_cut.any():
        return None
    gains = np.where(is_cut, _bits(totals) - _bits(below) - _bits(totals - below), -np.inf)
    cuts = gains.argmax(axis=0)
    # Saying which of its cuts is meant costs a feature some of its gain.
    gains = gains[cuts, columns] - np.log2(np.maximum(is_cut.sum(axis=0), 1))
    if gains.max() <= 1e-9:
        return None
    ratios = gains / _bits(np.column_stack([sizes[cuts], count - sizes[cuts]]))
    best = int(np.where(gains >= gains[gains > 0].mean() - 1e-9, ratios, -np.inf).argmax())
    return Split(best, float(values[cuts[best] : cuts[best] + 2, best].mean()))


def feared_errors(counts: Floats) -> float:
    """The upper confidence limit on the errors of a leaf with so many examples of each class."""
    wrong = counts.sum() - counts.max()
    return float(counts.sum() * betaincinv(wrong + 1, counts.max(), 1 - _CONFIDENCE))


def _grown(features: Floats, members: Floats, depth: int) -> _Node:
    counts = members.sum(axis=0)
    leaf = _Node(int(counts.argmax()), feared_errors(counts))
    if not depth or counts.max() == len(members) or not (split := best_split(features, members)):
        return leaf
    is_low = features[:, split.feature] <= split.threshold
    if is_low.all():  # Halfway between two neighbouring floats is one of them.
        return leaf
    low, high = (_grown(features[side], members[side], depth - 1) for side in (is_low, ~is_low))
    errors = low.errors + high.errors
    return leaf if leaf.errors <= errors else _Node(leaf.commonest, errors, (split, low, high))


def _predicted(node: _Node, features: Floats) -> Ints:
    classes = np.full(len(features), node.commonest)
    if node.branches:
        split, low, high = node.branches
        is_low = features[:, split.feature] <= split.threshold
        classes[is_low] = _predicted(low, features[is_low])
        classes[~is_low] = _predicted(high, features[~is_low])
    return classes


def _bits(counts: Floats) -> Floats:
    """The entropy of the counts along the last axis, times their sum."""
    sums = counts.sum(axis=-1)
    return (xlogy(sums, sums) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)
