"""Walks across the end of a file, and exports that overlap."""

import av
import numpy as np
import pytest

import trackgrep
from tests.recordings import Walk, record
from trackcore.store import tracks

EAST = Walk(3, 9)
WEST = Walk(2.5, 9.5, (0.9, 0.95), (0.1, 0.9), (20, 20, 150))


def recorded(folder, walks, *spans):
    return [
        record(folder / f"2026-03-02_09-00-{int(start):02}.mp4", walks, since=start, seconds=length)
        for start, length in spans
    ]


def stored(archive, camera=None):
    with archive.store.reading() as db:
        found = list(tracks.of_camera(db, archive.cameras.get(camera).id))
    return sorted(found, key=lambda track: track.trajectory.path[0, 0])


@pytest.mark.parametrize(
    "spans",
    [
        pytest.param([(0, 6), (6, 6)], id="back to back"),
        pytest.param([(0, 6.7), (6.7, 6)], id="name rounded down"),
        pytest.param([(0, 5), (5, 2), (7, 5)], id="three files"),
        pytest.param([(0, 5.5), (6, 6)], id="a pause between"),
        pytest.param([(0, 8), (4, 8)], id="overlapping"),
        pytest.param([(0, 12), (4, 4)], id="contained"),
    ],
)
def test_each_walk_is_one_track(sqlite_archive, tmp_path, spans):
    files = recorded(tmp_path / "gate", [EAST, WEST], *spans)

    sqlite_archive.index(files, workers=0)

    for walk, track in zip([EAST, WEST], stored(sqlite_archive), strict=True):
        whole = track.trajectory
        assert whole.times[[0, -1]] == pytest.approx([walk.since, walk.until], abs=0.5)
        assert (np.diff(whole.times) > 0).all()
        np.testing.assert_allclose(whole.path, walk.feet(whole.times), atol=0.05)


def test_two_who_pass_each_other_as_a_file_ends_go_on_their_own_ways(sqlite_archive, tmp_path):
    walks = [
        Walk(2, 10, (0.1, 0.7), (0.9, 0.7)),
        Walk(2, 10, (0.9, 0.73), (0.1, 0.73), WEST.colour),
    ]

    sqlite_archive.index(recorded(tmp_path / "gate", walks, (0, 5.7), (5.7, 6)), workers=0)

    ends = [track.trajectory.path[-1, 0] for track in stored(sqlite_archive)]
    assert ends == pytest.approx([0.9, 0.1], abs=0.06)


def test_the_order_of_indexing_makes_no_difference_and_the_clip_spans_both(archive, tmp_path):
    first, second = recorded(tmp_path / "gate", [EAST], (0, 6), (6, 6))
    archive.index(second, workers=0)
    archive.index(first, workers=0)

    (match,) = archive.search(path=[EAST.start, EAST.end]).matches

    assert archive.tracks_frame().time.is_monotonic_increasing
    assert (match.video, [part.video_id for part in match.parts]) == (first.name, [2, 1])
    with av.open(str(archive.clip(match.track))) as clip:
        assert clip.duration / av.time_base > EAST.until - EAST.since


def test_indexing_one_file_again_joins_it_again(archive, tmp_path):
    files = recorded(tmp_path / "gate", [EAST], (0, 5), (5, 2), (7, 5))
    archive.index(files, workers=0)

    archive.index(files[1], workers=0, tracker="nsa")

    assert [len(track.segments) for track in stored(archive)] == [3]


@pytest.mark.parametrize("leave", ["remove", "split"])
def test_an_overlapping_export_that_leaves_takes_no_join_with_it(archive, tmp_path, leave):
    archive.index(recorded(tmp_path / "gate", [EAST], (0, 6), (6, 6)), workers=0)
    archive.index(recorded(tmp_path / "export", [EAST], (0, 12)), camera="gate", workers=0)
    (match,) = archive.search(path=[EAST.start, EAST.end]).matches
    lengths = {video.id: video.seconds for video in archive.status().videos}
    assert all(part.end <= lengths[part.video_id] for part in match.parts)

    if leave == "remove":
        archive.remove(video=3)
    else:
        archive.cameras.split([3], into="other")

    assert [len(track.segments) for track in stored(archive, "gate")] == [2]


def test_a_joined_walk_comes_back_whole_from_a_csv_export(archive, tmp_path):
    files = recorded(tmp_path / "gate", [EAST, WEST], (0, 5), (5, 2), (7, 5))
    assert archive.index(files, workers=0, time_zone="America/New_York").tracks == 2
    archive.export(tmp_path / "all.csv")

    archive.import_tracks(tmp_path / "all.csv", "copy")

    for first, second in zip(stored(archive, "gate"), stored(archive, "copy"), strict=True):
        np.testing.assert_allclose(second.trajectory.times, first.trajectory.times)
        np.testing.assert_allclose(second.trajectory.boxes, first.trajectory.boxes, atol=1e-4)
    assert len({(camera.first, camera.width) for camera in archive.cameras.list()}) == 1
    archive.export(tmp_path / "both.csv")
    with pytest.raises(trackgrep.InvalidInputError, match="2 cameras"):
        archive.import_tracks(tmp_path / "both.csv", "third")


def test_someone_who_leaves_is_not_joined_to_someone_who_comes_back(sqlite_archive, tmp_path):
    walks = [Walk(1, 5.9), Walk(6, 11, (0.9, 0.6), (0.1, 0.7), (20, 20, 150))]

    sqlite_archive.index(recorded(tmp_path / "gate", walks, (0, 6), (6, 6)), workers=0)

    assert len(stored(sqlite_archive)) == 2
