"""Translation-invariant matching: where along each track a sketch's shape fits best."""

import numpy as np

from retrieval.index.paths import UNIT, Paths
from trackcore.arrays import Floats, Ints
from trackcore.maths.kernel import inlined, kernel
from trackcore.maths.lanes import LANES, lane_numbers, least_of, load_points, spread, where_less
from trackcore.maths.slices import in_slices

_SAMPLES_PER_PROBE = 6
_FEWEST_PROBES, _MOST_PROBES = 4, 12


def best_fits(sketch: Floats, resampled: Paths, rows: Ints) -> tuple[Floats, Floats]:
    """Slide a few samples of the sketch along each path, allowing translation only.

    Returns:
        (n,) the least root-mean-square misfit, and (n, 2) the shift of the path that gives it.
    """
    count = np.clip(len(sketch) // _SAMPLES_PER_PROBE, _FEWEST_PROBES, _MOST_PROBES)
    probes = np.linspace(0, len(sketch) - 1, count).round().astype(np.int64)
    misfits, shifts = np.empty(len(rows), np.float32), np.empty((len(rows), 2), np.float32)
    targets = (sketch[probes, :2] / UNIT).astype(np.float32)
    given = targets, probes, resampled.points, resampled.offsets
    in_slices(len(rows), lambda own: _slide(*given, rows[own], misfits[own], shifts[own]))
    return misfits, shifts


@kernel
def _slide(
    targets: Floats,
    probes: Ints,
    points: Ints,
    offsets: Ints,
    rows: Ints,
    misfits: Floats,
    shifts: Floats,
) -> None:
    share = np.float32(1 / len(probes))
    for n, row in enumerate(rows):
        first, last = offsets[row], offsets[row + 1] - 1
        spare = last - first - probes[-1]
        least = best_x = best_y = np.float32(np.inf)
        # A path that is shorter than the sketch is tried once, in the middle of it.
        low, high = first + min(spare // 2, 0), first + max(spare, spare // 2)
        if spare > 0 and last + LANES <= len(points):
            low = high = first + _best_start(targets, probes, points, first, spare)
        for start in range(low, high + 1):
            sum_x = sum_y = squares = np.float32(0)
            for k in range(len(probes)):
                i = np.uint64(min(max(start + probes[k], first), last))
                dx, dy = (
                    targets[k, 0] - np.float32(points[i, 0]),
                    targets[k, 1] - np.float32(points[i, 1]),
                )
                sum_x, sum_y, squares = sum_x + dx, sum_y + dy, squares + dx * dx + dy * dy
            misfit = squares - (sum_x * sum_x + sum_y * sum_y) * share
            if misfit < least:
                least, best_x, best_y = misfit, sum_x, sum_y
        misfits[n] = np.sqrt(abs(least) * share) * UNIT
        shifts[n, 0], shifts[n, 1] = best_x * share * UNIT, best_y * share * UNIT


@inlined
def _best_start(targets: Floats, probes: Ints, points: Ints, first: int, latest: int) -> int:
    """Where `_slide` would find the least misfit, from 0 to `latest`. Each lane tries one start."""
    least, best, share = spread(np.inf), spread(0), 1 / len(probes)
    for start in range(0, latest + 1, LANES):
        sum_x = sum_y = squares = spread(0)
        for k in range(len(probes)):
            x, y = load_points(points, first + start + probes[k])
            dx, dy = targets[k, 0] - x, targets[k, 1] - y
            sum_x, sum_y, squares = sum_x + dx, sum_y + dy, squares + dx * dx + dy * dy
        starts = lane_numbers() + start
        misfit = squares - (sum_x * sum_x + sum_y * sum_y) * share
        misfit = where_less(latest, starts, np.inf, misfit)
        best = where_less(misfit, least, starts, best)
        least = where_less(misfit, least, misfit, least)
    return int(least_of(where_less(least_of(least), least, np.inf, best)))
