"""Slow and obvious versions of the kernels."""

import itertools

import numpy as np

from retrieval.index.paths import STEP
from retrieval.matching import ssdm


def ssdm_cost(sketch, track, u, r):
    """Both paths have their headings."""

    def at(path, index):
        return path[min(max(index, 0), len(path) - 1), :2]

    pairs = itertools.product((-1, 0, 1), repeat=2)
    density = np.mean(
        [np.hypot(*at(sketch, u + i) - at(track, r + j)) > ssdm.FAR for i, j in pairs]
    )
    offset, heading = sketch[u, :2] - track[r, :2], track[r, 2:4]
    distance = np.hypot(*offset - np.clip(offset @ heading, -STEP / 2, STEP / 2) * heading)
    turn = np.hypot(*sketch[u, 2:4] - heading)
    own, least = sketch[u, 4], sketch[:, 4].min()
    return own * ((1 + density) * distance) ** 2 + least * (ssdm.HEADING_WEIGHT * turn) ** 2


def alignment(sketch, track, latest_first, earliest_last):
    """The deviation, and the first and last sample."""
    best = {}
    for u, r in itertools.product(range(len(sketch)), range(len(track))):
        ways = [best[cell] for cell in ((u - 1, r - 1), (u - 1, r), (u, r - 1)) if cell in best]
        if u == 0 and r <= latest_first:
            ways.append((0, r))
        total, first = min(ways)
        best[u, r] = (total + ssdm_cost(sketch, track, u, r), first)
    ends = range(earliest_last, len(track))
    (total, first), last = min((best[len(sketch) - 1, r], r) for r in ends)
    standstill = ssdm.SHORT_MATCH_PENALTY * max(1 - 2 * (last - first + 1) / len(sketch), 0)
    return np.sqrt(total / len(sketch) + standstill**2), first, last


def diagonal_deviation(sketch, track):
    """With the samples paired off in step from the one that is nearest the sketch's middle."""
    middle = len(sketch) // 2
    shift = np.linalg.norm(track[:, :2] - sketch[middle, :2], axis=1).argmin() - middle
    paired = np.clip(np.arange(len(sketch)) + shift, 0, len(track) - 1)
    return np.sqrt(np.mean([ssdm_cost(sketch, track, u, r) for u, r in enumerate(paired)]))


def coherence(points, classes, k):
    """ENN's ΣT."""
    apart = np.linalg.norm(points[:, None] - points, axis=2) + np.diag([np.inf] * len(points))
    is_own = classes[apart.argsort(axis=1)[:, :k]] == classes[:, None]
    return sum(is_own[classes == own].mean() for own in set(classes))


def finely(points, per_second=200):
    """Times and places, from a walk of one point a second."""
    times = np.arange((len(points) - 1) * per_second + 1) / per_second
    return times, np.column_stack([np.interp(times, range(len(points)), a) for a in points.T])


def inside(corners, points):
    """By winding number."""
    rays = (np.array(corners) @ [1, 1j])[None] - (points @ [1, 1j])[:, None]
    return np.abs(np.angle(np.roll(rays, -1, axis=1) / rays).sum(axis=1)) > np.pi
