import numpy as np
import pytest

from retrieval.routes.readings import CURVE_DOUBT
from retrieval.search.ranking import score_of
from tests.retrieval.walks import CORNER, EAST, add, add_people, bundle, found, moved, walk

DOOR = [(0.45, 0.1), (0.55, 0.1), (0.55, 0.27), (0.45, 0.27)]


def test_a_stroke_through_the_middle_finds_someone_who_grows_as_they_come_near(sqlite_archive):
    nearer = [(0.2, 0.4), (0.8, 0.9)]
    add_people(sqlite_archive, [walk(nearer), walk(EAST)], lambda rows: 0.5 * rows)
    middle = [(0.2, 0.3), (0.5, 0.49), (0.8, 0.675)]

    result = sqlite_archive.search(path=middle, close_only=True)

    assert ([m.track for m in result.matches], result.readings) == ([1], ["middle", "feet"])
    assert result.matches[0].score > 0.9
    assert found(sqlite_archive, path=middle[::-1], direction="either") == [1]
    assert found(sqlite_archive, path=middle, literal=True) == []
    assert sqlite_archive.search(path=nearer).readings == ["feet"]


def test_from_eye_level_one_line_of_middles_finds_the_near_and_the_far(sqlite_archive):
    add_people(sqlite_archive, [moved(walk(EAST), y=y) for y in (0.1, 0.3)], [0.2, 0.6])
    assert sorted(found(sqlite_archive, path=EAST)) == [1, 2]


def test_feet_in_one_lane_come_before_middles_from_the_next(sqlite_archive):
    lanes = [bundle(moved(EAST, y=y), 5, spread=0.001) for y in (0.1, 0)]
    add_people(sqlite_archive, lanes[0] + lanes[1], 0.2)
    assert sorted(found(sqlite_archive, path=EAST)[:5]) == [6, 7, 8, 9, 10]


def test_a_straight_stroke_finds_the_usual_curve_after_whoever_went_straight(sqlite_archive):
    stroke, detour = [CORNER[0], CORNER[-1]], [CORNER[0], (0.1, 0.9), CORNER[-1]]
    add(sqlite_archive, [*bundle(CORNER, 6), walk(stroke), walk(detour), *bundle(EAST, 3)])

    first, *others = found(sqlite_archive, path=stroke)

    assert (first, sorted(others)) == (7, [1, 2, 3, 4, 5, 6])
    assert sqlite_archive.histogram(path=stroke).total == 7
    assert found(sqlite_archive, path=stroke, literal=True) == [7]
    assert found(sqlite_archive, path=stroke[::-1]) == []
    assert found(sqlite_archive, path=detour) == [8]


def test_a_track_that_fits_two_readings_is_ranked_by_the_better(sqlite_archive):
    curve = [(0.1, 0.45), (0.15, 0.5), (0.3, 0.56), (0.5, 0.5), (0.85, 0.5), (0.9, 0.44)]
    add(sqlite_archive, [walk(curve, 60)] * 6, routes=["east"] * 6)

    result = sqlite_archive.search(path=[(0.15, 0.5), (0.5, 0.5), (0.85, 0.5)])

    assert result.readings == ["feet", "usual curve"]
    assert result.matches[0].score == pytest.approx(score_of(CURVE_DOUBT), abs=0.001)


def test_clicks_are_places_to_pass_in_order_with_some_freedom_between(sqlite_archive):
    a, b, c = clicks = [(0.2, 0.5), (0.5, 0.5), (0.8, 0.5)]
    swerves, far_round = ([a, (0.35, y), b, c] for y in (0.65, 1))
    walks = [clicks, swerves, moved(clicks, y=0.045), far_round, [b, a, (0.5, 0.6), c], [c, b, a]]
    add(sqlite_archive, [walk(each, 60) for each in walks])

    assert found(sqlite_archive, path=clicks, extent="part") == [1, 2, 3]
    assert found(sqlite_archive, path=clicks, literal=True) == [1, 3]
    assert found(sqlite_archive, path=walk(clicks)) == [1, 3]


def test_a_track_that_runs_on_in_the_lane_beats_one_that_ends_beside_the_sketch(sqlite_archive):
    sketch = [(0.1, 0.5), (0.7, 0.5)]
    walks = [*bundle(moved(sketch, y=0.03), 4, spread=0.001), walk([(0.1, 0.5), (0.85, 0.5)])]
    add(sqlite_archive, walks, routes=["east"] * 5)
    assert found(sqlite_archive, path=sketch)[0] == 5


def test_an_area_on_a_door_finds_those_who_used_it_and_not_those_who_passed(sqlite_archive):
    leaves, passes = walk([(0.2, 0.8), (0.5, 0.3)]), walk([(0.1, 0.3), (0.9, 0.3)])
    add_people(sqlite_archive, [leaves, passes, leaves[::-1]], 0.2)
    floor = [(0.1, 0.75), (0.3, 0.75), (0.3, 0.9), (0.1, 0.9)]

    matches = sqlite_archive.search(area=DOOR).matches

    assert [(m.track, m.start) for m in matches] == [(3, 0), (1, 40)]
    came_out, went_in = (np.array(match.path)[[0, -1]] for match in matches)
    assert went_in == pytest.approx(came_out[::-1], abs=0.002)  # It is the same walk, reversed.
    assert found(sqlite_archive, area=floor, then_area=DOOR) == [1]
    assert found(sqlite_archive, area=DOOR, dwell_seconds=1) == []


def test_leaving_over_the_edge_of_the_picture_is_no_use_of_a_door(sqlite_archive):
    add_people(sqlite_archive, [walk([(0.5, 0.5), (0.99, 0.5)])], 0.2)
    assert found(sqlite_archive, area=[(0.9, 0.3), (1, 0.3), (1, 0.45), (0.9, 0.45)]) == []
