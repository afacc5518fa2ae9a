"""Someone who gets nowhere within one short file is still one track."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from indexer.commit.linking import link
from tests.indexer.stage import Walker, assert_followed, film
from trackcore.appearance import UNKNOWN, Appearance
from trackcore.boxes import around
from trackcore.look import LOOK
from trackcore.store import cameras, tentative, tracks, videos
from trackcore.store.tracks import NewTrack
from trackcore.track import Trajectory
from trackcore.video import StartSource, State, Video

NINE = datetime(2026, 3, 2, 9, tzinfo=UTC)


def at(*xs, side=0.1):
    """Ten seconds of a box that goes evenly through these places."""
    times = np.arange(50) / 5
    along = np.interp(times, np.linspace(0, 10, len(xs)), xs)
    boxes = around(np.column_stack([along, np.full(50, 0.5)]), np.full((50, 2), side))
    return Trajectory(times, boxes, np.ones(50, bool))


def linked(archive, files, order=None, looks=(UNKNOWN, UNKNOWN), every=10):
    """Each file holds a track and a tentative track, or None. Gives each track's files."""
    with archive.store.writing() as db:
        camera = cameras.add(db, "gate", 100, 100, "UTC")
        for number in order or range(len(files)):
            video = Video(
                sha256=str(number),
                name=str(number),
                camera_id=camera.id,
                state=State.DONE,
                seconds=10,
                started_at=NINE + timedelta(seconds=every * number),
                start_source=StartSource.NAME,
            )
            video = videos.save(db, video)
            sure, unsure = (
                [NewTrack(each, appearance=look)] if each else []
                for each, look in zip(files[number], looks, strict=True)
            )
            tracks.replace(db, camera, video.id, sure)
            tentative.replace(db, video.id, unsure)
            link(db, camera, video)
        found = list(tracks.of_camera(db, camera.id))
        return sorted([int(videos.get(db, s.video_id).name) for s in t.segments] for t in found)


ARRIVES, STANDS, LEAVES = (at(0, 0.5, 0.5), None), (None, at(0.5)), (at(0.5, 0.5, 1), None)


@pytest.mark.parametrize("seed", range(4))
def test_a_wait_of_several_files_is_one_track_in_any_order(archive, seed):
    order = np.random.default_rng(seed).permutation(5).tolist()
    assert linked(archive, [ARRIVES, *[STANDS] * 3, LEAVES], order) == [[0, 1, 2, 3, 4]]


def test_a_dawdler_who_travels_only_over_two_files_is_a_track(sqlite_archive):
    steps = [(None, at(0.2 + 0.05 * number, 0.25 + 0.05 * number)) for number in range(3)]
    assert linked(sqlite_archive, steps) == [[0, 1, 2]]


def test_what_only_ever_stands_is_no_track(sqlite_archive):
    assert linked(sqlite_archive, [STANDS] * 3) == []


@pytest.mark.parametrize("other", [at(0.7), at(0.5, side=0.03)], ids=["elsewhere", "smaller"])
def test_another_thing_does_not_continue_a_track(sqlite_archive, other):
    assert linked(sqlite_archive, [ARRIVES, (None, other)]) == [[0]]


def test_the_end_of_one_export_does_not_run_on_into_the_start_of_an_overlapping_one(sqlite_archive):
    assert linked(sqlite_archive, [ARRIVES, STANDS], every=2) == [[0]]


def looking(level, class_name=None):
    look = np.zeros((), LOOK)
    look["descriptor"] = level
    return Appearance(class_name, look=look.tobytes())


@pytest.mark.parametrize(
    ("other", "files"),
    [(looking(200), [0]), (looking(110), [0, 1]), (looking(200, "person"), [0, 1])],
)
def test_what_stays_where_someone_was_has_to_look_like_them(sqlite_archive, other, files):
    assert linked(sqlite_archive, [ARRIVES, STANDS], looks=(looking(100, "person"), other)) == [
        files
    ]


def test_what_stands_for_three_minutes_ends_its_track(sqlite_archive):
    assert linked(sqlite_archive, [ARRIVES, *[STANDS] * 20]) == [list(range(18))]


def unlike(start):
    """Files with the same bytes would be copies of one video."""
    return lambda picture, time: picture + start // 5


@pytest.mark.slow
def test_someone_who_stands_quite_still_through_whole_files_is_one_track(sqlite_archive, tmp_path):
    stops = (6, -0.05, 0.7), (9, 0.5, 0.7), (21, 0.5, 0.7), (24, 1.05, 0.7)
    for start in range(0, 30, 5):
        own = Walker(tuple((time - start, x, y) for time, x, y in stops))
        film(tmp_path / f"2026-03-02_09-00-{start:02}.mp4", [own], 5, effect=unlike(start))

    sqlite_archive.index(sorted(tmp_path.glob("*.mp4")), workers=0)

    with sqlite_archive.store.reading() as db:
        found = list(tracks.of_camera(db, sqlite_archive.cameras.get(None).id))
    assert_followed([Walker(stops)], [track.trajectory.later_by(5) for track in found])

    sqlite_archive.corrections.split(found[0].id, 12)
    report = sqlite_archive.index(tmp_path.glob("*.mp4"), workers=0, tracker="nsa")
    assert (len(report.indexed), report.tracks, report.lost_track_corrections) == (6, 2, 0)
