import numpy as np
import pytest

from retrieval.index.grid import Grid, bits_of, rows_of
from retrieval.index.paths import resampled_path
from retrieval.matching import diagonal, ssdm
from retrieval.matching.anywhere import best_fits
from retrieval.matching.bounds import least_deviations, passing_near
from retrieval.routes.readings import as_drawn
from tests.retrieval import naive
from tests.retrieval.walks import CORNER, EAST, bundle, moved, packed_resampled, walk, wanderers


def sketch_of(points):
    return ssdm.with_headings(resampled_path(np.array(points) / np.sqrt(2)))


def clicks_of(points):
    reading = as_drawn(np.array(points) / np.sqrt(2))
    return ssdm.with_headings(reading.path, reading.weights)


def deviation(sketch, track):
    return ssdm.align(sketch_of(sketch), packed_resampled([track]), np.arange(1)).deviations[0]


@pytest.mark.parametrize(("is_limited", "drawn"), [(False, sketch_of), (True, clicks_of)])
def test_the_kernel_agrees_with_the_slow_version(is_limited, drawn):
    random = np.random.default_rng(0)
    resampled = packed_resampled([points * 0.3 for points in wanderers(19)] + [np.zeros((1, 2))])
    sketch, rows = drawn([(0.05, 0.1), (0.15, 0.1), (0.2, 0.2)]), random.permutation(20)
    sizes = resampled.sizes(rows)
    limits = random.integers(sizes, size=(2, 20)) if is_limited else np.stack([sizes, 0 * sizes])

    fast = ssdm.align(sketch, resampled, rows, limits)

    for n, row in enumerate(rows):
        slow = naive.alignment(sketch, ssdm.with_headings(resampled[row]), *limits[:, n])
        assert (fast.deviations[n], fast.firsts[n], fast.lasts[n]) == pytest.approx(slow, rel=1e-3)


@pytest.mark.parametrize("length", [0.01, 0.05, 0.2, 0.8])
def test_a_walk_sketched_backwards_is_never_close(length):
    track = walk([(0.1, 0.5), (0.1 + length, 0.5)])
    assert deviation(track, track) < 0.001
    assert deviation(track[::-1], track) > ssdm.deviation_at(0.15 if length > 0.1 else 0.05)


def test_a_detour_costs():
    detour = walk([(0.1, 0.5), (0.5, 0.5), (0.5, 0.8), (0.52, 0.5), (0.9, 0.5)], 100)
    assert deviation(EAST, detour) > ssdm.deviation_at(0.04)


def test_jitter_and_a_long_pause_hardly_cost():
    steady = walk(CORNER, 300)
    paused = np.insert(steady, 100, np.tile(steady[100], (2000, 1)), axis=0)
    shaky = paused + np.random.default_rng(0).normal(0, 0.003, paused.shape)
    assert deviation(CORNER, shaky) < 0.015
    assert deviation(shaky, steady) < 0.015


@pytest.mark.parametrize("tolerance", [0.005, 0.02, 0.04, 0.06, 0.15])
def test_the_tolerance_is_the_half_width_of_a_corridor(tolerance):
    inner, outer = (moved(walk(EAST), y=share * tolerance * np.sqrt(2)) for share in (0.98, 1.15))
    assert deviation(EAST, inner) <= ssdm.deviation_at(tolerance) < deviation(EAST, outer)


@pytest.mark.parametrize("drawn", [sketch_of, clicks_of])
def test_the_diagonal_agrees_with_the_slow_version(monkeypatch, drawn):
    monkeypatch.setattr(diagonal, "_least_when_collapsed", lambda _: np.inf)
    walks = [
        walk(CORNER),
        *(points * 0.4 for points in wanderers(20)),
        np.zeros((1, 2)),
        walk(CORNER),
    ]
    resampled, rows = packed_resampled(walks), np.arange(1, 22)
    sketch = drawn([(0.05, 0.1), (0.25, 0.1), (0.3, 0.3)])

    slow = [naive.diagonal_deviation(sketch, ssdm.with_headings(resampled[row])) for row in rows]

    assert diagonal.greatest_deviations(sketch, resampled, rows) == pytest.approx(slow, rel=0.005)


