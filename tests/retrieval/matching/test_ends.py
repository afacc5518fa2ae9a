import numpy as np
import pytest

from retrieval.index.paths import UNIT
from retrieval.matching.ends import END_WEIGHTS, end_gaps, nearest_by_ends
from retrieval.matching.ssdm import with_headings


def made_up(seed, count):
    random = np.random.default_rng(seed)
    sketch = with_headings(random.uniform(0, 0.7, (6, 2)))
    return sketch, random.integers(0, 2**16, (count, 2, 2), np.uint16)


def slow_gap(sketch, ends):
    squares = 0
    for (x, y, cos, sin, _), point in zip(sketch[[0, -1]], ends, strict=True):
        turned = complex(*point * UNIT - (x, y)) / complex(cos, sin)
        squares += (END_WEIGHTS[0] * turned.real) ** 2 + (END_WEIGHTS[1] * turned.imag) ** 2
    return squares**0.5


@pytest.mark.parametrize(("seed", "count"), list(enumerate([0, 1, 7, 100])))
def test_the_gaps_are_weighed_along_and_across_the_sketch(seed, count):
    sketch, ends = made_up(seed, count)
    assert end_gaps(sketch, ends) == pytest.approx([slow_gap(sketch, own) for own in ends], 1e-4)


def test_about_as_many_as_asked_for_are_taken_and_none_nearer_is_left():
    sketch, ends = made_up(0, 50_000)
    rows, gaps = nearest_by_ends(sketch, ends, 3000), end_gaps(sketch, ends)

    assert 2000 < len(rows) < 4000
    assert gaps[rows].max() <= np.delete(gaps, rows).min()
    assert len(nearest_by_ends(sketch, ends[:100], 3000)) == 100
