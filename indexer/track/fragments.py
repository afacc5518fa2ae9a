"""Joining the fragments of one object's track, by motion and by appearance."""

from collections.abc import Callable

import numpy as np

from indexer.track.matching import best_pairs
from indexer.track.table import DetectionTable, covered_share
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import kernel

Predict = Callable[[Floats, Floats, Floats], Floats]


def join_fragments(table: DetectionTable, fragments: list[Ints], predict: Predict) -> list[Ints]:
    fragments = [rows for rows in fragments if len(rows) >= 2]
    if not fragments:
        return []
    looks = _whitened(table, fragments)
    sizes = table.sizes
    P = np.array([8.0, 0.25, 0.25, 0.3, 0.2, 1.0, 2.0, 2.0, 1.5, 0.3])
    cache = {}

    def end(rows, sign):
        rows = rows[-40:] if sign > 0 else rows[:40][::-1]
        key = rows[0], rows[-1], len(rows), sign
        if key not in cache:
            cache[key] = _end(table, sizes, looks, rows, sign, predict)
        return cache[key]

    for longest, least in ((0.6, 6.0), (1.5, 4.0), (4, 2.0), (8.0, 0), (8.0, 0)):
        fragments.sort(key=lambda rows: rows[0])
        tails = np.array([end(rows, 1) for rows in fragments])
        heads = np.array([end(rows, -1) for rows in fragments])
        lows = np.maximum(
            np.searchsorted(heads[:, 0], tails[:, 0] - 0.5), np.arange(len(tails)) + 1
        )
        highs = np.searchsorted(heads[:, 0], tails[:, 0] + longest)
        lasts = tails[:, 0].copy()
        firsts, seconds, gains = _candidates(
            tails,
            heads,
            lows,
            highs,
            lasts,
            table.frame_times,
            table.frame_starts,
            table.boxes,
            table.picture,
            P,
        )
        chosen = best_pairs(firsts, seconds, gains)
        chosen = chosen[gains[chosen] > least]
        for a, b in zip(firsts[chosen][::-1], seconds[chosen][::-1]):
            early, late = fragments[a], fragments[b]
            if len(early) > len(late):
                late = late[table.frames[late] > table.frames[early[-1]]]
            else:
                early = early[table.frames[early] < table.frames[late[0]]]
            fragments[a], fragments[b] = np.concatenate([early, late]), None
        fragments = [rows for rows in fragments if rows is not None]
        if least <= 4:
            fragments = [rows for rows in fragments if len(rows) >= 4]
            if not fragments:
                break
    return fragments


def _whitened(table, fragments):
    looks = table.looks
    if looks.shape[1] == 0:
        return looks
    steps = np.concatenate(
        [looks[rows[k:]] - looks[rows[:-k]] for rows in fragments for k in [min(8, len(rows) - 1)]]
    )
    within = steps.T @ steps / len(steps) / 2
    within += np.eye(len(within)) * (np.trace(within) / len(within) * 0.02 + 1e-9)
    values, vectors = np.linalg.eigh(within)
    return looks @ (vectors / np.sqrt(values * len(values)))


def _end(table, sizes, looks, rows, sign, predict):
    times = table.times[rows] * sign
    near = times >= min(times[-1] - 1.2, times[-min(3, len(times))])
    sides = np.median(table.sides[rows[near]], axis=0)
    size = np.sqrt(sides.prod())
    now, then = (
        predict(times[near], table.centres[rows[near]] / size, times[-1] + np.array([0, 0.5]))
        * size
    )
    spread = np.sum((times[near] - times[near].mean()) ** 2)
    doubt = 0.12**2 / spread
    trust = 1 / (1 + doubt / 1.5**2)
    weights = np.exp(-6.0 * table.crowding[rows])
    look = weights @ looks[rows] / weights.sum()
    return np.r_[
        times[-1] * sign,
        now,
        (then - now) * 2 * sign * trust,
        sides,
        doubt * trust,
        weights.sum(),
        look,
    ]


@kernel
def _candidates(tails, heads, lows, highs, lasts, frame_times, frame_starts, boxes, picture, P):
    firsts, seconds, gains = [], [], []
    for a in range(len(tails)):
        for b in range(lows[a], highs[a]):
            if lasts[b] <= lasts[a]:
                continue
            tail, head = tails[a], heads[b]
            gap = head[0] - tail[0]
            span = abs(gap)
            size = (tail[5] * tail[6] * head[5] * head[6]) ** 0.25
            va, vb = tail[7] + P[2] ** 2, head[7] + P[2] ** 2
            speed2 = (tail[3] ** 2 + tail[4] ** 2 + head[3] ** 2 + head[4] ** 2) / 2 / size**2
            q = P[3] * (0.3 + 0.7 * speed2 / 2)
            wa = (vb + q * span / 2) / (va + vb + q * span)
            place = P[1] ** 2 + span**2 * (wa * wa * va + (1 - wa) ** 2 * vb) + q * span**3 / 12
            turn = va + vb + q * span
            miss = change = 0.0
            for k in (1, 2):
                miss += (head[k] - tail[k] - gap * (wa * tail[k + 2] + (1 - wa) * head[k + 2])) ** 2
                change += (head[k + 2] - tail[k + 2]) ** 2
            gain = P[0] - np.log(place / P[1] ** 2) - 5 * np.log1p(miss / size**2 / place / 8)
            gain -= 0.5 * np.log(turn / 0.2) + 2.5 * np.log1p(change / size**2 / turn / 3)
            grown = np.log(head[5] / tail[5]) ** 2 + np.log(head[6] / tail[6]) ** 2
            gain -= 2 * np.log1p(grown / (P[4] ** 2 * (1 + span / 2)) / 3) + P[9] * span
            if len(tail) > 9:
                sure = 1 / (1 + 2 / tail[8] + 2 / head[8])
                apart = np.sum((head[9:] - tail[9:]) ** 2)
                gain += P[5] * sure * min(max(-3 * np.log(apart / P[8] + 1e-9), -6), 4)
            for end, sign in ((tail, 1), (head, -1)):
                for k in (1, 2):
                    ahead = end[k] + sign * end[k + 2] * min(span, 0.5)
                    if min(ahead, picture[k - 1] - ahead) < 0.5 * end[k + 4] and span > 0.4:
                        gain -= P[7]
            if gain <= 0:
                continue
            box = np.empty(4)
            for frame in range(
                np.searchsorted(frame_times, tail[0]) + 1, np.searchsorted(frame_times, head[0])
            ):
                share = (frame_times[frame] - tail[0]) / gap
                for k in (0, 1):
                    middle = tail[1 + k] + share * (head[1 + k] - tail[1 + k])
                    side = tail[5 + k] + share * (head[5 + k] - tail[5 + k])
                    box[k], box[k + 2] = middle - side / 2, middle + side / 2
                hidden = min(
                    2 * covered_share(box, boxes[frame_starts[frame] : frame_starts[frame + 1]]), 1
                )
                gain -= (
                    P[6]
                    * (1 - hidden)
                    * (frame_times[frame] - frame_times[frame - 1])
                    / (1 + (frame_times[frame] - tail[0]) / 2)
                )
            firsts.append(a)
            seconds.append(b)
            gains.append(gain)
    return np.array(firsts), np.array(seconds), np.array(gains)
