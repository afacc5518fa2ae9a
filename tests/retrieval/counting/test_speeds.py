"""Metres and km/h on a calibrated camera."""

import csv
import io

import numpy as np
import pytest

import trackgrep
from retrieval.search import candidates
from retrieval.snapshot.speeds import UNMEASURED
from tests.recordings import record
from tests.retrieval.walks import EAST, SIDE, SOUTH, SQUARE_100_M, add, found, moved, walk
from trackcore.footage.reader import Footage
from trackcore.ground import fitted_ground, transformed

ROAD = ((0.1, 0.9, 0, 0), (0.9, 0.9, 8, 0), (0.6, 0.45, 8, 30), (0.4, 0.45, 0, 30))
FPS = 10


def on_road(metres):
    return transformed(np.linalg.inv(fitted_ground(ROAD, 1)), np.array(metres, float))


def drive(kmh, start=(4, 0), end=(4, 40)):
    return on_road(
        np.linspace(start, end, round(np.hypot(*np.subtract(end, start)) / kmh * 3.6 * FPS) + 1)
    )


def jittered(path):
    return path + np.random.default_rng(0).normal(0, 1 / SIDE, np.shape(path))


def test_speeds_in_perspective_are_true_whatever_the_jitter(archive):
    speeds = [5, 30, 90]
    add(archive, [*(jittered(drive(kmh)) for kmh in speeds), jittered([(0.5, 0.7)] * 300)], fps=FPS)
    archive.cameras.update(ground_points=ROAD)

    *moving, standing = archive.search().matches
    crossings = archive.search(line=on_road([(0, 15), (8, 15)]).tolist()).matches

    assert [match.speed_kmh for match in moving] == pytest.approx(speeds, rel=0.03)
    assert [match.metres for match in moving] == pytest.approx([40] * 3, rel=0.03)
    assert sorted(match.speed_kmh for match in crossings) == pytest.approx(speeds, abs=0.5)
    assert standing.metres < 0.1
    assert found(archive, min_speed="20 km/h", max_speed="25mph") == [2]
    assert found(archive, min_speed="1m/s", max_speed="1.5m/s") == [1]


def test_a_filter_follows_a_new_calibration(sqlite_archive):
    add(sqlite_archive, [drive(30)], fps=FPS)
    sqlite_archive.cameras.update(ground_points=ROAD)
    assert found(sqlite_archive, min_speed="45km/h") == []

    sqlite_archive.cameras.update(ground_points=np.multiply(ROAD, (1, 1, 2, 2)).tolist())

    assert found(sqlite_archive, min_speed="45km/h") == [1]


def test_a_page_measures_only_the_tracks_that_it_needs(sqlite_archive, monkeypatch):
    monkeypatch.setattr(candidates, "_FEW_TRACKS", 5)
    walks = [moved(walk(EAST, 20 + n % 2 * 60), y=n / 500) for n in range(200)]
    add(sqlite_archive, walks, first_frames=np.arange(200), fps=FPS)
    sqlite_archive.cameras.update(ground_points=SQUARE_100_M)

    assert found(sqlite_archive, min_speed="100km/h", limit=4) == [1, 3, 5, 7]
    snapshot = sqlite_archive.searcher.catalogue.choose(None)
    known = snapshot.speedometer.known(snapshot.live_shards[0].shard)
    assert np.count_nonzero(known != UNMEASURED) < 50
    assert found(sqlite_archive, path=EAST, max_speed="100km/h", limit=4) == [2, 4, 6, 8]


def test_a_crossing_has_the_speed_at_its_line(sqlite_archive):
    add(
        sqlite_archive,
        [np.vstack([walk([(0.1, 0.5), (0.3, 0.5)], 201), walk([(0.31, 0.5), (0.9, 0.5)], 60)])],
        fps=FPS,
    )
    sqlite_archive.cameras.update(ground_points=SQUARE_100_M)

    lines = [[(x, 0), (x, 1)] for x in (0.2, 0.6)]
    speeds = [sqlite_archive.search(line=line).matches[0].speed_kmh for line in lines]

    assert speeds == pytest.approx([3.6, 36], rel=0.01)


def test_a_box_that_the_edge_cuts_does_not_slow_its_object(sqlite_archive):
    lefts = np.arange(-290, SIDE, 10)
    boxes = np.column_stack([lefts, 0 * lefts + 400, lefts + 300, 0 * lefts + 500]).clip(0, SIDE)
    frames = np.arange(len(boxes))
    sqlite_archive.add_tracks(frames * 0, frames, boxes, camera="road", size=(SIDE, SIDE), fps=FPS)
    sqlite_archive.cameras.update(ground_points=SQUARE_100_M)

    assert sqlite_archive.search().matches[0].speed_kmh == pytest.approx(36, rel=0.01)


def test_nothing_is_measured_or_exported_beyond_the_trusted_ground(sqlite_archive):
    add(
        sqlite_archive,
        [walk([(0.2, 0.305), (0.8, 0.305)]), walk([(0.2, 0.1), (0.8, 0.2)]), drive(36)],
        fps=FPS,
    )
    sqlite_archive.cameras.update(ground_points=ROAD)

    sqlite_archive.export(table := io.StringIO())

    assert [match.speed_kmh for match in sqlite_archive.search().matches] == [
        None,
        None,
        pytest.approx(36, rel=0.01),
    ]
    assert found(sqlite_archive, max_speed="1000km/h") == [3]
    rows = list(csv.DictReader(table.getvalue().splitlines()))
    assert {row["y_metres"] for row in rows if row["track"] != "3"} == {""}
    assert [float(rows[-1][axis]) for axis in ("x_metres", "y_metres")] == [4, 40]


