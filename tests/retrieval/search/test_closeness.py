"""Counts that leave most tracks unaligned, against lists, for which every match is aligned."""

import numpy as np
import pytest

import trackgrep
from retrieval.counting.bins import TimeBins
from retrieval.counting.histogram import MOST_BARS
from retrieval.filters import selection
from retrieval.model.query import Query
from tests.retrieval.walks import CORNER, EAST, add, bundle, wanderers

GATE = [(0.6, 0.3), (0.6, 0.5)]
YARD = [(0.2, 0.48), (0.3, 0.48), (0.3, 0.7), (0.2, 0.7)]


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    with trackgrep.Archive(tmp_path_factory.mktemp("hall")) as archive:
        there, back = (bundle(stops, 150, spread=0.04) for stops in (EAST, EAST[::-1]))
        walks = [*there, *back, *bundle(CORNER, 100, spread=0.04), *wanderers(200)]
        first_frames = np.random.default_rng(0).integers(9000, size=len(walks))
        first_frames[10:30] = 1970  # Their first halves are over before second 2000.
        add(archive, walks, first_frames=first_frames)
        yield archive


@pytest.fixture(autouse=True)
def _screening_even_few(monkeypatch):
    monkeypatch.setattr(selection, "_WORTH_SCREENING", 0)


def listed(archive, **fields):
    return list(archive.searcher.every_match(Query(**fields)))


@pytest.mark.parametrize(
    "fields",
    [
        {"path": EAST},
        {"path": CORNER, "tolerance": 0.06},
        {"path": [(0.6, 0.5), (0.9, 0.5)], "direction": "either"},
        {"path": [(0.5, 0.5), (0.55, 0.5)]},
        {"path": [(0.1, 0.5), (0.5, 0.5)], "seconds": (2000, 9000)},
        {"path": [(0.3, 0.5), (0.9, 0.5)], "extent": "whole", "tolerance": 0.06},
        {"path": EAST, "line": GATE, "area": YARD, "right": [160, 3], "wrong": [5]},
    ],
)
def test_a_histogram_has_each_listed_match_in_the_bin_of_its_start(hall, fields):
    (execution,) = hall.searcher.executions(Query(**fields))
    bins = TimeBins.of([execution.selection], most=MOST_BARS)
    starts = np.array([match.start for match in listed(hall, **fields)])

    assert len(starts) > 2
    assert hall.histogram(**fields).counts == bins.counts(bins.indices_at(starts))


@pytest.mark.parametrize(
    "more", [{}, {"seconds": (0, 4000)}, {"right": [1, 2]}, {"anywhere": True}]
)
def test_what_a_filter_removed_is_what_is_listed_without_it(hall, more):
    fields = {"path": EAST, "area": YARD, "dwell_seconds": 30} | more
    removed = hall.search(**fields).removed

    assert len({each.matches for each in removed} - {0}) == 2
    for each in removed:
        kept = {name: value for name, value in fields.items() if name not in each.fields}
        assert each.matches == len(listed(hall, **kept))
