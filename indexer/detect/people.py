"""Explaining a foreground mask as upright people, which splits groups and mends broken figures."""

import numpy as np

from indexer.detect.blobs import Blobs
from indexer.detect.stature import Stature
from trackcore.arrays import Floats, Pixels
from trackcore.maths.kernel import kernel

_MOST_IN_A_BLOB = 40


def find_people(mask: Pixels, blobs: Blobs, stature: Stature):
    figure = np.array([(0, 0.15, 0.4), (0.15, 0.6, 0.8), (0.6, 1, 0.6)])
    P = np.array([0.6, 0.25, 0.88, 0.15, 0.5, 1.0])
    return _find_people(mask, blobs.boxes, blobs.areas, blobs.solidities, stature, figure, P)


@kernel
def _find_people(mask, boxes, areas, solidities, stature, figure, P):
    claims = np.zeros(mask.shape, np.uint8)
    people = np.empty((len(boxes) * _MOST_IN_A_BLOB, 4))
    explained = np.zeros(len(boxes), np.bool_)
    count = 0
    for index in range(len(boxes)):
        blob = boxes[index]
        tall = stature.base + stature.slope * blob[3]
        wide = blob[2] - blob[0]
        if tall < 10 or (
            solidities[index] > P[2] and wide > 0.8 * (blob[3] - blob[1]) and wide > 0.8 * tall
        ):
            continue
        first = count
        while count - first < _MOST_IN_A_BLOB:
            if (
                _unclaimed(mask, claims, blob) < 0.15 * areas[index]
                and areas[index] < 2 * tall * tall * stature.slimness
            ):
                break
            box, fit = _best_place(mask, claims, blob, blob, stature, figure, P)
            if fit < P[1]:
                break
            people[count] = box
            _claim(claims, box, 1, figure, P)
            count += 1
            if count - first > 1:
                for _ in range(2):
                    for i in range(first, count):
                        _claim(claims, people[i], -1, figure, P)
                        people[i] = _best_place(
                            mask, claims, people[i], people[i], stature, figure, P
                        )[0]
                        _claim(claims, people[i], 1, figure, P)
        i = first
        while i < count and count - first > 1:
            _claim(claims, people[i], -1, figure, P)
            if _best_place(mask, claims, people[i], people[i], stature, figure, P)[1] < P[1]:
                count -= 1
                people[i] = people[count]
            else:
                _claim(claims, people[i], 1, figure, P)
                i += 1
        explained[index] = count > first or _unclaimed(mask, claims, blob) < 0.6 * areas[index]
    out = people[:count].copy()
    for i in range(count):
        _claim(claims, people[i], -1, figure, P)
        out[i] = _snapped(mask, claims, people[i], P)
        _claim(claims, people[i], 1, figure, P)
    return out, explained


@kernel
def _window(shape, left, top, right, bottom):
    return (
        min(max(round(left), 0), shape[1]),
        min(max(round(top), 0), shape[0]),
        min(max(round(right), 0), shape[1]),
        min(max(round(bottom), 0), shape[0]),
    )


@kernel
def _unclaimed(mask, claims, box):
    x0, y0, x1, y1 = _window(mask.shape, box[0], box[1], box[2], box[3])
    total = 0
    for y in range(y0, y1):
        for x in range(x0, x1):
            total += mask[y, x] & (claims[y, x] == 0)
    return total


@kernel
def _claim(claims, box, step, figure, P):
    middle, wide, tall = (box[0] + box[2]) / 2, box[2] - box[0], box[3] - box[1]
    for top, bottom, share in ((0.0, 0.15, 0.6), (0.15, 1.0, 1.0)):
        half = wide * share * P[5] / 2
        x0, y0, x1, y1 = _window(
            claims.shape, middle - half, box[1] + top * tall, middle + half, box[1] + bottom * tall
        )
        for y in range(y0, y1):
            for x in range(x0, x1):
                claims[y, x] += step


