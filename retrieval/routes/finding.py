"""Finding routes among shapes, with no count given."""

import numpy as np

from retrieval.routes.shapes import distances
from trackcore.arrays import Floats, Ints

NO_ROUTE = -1
MOST_ROUTES = 60
SKETCH_ERROR = 0.01


def find_routes(shapes: Floats) -> Ints:
    """Each shape's route, numbered from the busiest, or `NO_ROUTE`."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(shapes) < 3:
        return np.full(len(shapes), NO_ROUTE)
    tree, apart = linkage(shapes, "ward"), distances(shapes, shapes)
    cuts = [fcluster(tree, k, "maxclust") - 1 for k in range(2, min(MOST_ROUTES, len(shapes)))]
    return by_size(max(cuts, key=lambda labels: _silhouette(apart, labels)))


def _silhouette(apart, labels):
    sizes = np.bincount(labels)
    sums = apart @ np.eye(len(sizes), dtype=np.float32)[labels]
    i = np.arange(len(labels))
    own = sums[i, labels] / np.maximum(sizes[labels] - 1, 1)
    sums[i, labels] = np.inf
    other = (sums / sizes).min(1)
    return np.where(sizes[labels] > 1, 1 - own / (other + 1e-9), 0).clip(-1).mean()


def by_size(labels: Ints) -> Ints:
    sizes = np.bincount(labels)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes[labels] >= 2, ranks[labels], NO_ROUTE)


def route_metric(shapes: Floats, labels: Ints) -> Floats:
    """A matrix that shrinks the ways in which tracks of one route differ."""
    on_route = labels != NO_ROUTE
    shapes, labels = shapes[on_route], labels[on_route]
    sums = np.zeros((labels.max(initial=0) + 1, shapes.shape[1]))
    np.add.at(sums, labels, shapes)
    within = shapes - sums[labels] / np.bincount(labels)[labels, None]
    variances, axes = np.linalg.eigh(within.T @ within / max(len(shapes), 1))
    return (axes / np.sqrt(1 + np.maximum(variances, 0) / SKETCH_ERROR**2)).astype(np.float32)
