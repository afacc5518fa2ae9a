"""Visual concepts: the few kinds of colour that a Dirichlet-process mixture finds in a view."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture

from trackcore.arrays import Floats, Pixels

_MOST_CONCEPTS = 10
_LEAST_WEIGHT = 0.01
_EXAMPLES = 800
_ROUNDS = 15
_LEAST_VARIANCE = 4.0


@dataclass(frozen=True, slots=True, eq=False)
class Concepts:
    """Gaussians over Y, U and V: (k,) weights, and (k, 3) means and variances."""

    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def learn(cls, colours: Pixels) -> Self:
        """As many as (n, 3) colours call for."""
        mixture = BayesianGaussianMixture(
            n_components=_MOST_CONCEPTS,
            weight_concentration_prior_type="dirichlet_process",
            covariance_type="diag",
            covariance_prior=np.full(3, _LEAST_VARIANCE),
            reg_covar=_LEAST_VARIANCE,
            init_params="k-means++",
            max_iter=_ROUNDS,
            random_state=0,
        )
        # Further rounds move the concepts too little to change a region.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(np.random.default_rng(0).choice(colours, _EXAMPLES).astype(np.float64))
        used = mixture.weights_ > _LEAST_WEIGHT
        return cls(mixture.weights_[used], mixture.means_[used], mixture.covariances_[used])

    def costs(self, colours: Pixels) -> Floats:
        """(n, k) the negative log-probability of each colour with each concept, less a constant."""
        values = colours.T.astype(np.float32, order="C")
        fixed = (self.means**2 / self.variances + np.log(self.variances)).sum(axis=1) / 2
        factors = np.column_stack(
            [0.5 / self.variances, -self.means / self.variances, fixed - np.log(self.weights)]
        ).astype(np.float32)
        return np.vstack([values**2, values, np.ones_like(values[0])]).T @ factors.T