@kernel
def _best_place(mask, claims, blob, _, stature, figure, P):
    height = mask.shape[0]
    small = max((stature.base + stature.slope * blob[1]) / max(1 - stature.slope, 0.3), 8)
    first = min(blob[1] + 0.8 * small, blob[3] - 0.15 * small)
    last = max(blob[1] + 1.15 * small, blob[3] + 0.1 * small)
    if blob[1] <= 1:
        first = 0.5 * small
    if blob[3] >= height - 1:
        last += 0.6 * small
    tallest = stature.base + stature.slope * last
    pad = tallest * stature.slimness / 2 + 1
    x0, y0, x1, y1 = _window(
        mask.shape,
        blob[0] - pad,
        min(first - stature.base - stature.slope * first, last - tallest) - 1,
        blob[2] + pad,
        last + 1,
    )
    sums = np.zeros((y1 - y0 + 1, x1 - x0 + 1), np.float32)
    for y in range(y0, y1):
        run = np.float32(0)
        for x in range(x0, x1):
            if claims[y, x] == 0:
                run += np.float32(1) if mask[y, x] else np.float32(-P[0])
            sums[y - y0 + 1, x - x0 + 1] = sums[y - y0, x - x0 + 1] + run
    best, best_fit, best_box = -np.inf, -1.0, blob.copy()
    step = max(small / 40, 1)
    columns = np.arange(int(blob[0]), int(blob[2]) + 1, int(step))
    gains = np.empty(len(columns), np.float32)
    for foot in np.arange(first, last, step):
        tall = stature.base + stature.slope * foot
        if tall < 8:
            continue
        wide = tall * stature.slimness
        area = 0.0
        gains[:] = 0
        for part in figure:
            half = max(round(wide * part[2] / 2), 1)
            top = min(max(round(foot - tall * (1 - part[0])) - y0, 0), y1 - y0)
            bottom = min(max(round(foot - tall * (1 - part[1])) - y0, 0), y1 - y0)
            area += 2 * half * tall * (part[1] - part[0])
            for i in range(len(columns)):
                left, right = (
                    min(max(columns[i] - half - x0, 0), x1 - x0),
                    max(min(columns[i] + half - x0, x1 - x0), 0),
                )
                gains[i] += (
                    sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
                )
        i = np.argmax(gains)
        if gains[i] / np.sqrt(area) > best:
            best, best_fit = gains[i] / np.sqrt(area), gains[i] / area
            best_box[0], best_box[1], best_box[2], best_box[3] = (
                columns[i] - wide / 2,
                foot - tall,
                columns[i] + wide / 2,
                foot,
            )
    return best_box, best_fit


@kernel
def _snapped(mask, claims, box, P):
    """Move each side to where the figure's own pixels end, if they end nearby."""
    wide, tall = box[2] - box[0], box[3] - box[1]
    reach = P[3] * tall
    x0, y0, x1, y1 = _window(
        mask.shape, box[0] - 0.35 * wide, box[1] - reach, box[2] + 0.35 * wide, box[3] + reach
    )
    rows, columns = np.zeros(y1 - y0), np.zeros(x1 - x0)
    for y in range(y0, y1):
        for x in range(x0, x1):
            if mask[y, x]:
                rows[y - y0] += box[0] <= x < box[2]
                columns[x - x0] += box[1] <= y < box[3]
    snapped = box.copy()
    ys, xs = np.flatnonzero(rows >= 0.12 * wide), np.flatnonzero(columns >= 0.06 * tall)
    if len(ys) and len(xs):
        top, bottom = y0 + ys[0], y0 + ys[-1] + 1
        if abs(top - box[1]) < reach - 1 and top > 0:
            snapped[1] = top
        if abs(bottom - box[3]) < reach - 1 and bottom < mask.shape[0]:
            snapped[3] = bottom
        left, right = x0 + xs[0], x0 + xs[-1] + 1
        if left > x0 and right < x1:
            snapped[0] += P[4] * (left - box[0])
            snapped[2] += P[4] * (right - box[2])
    snapped[0], snapped[1] = max(snapped[0], 0), max(snapped[1], 0)
    snapped[2], snapped[3] = min(snapped[2], mask.shape[1]), min(snapped[3], mask.shape[0])
    return snapped
