"""Teaching any classifier, and measuring how well it does on examples that it has not seen."""

import copy
from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from indexer.appearance.features import WEIGHTS
from indexer.classify import CLASSIFIERS
from indexer.classify.protocol import Classifier
from trackcore.arrays import Flags, Floats, Ints
from trackcore.errors import InvalidInputError

FEWEST_EXAMPLES = 3
"""Of one class: two to learn from, and one to be tested on."""

_LEAST_SPREAD = 0.01
_FARTHEST_SPREADS = 5


class Fitted:
    """A copy of a classifier that has learnt from (n, d) features and their (n,) classes."""

    def __init__(self, classifier: Classifier, features: Floats, classes: Ints) -> None:
        self._middle = features.mean(axis=0)
        self._spread = np.maximum(features.std(axis=0), _LEAST_SPREAD)
        self._class_count = classes.max() + 1
        self._classifier = copy.deepcopy(classifier)
        # The matrices are small, and threads that spin on a busy machine take many times longer.
        with threadpool_limits(1):
            self._classifier.fit(self._scaled(features), classes)

    def predict(self, features: Floats) -> Ints:
        found = np.asarray(self._classifier.predict(self._scaled(features)))
        if found.shape != (len(features),) or not np.isin(found, range(self._class_count)).all():
            raise InvalidInputError(
                "a classifier's `predict` gives one of the class numbers that `fit` was given "
                f"for each row, not {found.ravel()[:5].tolist()} for {len(features)} rows"
            )
        return found.astype(int)

    def _scaled(self, features: Floats) -> Floats:
        spreads = (features - self._middle) / self._spread
        return spreads.clip(-_FARTHEST_SPREADS, _FARTHEST_SPREADS) * WEIGHTS


def built(choice: str | Classifier) -> Classifier:
    """From a built-in name, `module:Class`, or an object."""
    classifier = CLASSIFIERS.build(choice)
    if not all(callable(getattr(classifier, name, None)) for name in ("fit", "predict")):
        raise InvalidInputError(
            f"{CLASSIFIERS.describe(choice)} is not a classifier: it needs `fit` and `predict`"
        )
    return classifier


def held_out(
    classifier: Classifier, features: Floats, classes: Ints, folds: list[Flags]
) -> Iterator[tuple[Flags, Ints]]:
    """Each fold, with what the classifier says of it after learning from the other rows."""
    for held in folds:
        yield held, Fitted(classifier, features[~held], classes[~held]).predict(features[held])
