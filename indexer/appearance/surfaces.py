"""Statistics and texture of the lightness of objects' own pixels."""

import numpy as np

from trackcore.arrays import Flags, Floats

_LEVELS = 8
_NOISE = 20
_STEPS = np.arange(_LEVELS)
_GAPS = np.abs(_STEPS[:, None] - _STEPS).ravel()


def statistics(lightness: Floats, own: Flags) -> Floats:
    """(n, 3) the standard deviation, skewness and kurtosis in each of (n, h, w) pictures."""
    counts = own.sum(axis=(1, 2), keepdims=True, dtype=np.float32)
    away = (lightness - (lightness * own).sum(axis=(1, 2), keepdims=True) / counts) * own
    squares = away * away
    second, third, fourth = (
        power.sum(axis=(1, 2)) / counts.ravel()
        for power in (squares, squares * away, squares * squares)
    )
    # Noise of one level keeps the ratios finite on a plain surface.
    return np.column_stack(
        [np.sqrt(second), third / (second + 1) ** 1.5, fourth / (second + 1) ** 2]
    )


def texture(lightness: Floats, own: Flags) -> Floats:
    """(n, 5) the co-occurrence matrix's contrast, correlation, energy, homogeneity and entropy."""
    pairs = co_occurrences(lightness, own)
    shares = pairs.sum(axis=1)
    variances = shares @ _STEPS**2 - (shares @ _STEPS) ** 2
    pairs = pairs.reshape(len(pairs), -1)
    contrasts = pairs @ _GAPS**2
    return np.column_stack(
        [
            contrasts,
            1 - contrasts / (2 * variances + 1e-6),
            (pairs**2).sum(axis=1),
            pairs @ (1 / (1 + _GAPS)),
            -(pairs * np.log2(pairs + 1e-12)).sum(axis=1),
        ]
    )


def grain(lightness: Floats, own: Flags) -> Floats:
    """(n,) above 0 where edges mostly run down, as on legs, and below where across, as on cars."""
    across = np.abs(np.diff(lightness, axis=2)) * (own[:, :, 1:] & own[:, :, :-1])
    down = np.abs(np.diff(lightness, axis=1)) * (own[:, 1:] & own[:, :-1])
    return np.log((across.sum(axis=(1, 2)) + _NOISE) / (down.sum(axis=(1, 2)) + _NOISE))


def co_occurrences(lightness: Floats, own: Flags) -> Floats:
    """(n, levels, levels) the share of neighbouring own pixels that have each pair of levels."""
    # What is not the object's gets a level of its own, which is cut away below.
    levels = np.where(own, (lightness * (_LEVELS / 100)).astype(int).clip(0, _LEVELS - 1), _LEVELS)
    side = _LEVELS + 1
    rows = (np.arange(len(own))[:, None, None] * side + levels) * side
    counts = sum(
        np.bincount(codes.ravel(), minlength=len(own) * side**2)
        for codes in (rows[:, 1:] + levels[:, :-1], rows[:, :, 1:] + levels[:, :, :-1])
    )
    pairs = np.reshape(counts, (-1, side, side))[:, :_LEVELS, :_LEVELS]
    pairs = pairs + pairs.transpose(0, 2, 1)
    return pairs / np.maximum(pairs.sum(axis=(1, 2), keepdims=True), 1)
