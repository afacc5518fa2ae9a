"""A twin SVM whose penalties, kernel and kernel width are tuned by harmony search."""

from typing import Literal

import numpy as np
from scipy.special import expit

from indexer.classify.harmony import harmony_search
from indexer.classify.sampling import fair_sample, folds
from indexer.classify.twin_planes import Tuning, TwinPlanes
from trackcore.arrays import Floats, Ints

# Powers of ten for c₁, c₂, the ridge and the width in spreads of the examples; then the kernel.
_BOUNDS = np.array([[-1, 1.5], [-1, 1.5], [-4.5, -0.5], [-0.4, 0.4], [0, 1]])
_LINEAR_BELOW = 0.25
_IMPROVISATIONS = 24
_MOST_TUNING_EXAMPLES = 210
_FOLDS = 3
_SOFTNESS = 0.05


class TwinSvm:
    """Without a `kernel`, the search chooses that too."""

    def __init__(self, kernel: Literal["linear", "gaussian"] | None = None) -> None:
        self.kernel = kernel

    def fit(self, features: Floats, classes: Ints) -> None:
        spread = float(np.sqrt(features.var(axis=0).sum())) or 1.0
        rows = fair_sample(classes, max(_MOST_TUNING_EXAMPLES, _FOLDS * (classes.max() + 1)))

        def error(harmony: Floats) -> float:
            return _validation_error(features[rows], classes[rows], self._tuning(harmony, spread))

        best = harmony_search(error, _BOUNDS, _IMPROVISATIONS)
        self._planes = TwinPlanes.fit(features, classes, self._tuning(best, spread))

    def predict(self, features: Floats) -> Ints:
        return self._planes.scores(features).argmax(axis=1)

    def _tuning(self, harmony: Floats, spread: float) -> Tuning:
        own, rest, ridge, width = (10 ** harmony[:4]).tolist()
        is_linear = self.kernel == "linear" if self.kernel else harmony[4] < _LINEAR_BELOW
        return Tuning(own, rest, ridge, None if is_linear else width * spread)


def _validation_error(features: Floats, classes: Ints, tuning: Tuning) -> float:
    """A narrow escape counts as part of an error, since few examples give many exact ties."""
    errors = 0.0
    for held in folds(classes, _FOLDS):
        scores = TwinPlanes.fit(features[~held], classes[~held], tuning).scores(features[held])
        is_true = np.arange(scores.shape[1]) == classes[held, None]
        margins = scores[is_true] - np.where(is_true, -np.inf, scores).max(axis=1)
        errors += expit(-margins / _SOFTNESS).sum()
    return errors / len(classes)
