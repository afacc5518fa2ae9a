"""Fitting a person's silhouette to a foreground mask, in pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from indexer.detect.stature import Stature
from trackcore.arrays import Ints, Pixels
from trackcore.maths.kernel import kernel

Box = tuple[float, float, float, float]

_NECK = 0.15
# Rectangles, as shares of the person's box: top, bottom and width, then what each pixel in it earns
# for being foreground and costs for not. Arms and legs leave gaps; a head and a trunk do not.
FIGURE = (
    (0.0, _NECK, 0.4, 1.0, 0.5),
    (_NECK, 0.6, 0.55, 0.5, 0.9),
    (_NECK, 1.0, 0.85, 0.7, 0.2),
)
_CLAIMS = (0.0, _NECK, 0.54), (_NECK, 1.0, 0.9)
_SMALLEST_PIXELS = 8

_SNAP_HEIGHTS = 0.15
_SNAP_WIDTHS = 0.35
_OWN_WIDTH_SHARE = 0.4


class Fit(NamedTuple):
    box: Box
    quality: float
    """1 for a silhouette that is full of unclaimed foreground; 0 or less for no sign of one."""


class Canvas:
    """A frame's foreground, and which parts of it people have claimed so far."""

    def __init__(self, mask: Pixels, stature: Stature) -> None:
        self.stature = stature
        self._mask = mask
        self._claims = np.zeros(mask.shape, np.int8)

    def claim(self, box: Box, step: int = 1) -> None:
        """A `step` of -1 takes the claim back."""
        _claim(self._claims, box, step)

    def unclaimed(self, box: Box) -> int:
        """How many foreground pixels in the box belong to nobody."""
        window = _window(box)
        return int(np.count_nonzero(self._mask[window].view(np.int8) > self._claims[window]))

    def best_fit(self, feet: Box, pull: float = 0.0) -> Fit:
        """The best silhouette whose feet are in a box. `pull` favours the middle of the box."""
        left, first, right, last = feet
        base, slope, slimness = self.stature.base, self.stature.slope, self.stature.slimness
        margin = int(max(base + slope * last, 0) * slimness / 2) + 2
        top = max(int(min(first - base - slope * first, last - base - slope * last)) - 1, 0)
        rows = max(min(int(last) + 1, len(self._mask)) - top, 0)
        corner = round(left) - margin, top
        sums = np.zeros((2, rows + 1, round(right) - round(left) + 2 * margin + 1), np.int32)
        _sum_up(self._mask, self._claims, corner, sums)
        x, foot, quality = search(sums, corner, margin, first, last, (base, slope, slimness), pull)
        tall = base + slope * foot
        return Fit((x - tall * slimness / 2, foot - tall, x + tall * slimness / 2, foot), quality)

    def snapped(self, box: Box) -> Box:
        """The box with each side moved to where the figure ends, if it ends nearby."""
        left, top, right, bottom = box
        wide, tall = right - left, bottom - top
        height, width = self._mask.shape
        rows, columns = _window(
            (left, top - _SNAP_HEIGHTS * tall, right, bottom + _SNAP_HEIGHTS * tall)
        )
        if span := _span(self._mask[rows, columns], 1, 0.12 * wide):
            top = rows.start + span[0] if span[0] > 0 else top
            bottom = (
                rows.start + span[1] if rows.start + span[1] < min(rows.stop, height) else bottom
            )
        rows, columns = _window(
            (left - _SNAP_WIDTHS * wide, box[1], right + _SNAP_WIDTHS * wide, box[3])
        )
        span = _span(self._mask[rows, columns], 0, 0.06 * tall)
        if span and span[0] > 0 and columns.start + span[1] < min(columns.stop, width):
            left += _OWN_WIDTH_SHARE * (columns.start + span[0] - left)
            right += _OWN_WIDTH_SHARE * (columns.start + span[1] - right)
        return max(left, 0), max(top, 0), min(right, width), min(bottom, height)


def _window(box: Box) -> tuple[slice, slice]:
    left, top, right, bottom = (max(round(side), 0) for side in box)
    return slice(top, bottom), slice(left, right)


def _span(mask: Pixels, axis: int, least: float) -> tuple[int, int] | None:
    """From the first to the last row (axis 1) or column (axis 0) with so much foreground."""
    if mask.size == 0:
        return None
    filled = np.flatnonzero(cv2.reduce(mask, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S) >= least)
    return (int(filled[0]), int(filled[-1]) + 1) if len(filled) else None


@kernel
def _claim(claims: Ints, box: Box, step: int) -> None:
    left, top, right, bottom = box
    for first, last, share in _CLAIMS:
        inset = (right - left) * (1 - share) / 2
        rows = round(top + first * (bottom - top)), round(top + last * (bottom - top))
        for y in range(max(rows[0], 0), min(rows[1], claims.shape[0])):
            for x in range(max(round(left + inset), 0), min(round(right - inset), claims.shape[1])):
                claims[y, x] += step


@kernel
def _sum_up(mask: Pixels, claims: Ints, corner: tuple[int, int], sums: Ints) -> None:
    """Fill in summed-area tables of the unclaimed foreground and of the background."""
    for row in range(sums.shape[1] - 1):
        y, free, empty = corner[1] + row, 0, 0
        for column in range(sums.shape[2] - 1):
            x = corner[0] + column
            if 0 <= x < mask.shape[1]:
                free += mask[y, x] > claims[y, x]
                empty += mask[y, x] == 0
            sums[0, row + 1, column + 1] = sums[0, row, column + 1] + free
            sums[1, row + 1, column + 1] = sums[1, row, column + 1] + empty


@kernel
def search(
    sums: Ints,
    corner: tuple[int, int],
    margin: int,
    first: float,
    last: float,
    stature: tuple[float, float, float],
    pull: float,
) -> tuple[float, float, float]:
    """The column and row of the best silhouette's feet, and its quality."""
    base, slope, slimness = stature
    rows, columns = sums.shape[1] - 1, sums.shape[2] - 2 * margin
    gains = np.empty(columns, np.float32)
    best, found = -np.inf, (0.0, 0.0, -1.0)
    for foot in range(round(first), int(last) + 1, max(int((base + slope * first) / 40), 1)):
        tall, full = base + slope * foot, 0.0
        if tall < _SMALLEST_PIXELS:
            continue
        gains.fill(0)
        for start, end, share, earns, costs in FIGURE:
            half = max(round(tall * slimness * share / 2), 1)
            top = min(max(round(foot - tall * (1 - start)) - corner[1], 0), rows)
            bottom = min(max(round(foot - tall * (1 - end)) - corner[1], 0), rows)
            full += 2 * half * tall * (end - start) * earns
            for table, weight in ((0, earns), (1, -costs)):
                upper, lower = sums[table, top], sums[table, bottom]
                for i in range(columns):
                    left, right = np.uint32(margin + i - half), np.uint32(margin + i + half)
                    gains[i] += weight * (lower[right] - upper[right] - lower[left] + upper[left])
        down = (2 * foot - first - last) / (last - first)
        for i in range(columns):
            across = (2 * i + 1 - columns) / columns
            # Dividing by the root favours neither small silhouettes nor large ones.
            score = (gains[i] - pull * full * (across * across + down * down)) / np.sqrt(full)
            if score > best:
                best, found = score, (float(corner[0] + margin + i), float(foot), gains[i] / full)
    return found
