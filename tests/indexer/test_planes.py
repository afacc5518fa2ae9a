import numpy as np
import pytest

from indexer import planes


@pytest.mark.parametrize("count", range(1, 23))
def test_ranking_pictures_is_sorting_each_pixel(count):
    pictures = np.random.default_rng(count).integers(0, 256, (count, 30, 40), np.uint8)
    assert np.array_equal(planes.ranked(list(pictures)), np.sort(pictures, axis=0))


def test_resizing_keeps_the_planes_apart():
    flat = [
        np.full(shape, value, np.uint8) for shape, value in [((8, 12), 1), ((4, 6), 2), ((4, 6), 3)]
    ]
    resized = planes.split(planes.resized(planes.stack(*flat), 20, 10))
    assert [(p.shape, set(p.flat)) for p in resized] == [
        ((10, 20), {1}),
        ((5, 10), {2}),
        ((5, 10), {3}),
    ]