def test_an_assumed_frame_rate_gives_no_speed_until_it_is_confirmed(sqlite_archive):
    archive = sqlite_archive
    add(archive, [walk(EAST)], fps=None, name="table")
    archive.cameras.update(ground_points=SQUARE_100_M)
    archive.places.save(None, name="gate", line=SOUTH)

    result, counts = archive.search(min_speed="0km/h"), archive.count(speeds=True)

    assert archive.search().matches[0].speed_kmh is None
    assert (result.total, [each.reason for each in result.searched.not_searched]) == (
        0,
        ["assumed_rate"],
    )
    assert (counts.videos_at_assumed_rate, [row.speeds for row in counts.crossings]) == (
        1,
        [None] * 2,
    )
    assert not add(archive, [walk(EAST)], fps=25, name="table").added
    assert archive.search().matches[0].speed_kmh == pytest.approx(180, rel=0.01)


def test_a_file_s_rate_is_assumed_only_if_it_states_none(tmp_path, test_data):
    raw = test_data / "scenes-unlabelled" / "otcamera-junction.h264"
    record(tmp_path / "timed.mp4", seconds=1)

    assert [Footage.open(path).fps_assumed for path in (raw, tmp_path / "timed.mp4")] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("ground", "complaint"),
    [
        ("0.1,0.9=0,0 0.9,0.9=8,0 0.6,0.4=8,30", "give 4 to 20 points, not 3"),
        (
            "0.1,0.9=0,0 0.5,0.9=8,0 0.9,0.9=8,30 0.4,0.4=0,30",
            "1, 2 and 3 are in a line in the picture",
        ),
        (
            "0.1,0.9=0,0 0.9,0.9=8,0 0.6,0.4=9,0 0.4,0.4=0,30",
            "1, 2 and 3 are in a line on the ground",
        ),
        ("0.1,0.9=0,0 0.9,0.9=8,0 0.4,0.4=8,30 0.6,0.4=0,30", "the corners cross"),
        ("0.1,0.9=0,0 0.9,0.9=8,0 0.6,0.4=8,30 0.4,0.4=0,30 0.5,0.8=4,20", "no flat ground fits"),
        ("0.5,0.5=0,0 0.505,0.5=8,0 0.505,0.505=8,8 0.5,0.505=0,8", "too close together"),
        ("0,1=51.5,7.1 1,1=51.5,7.101 1,0=51.501,7.101 0,0=51.501,7.1", "latitudes"),
        ("100,900=0,0 900,900=8,0 600,400=8,30 400,400=0,30", "point 1 is not in the picture"),
        ("0.1,0.9=0,0 0.9,0.9=nan,0 0.6,0.4=8,30 0.4,0.4=0,30", "point 2 is not x and y"),
        ("0.1,0.9 0.9,0.9 0.6,0.4 0.4,0.4", "is not a point and its metres"),
    ],
)
def test_a_bad_calibration_is_refused_and_changes_nothing(cli, sqlite_archive, ground, complaint):
    add(sqlite_archive, [walk(EAST)])
    before = sqlite_archive.cameras.update(ground_points=ROAD)

    outcome = cli("camera", "set", "hall", "--name", "other", "--ground", ground)

    assert (outcome.status, complaint in outcome.err) == (2, True), outcome.err
    assert sqlite_archive.cameras.get() == before


def test_a_speed_in_units_needs_a_calibration_and_a_plan_keeps_its_own(sqlite_archive):
    add(sqlite_archive, [walk(EAST)])
    sqlite_archive.add_tracks(
        [1] * 3, [1, 2, 3], [(0, 0), (3, 4), (6, 8)], camera="plan", units="m", fps=1
    )

    assert sqlite_archive.search(camera="plan").matches[0].metres == pytest.approx(10, abs=0.01)
    with pytest.raises(trackgrep.ConflictError, match='"hall" is not'):
        sqlite_archive.search(camera="hall", min_speed="5km/h")
    with pytest.raises(trackgrep.InvalidInputError, match=r"^min_speed: .* write it as 30km/h"):
        sqlite_archive.search(min_speed="5 knots")
    with pytest.raises(trackgrep.InvalidInputError, match="must not be less than min_speed"):
        sqlite_archive.search(min_speed="20mph", max_speed="30km/h")
    with pytest.raises(trackgrep.ConflictError, match="scale of its imported tracks"):
        sqlite_archive.cameras.update("plan", ground_points=ROAD)


def test_a_calibration_goes_with_a_merge_and_back_with_its_undoing(sqlite_archive):
    cameras = sqlite_archive.cameras
    add(sqlite_archive, [drive(36)], fps=FPS)
    add(sqlite_archive, [drive(18)], fps=FPS, camera="road")
    cameras.update("hall", ground_points=ROAD)

    undo = cameras.merge_with_undo("hall", into="road")

    speeds = [match.speed_kmh for match in sqlite_archive.search().matches]
    assert speeds == pytest.approx([36, 18], rel=0.01)
    undo()
    assert [camera.ground_points for camera in cameras.list()] == [ROAD, ()]
