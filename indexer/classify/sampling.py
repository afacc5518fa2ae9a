"""Seeded choices among examples that are fair to each class."""

import numpy as np

from trackcore.arrays import Flags, Ints


def fair_sample(classes: Ints, most: int) -> Ints:
    """At most so many rows in a seeded order, the classes taking turns while they last."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turns = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
    return by_class[np.argsort(turns, kind="stable")[:most]]


def folds(classes: Ints, most: int) -> list[Flags]:
    """The rows that each round of cross-validation holds out: an equal part of every class."""
    order = fair_sample(classes, len(classes))
    numbers = np.empty(len(classes), int)
    numbers[order[np.argsort(classes[order], kind="stable")]] = np.arange(len(classes)) % most
    return [numbers == number for number in range(min(most, len(classes)))]