def test_the_diagonal_shows_most_close_tracks_to_be_so():
    resampled, rows = packed_resampled(bundle(EAST, 200, spread=0.03)), np.arange(200)
    sketch, threshold = sketch_of([(0.2, 0.5), (0.9, 0.5)]), ssdm.deviation_at(0.04)
    close = np.sum(ssdm.align(sketch, resampled, rows).deviations <= threshold)

    assert np.sum(diagonal.greatest_deviations(sketch, resampled, rows) <= threshold) > 0.9 * close


@pytest.mark.parametrize("length", np.arange(0.04, 0.5, 0.03))
def test_the_diagonal_allows_for_the_penalty_on_a_track_much_shorter_than_the_sketch(length):
    halves = np.linspace(0, length / 2, 40)
    walks = [walk([(0.5 - half, 0.5), (0.5 + half, 0.5)]) for half in halves]
    resampled, rows = packed_resampled([walk(CORNER), *walks, walk(CORNER)]), np.arange(1, 41)
    sketch = sketch_of(walks[-1])
    deviations = ssdm.align(sketch, resampled, rows).deviations

    assert (diagonal.greatest_deviations(sketch, resampled, rows) >= deviations).all()


def scribbles(count, seed):
    """Walks that wobble, double back and stand still, from a single point to a long way."""
    random = np.random.default_rng(seed)
    return [
        (0.5 + random.normal(0, random.choice([0.002, 0.02, 0.06]), (size, 2)).cumsum(0)).clip(0, 1)
        for size in random.integers(1, 40, count)
    ]


@pytest.mark.parametrize(
    ("drawn", "strokes"),
    [
        (sketch_of, [points[:8] for points in wanderers(20, seed=1)]),
        (sketch_of, scribbles(20, seed=1)),
        (clicks_of, np.random.default_rng(0).uniform(0.2, 0.8, (20, 3, 2))),
    ],
)
def test_the_bounds_rule_out_most_tracks_and_none_wrongly(drawn, strokes):
    resampled = packed_resampled([*wanderers(1500), *scribbles(500, seed=0), *strokes])
    rows = np.arange(len(resampled.offsets) - 1)
    grid, every = Grid.of(np.sqrt([0.5, 0.5]), resampled), bits_of(rows >= 0)
    whole = np.stack([0 * rows, resampled.sizes(rows) - 1])
    left = []
    for sketch in map(drawn, strokes):
        deviations = ssdm.align(sketch, resampled, rows).deviations
        least = least_deviations(sketch, resampled, rows)
        least_whole = least_deviations(sketch, resampled, rows, whole=True)

        assert sketch[:, 4].mean() == pytest.approx(1)
        assert (least <= deviations).all()
        assert (diagonal.greatest_deviations(sketch, resampled, rows) >= deviations).all()
        assert (least_whole <= ssdm.align(sketch, resampled, rows, whole).deviations).all()
        for bound in np.sort(deviations)[[0, 10, 300]]:
            near = rows_of(passing_near(sketch, grid, bound, every))
            assert np.isin(rows[deviations <= bound], near).all()
        near = rows_of(passing_near(sketch, grid, 0.02, every))
        left.append([len(near), np.sum(least <= 0.02), np.sum(least_whole <= 0.02)])
    assert (np.mean(left, axis=0) < [700, 150, 150]).all()


def test_the_best_fit_anywhere_is_the_best_of_every_position():
    resampled, sketch = packed_resampled(wanderers(30)), sketch_of([(0, 0), (0.1, 0), (0.1, 0.1)])
    rows = np.flatnonzero(resampled.sizes(np.arange(30)) >= len(sketch))
    probes = np.linspace(0, len(sketch) - 1, 4).round().astype(int)

    for row, misfit, shift in zip(rows, *best_fits(sketch, resampled, rows), strict=True):
        track = resampled[row]
        gaps = [sketch[probes, :2] - track[at + probes] for at in range(len(track) - probes[-1])]
        fits = [gap.var(axis=0).sum() ** 0.5 for gap in gaps]
        assert misfit == pytest.approx(min(fits), abs=5e-4)
        near_best = [
            gap.mean(0) for gap, fit in zip(gaps, fits, strict=True) if fit < misfit + 1e-3
        ]
        assert any(np.allclose(shift, mean, atol=1e-4) for mean in near_best)
