"""A camera large enough for the prefilter, with a small second shard, against plain scans."""

import numpy as np
import pytest

import trackgrep
from retrieval.index import prefilter
from retrieval.search import candidates, execution
from retrieval.search import ranking as search_ranking
from tests.retrieval.walks import CORNER, EAST, add, bundle, found, walk, wanderers

pytestmark = pytest.mark.slow

ON_ONE_ROUTE = 20_000
ZIGZAG = [(0.1, 0.9), (0.2, 0.7), (0.3, 0.9), (0.4, 0.7), (0.5, 0.9), (0.6, 0.7)]
ODD = [
    ZIGZAG,
    [(0.3, 0.3), (0.31, 0.3)],
    [(0.6, 0.8), (0.72, 0.85)],
    [(0.1, 0.1), (0.9, 0.15), (0.9, 0.9), (0.1, 0.85)] * 4,
]
BOX = [(0.7, 0.05), (0.9, 0.05), (0.9, 0.25), (0.7, 0.25)]
SKETCHES = [points[2:9] for points in wanderers(12, seed=1)]


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    with trackgrep.Archive(tmp_path_factory.mktemp("crowd")) as archive:
        busy = [points[::8] for points in bundle(EAST, ON_ONE_ROUTE, spread=0.004)]
        walks = [*(walk(stops, 400) for stops in ODD), *busy, *wanderers(12_000)]
        add(archive, walks, first_frames=np.random.default_rng(0).permutation(len(walks)))
        add(archive, wanderers(300, seed=2))
        yield archive


@pytest.fixture(autouse=True)
def _shards_on_threads(monkeypatch):
    monkeypatch.setattr(execution, "_WORTH_A_THREAD", 1)


def ranking(archive, **fields):
    return [(match.track, match.score) for match in archive.search(**fields).matches]


def test_the_prefilter_finds_what_the_exact_search_does(crowd):
    quick = [crowd.search(path=path, limit=10) for path in SKETCHES]
    exact = [ranking(crowd, path=path, limit=10, exact=True) for path in SKETCHES]
    shared = [{m.track for m in q.matches} & {*dict(e)} for q, e in zip(quick, exact, strict=True)]
    assert sum(map(len, shared)) >= 0.98 * 10 * len(SKETCHES)
    assert any(not result.complete and result.total is None for result in quick)


@pytest.mark.parametrize(
    "fields",
    [
        {"path": SKETCHES[0], "exact": True},
        {"path": SKETCHES[1], "exact": True, "extent": "whole", "direction": "either"},
        {"path": SKETCHES[2], "area": BOX},
        {"path": SKETCHES[3], "seconds": (5000, 5300)},
        {"path": SKETCHES[4], "anywhere": True, "offset": 30},
        {"path": SKETCHES[5], "close_only": True, "offset": 5, "right": [20_500]},
        {"path": [(0.4, 0.2), (0.42, 0.2)]},
        {"path": walk(EAST, 12), "offset": 20},
        {"path": walk(EAST, 12), "area": BOX, "direction": "either"},
        {"path": walk(EAST, 12), "line": [(0.5, 0.3), (0.5, 0.7)], "crossing": "left_to_right"},
        {"path": walk(EAST, 12), "line": [(0.5, 0.7), (0.5, 0.3)], "crossing": "left_to_right"},
        {"path": [(0.3, 0.5), (0.5, 0.5)], "extent": "whole", "tolerance": 0.01},
        {"path": SKETCHES[6], "line": [(0.1, 0.1), (0.2, 0.3)], "extent": "whole"},
        {"path": ZIGZAG[:4], "tolerance": 0.005, "offset": 1, "wrong": [20_500]},
        {"area": BOX, "dwell_seconds": 4, "offset": 50},
        {"min_speed": 0.06},
    ],
)
def test_ruling_tracks_out_loses_nothing(crowd, monkeypatch, fields):
    quick = ranking(crowd, **fields)
    monkeypatch.setattr(candidates, "_FEW_TRACKS", 10**9)
    assert quick == ranking(crowd, **fields | {"exact": True})
    assert quick


