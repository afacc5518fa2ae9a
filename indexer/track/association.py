"""Neighbourhood search (NSA): linking each detection to the next one of the same object."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from indexer.track.table import DetectionTable
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel

NONE = -1


def link_fragments(table: DetectionTable) -> list[Ints]:
    """The rows of each fragment: a run of links that the search finds both forwards and back."""
    frames = np.arange(len(table.frame_times))
    before = _search(table, frames, table.frame_times)
    after = _search(table, frames[::-1], -table.frame_times)
    rows = np.arange(len(before))
    agreed = (before != NONE) & (after[before] == rows)
    firsts = np.where(agreed, before, rows)
    while not np.array_equal(firsts, further := firsts[firsts]):
        firsts = further
    order = np.argsort(firsts, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(firsts[order])) + 1) if len(rows) else []


def _search(table: DetectionTable, frames: Ints, frame_times: Floats) -> Ints:
    """For each row, the one that it continues when the frames are taken in this order."""
    times = frame_times[table.frames]
    continued = np.full(len(times), NONE)
    velocities, ages = np.zeros((len(times), 2)), np.zeros(len(times))
    live = np.empty(0, np.int64)
    starts = table.frame_starts.tolist()
    P = np.array([0.2, 0.6, 3.0, 0.25, 9.0, 0.5, 0.4, 2.0])
    for frame in frames.tolist():
        first, last = starts[frame], starts[frame + 1]
        if first < last:
            gains = _gains(
                live, first, last, times, table.centres, table.sides, velocities, ages, P
            )
            olds, news = linear_sum_assignment(gains, maximize=True)
            live = _advance(
                live, first, gains, olds, news, times, table.centres, velocities, ages, continued, P
            )
    return continued


@kernel
def _gains(live, first, last, times, centres, sides, velocities, ages, P):
    gains = np.zeros((len(live), last - first))
    for i, old in enumerate(live):
        unseen = times[first] - times[old]
        size = np.sqrt(sides[old, 0] * sides[old, 1])
        alpha = P[0] + unseen * (P[1] + P[2] / (1 + 2 * ages[old]) ** 2)
        x = centres[old, 0] + velocities[old, 0] * unseen
        y = centres[old, 1] + velocities[old, 1] * unseen
        for new in range(first, last):
            miss = ((centres[new, 0] - x) ** 2 + (centres[new, 1] - y) ** 2) / (alpha * size) ** 2
            if miss < P[4]:
                change = (
                    np.log(sides[new, 0] / sides[old, 0]) ** 2
                    + np.log(sides[new, 1] / sides[old, 1]) ** 2
                ) / P[3] ** 2
                gains[i, new - first] = max(P[4] - miss - change - 2 * np.log(alpha / P[0]), 0)
    return gains


@kernel
def _advance(live, first, gains, olds, news, times, centres, velocities, ages, continued, P):
    waiting = times[first] - times[live] < P[5]
    for k in range(len(olds)):
        i, j = olds[k], news[k]
        if gains[i, j] > 0:
            old, new = live[i], first + j
            seconds = times[new] - times[old]
            weight = max(1 / (ages[old] + 1), 1 - np.exp(-seconds / P[6]))
            for axis in range(2):
                step = (centres[new, axis] - centres[old, axis]) / seconds
                velocities[new, axis] = weight * step + (1 - weight) * velocities[old, axis]
            ages[new] = ages[old] + 1
            waiting[i] = False
            rival = 0.0
            for other in range(gains.shape[0]):
                if other != i and ages[live[other]] > 1:
                    rival = max(rival, gains[other, j])
            if rival == 0 or gains[i, j] - rival > P[7]:
                continued[new] = old
    return np.concatenate((live[waiting], np.arange(first, first + gains.shape[1])))
