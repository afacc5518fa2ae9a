"""A multilayer perceptron with one hidden layer, trained by back-propagation."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from trackcore.arrays import Floats, Ints


class Perceptron:
    """L-BFGS takes the steps: on a few examples it needs no learning rate to be chosen."""

    def fit(self, features: Floats, classes: Ints) -> None:
        self._network = MLPClassifier(64, solver="lbfgs", alpha=1.0, max_iter=150, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._network.fit(features, classes)

    def predict(self, features: Floats) -> Ints:
        return self._network.predict(features)