def test_a_rare_path_comes_first(crowd):
    result = crowd.search(path=ZIGZAG)
    assert (result.matches[0].track, result.route) == (1, None)


@pytest.mark.parametrize("number", [2, 3, 4])
def test_a_very_short_or_very_long_track_is_found_among_many(crowd, number):
    assert found(crowd, path=ODD[number - 1])[0] == number


def test_only_a_complete_pass_says_that_nobody_went_this_way(crowd):
    result = crowd.search(path=ZIGZAG[::-1])
    assert (result.complete, result.total, len(result.matches)) == (True, 0, 20)


def test_every_track_of_a_busy_route_is_counted_and_listed(crowd):
    fields = {"path": EAST, "tolerance": 0.015, "extent": "whole"}
    total = crowd.search(**fields, exact=True).total
    listed = [int(line.partition(",")[0]) for line in list(crowd.matches_csv(**fields))[1:]]
    histogram = crowd.histogram(**fields)

    assert ON_ONE_ROUTE <= total < ON_ONE_ROUTE + 10
    assert len(set(listed)) == len(listed) == total == histogram.total == sum(histogram.counts)
    assert listed[:50] == found(crowd, **fields, limit=50, exact=True)


def missed_of_the_first_ten(archive, paths, **fields):
    pairs = (
        [dict(ranking(archive, path=path, limit=10, exact=e, **fields)) for e in (True, False)]
        for path in paths
    )
    return sum(len(exact.keys() - quick.keys()) for exact, quick in pairs)


def test_the_prefilter_reaches_further_on_a_busy_route(sqlite_archive, monkeypatch):
    add(sqlite_archive, [points[::8] for points in bundle(EAST, 40_000, spread=0.015)])
    random = np.random.default_rng(0)
    paths = [walk(EAST, 12)[n : n + 7] + random.normal(0, 0.002, (7, 2)) for n in range(5)]

    with_reach = missed_of_the_first_ten(sqlite_archive, paths, extent="part")
    monkeypatch.setattr(prefilter, "_BUSY_REACH", 0)
    assert 4 * with_reach < missed_of_the_first_ten(sqlite_archive, paths, extent="part")


def test_in_a_narrow_lane_what_the_prefilter_misses_scores_no_better_to_speak_of(crowd):
    random = np.random.default_rng(0)
    for first in range(5):
        path = walk(EAST, 12)[first : first + 7] + random.normal(0, 0.002, (7, 2))
        quick, exact = (dict(ranking(crowd, path=path, exact=e)) for e in (False, True))
        assert [*quick.values()] == pytest.approx([*exact.values()], abs=0.003)


def test_those_who_begin_and_end_where_a_sketch_does_are_found_on_a_busy_route(
    sqlite_archive, monkeypatch
):
    add(sqlite_archive, bundle(CORNER, 20_000, spread=0.02))
    paths = [walk([(0.16, 0.2 + by), (0.8, 0.2), (0.8 + by, 0.84)], 20) for by in (-0.01, 0, 0.01)]

    assert missed_of_the_first_ten(sqlite_archive, paths) == 0
    monkeypatch.setitem(search_ranking._SOURCE_SHARES, "ends", (0, 0))
    assert missed_of_the_first_ten(sqlite_archive, paths) > 0


def test_the_usual_curve_fills_what_those_who_went_straight_leave_of_a_page(sqlite_archive):
    stroke = [CORNER[0], CORNER[-1]]
    straight, curved = bundle(stroke, 30, spread=0.002), bundle(CORNER, 1000, spread=0.002)
    add(sqlite_archive, [*straight, *curved, *wanderers(3500)])

    for limit in (10, 60):
        quick = ranking(sqlite_archive, path=stroke, limit=limit)
        assert quick == ranking(sqlite_archive, path=stroke, limit=limit, exact=True)
        assert any(30 < track <= 1030 for track, _ in quick) == (limit > len(straight))
    assert sqlite_archive.search(path=stroke, limit=10).total is None
