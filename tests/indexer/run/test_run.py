"""What a run does with new, known, changed and unreadable files."""

import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from unittest import mock

import cv2
import numpy as np
import pytest

import trackgrep
from indexer.isolation import ignore
from indexer.pipeline.parameters import Parameters
from indexer.run import tasks
from tests.recordings import ONE_WALK, Walk, pictures, record
from trackcore.footage.reader import Footage
from trackcore.store import locations, revisions, videos
from trackcore.store.locations import Location

TWO_WALKS = (*ONE_WALK, Walk(7, 11, (0.9, 0.9), (0.1, 0.8)))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "lobby"


def index(archive, paths, **options):
    return archive.index(paths, workers=0, **options)


def revision(archive):
    with archive.store.reading() as db:
        return revisions.current(db)


def listed(archive):
    return [(video.name, video.state, video.tracks) for video in archive.status().videos]


def test_a_walk_becomes_one_track_of_a_camera_named_for_its_folder(archive, folder):
    record(folder / "a.mp4")

    (indexed,) = index(archive, folder).indexed

    assert (indexed.camera, indexed.state, indexed.tracks) == ("lobby", "done", 1)
    walked = archive.track(1).trajectory
    walked = walked[walked.seen]
    assert walked.times[[0, -1]] == pytest.approx([1, 5], abs=0.3)
    np.testing.assert_allclose(walked.path, ONE_WALK[0].feet(walked.times), atol=0.04)
    assert archive.cameras.picture().startswith(b"\xff\xd8")


def test_indexing_again_writes_nothing_and_other_settings_replace_the_tracks(archive, folder):
    record(folder / "a.mp4")
    index(archive, folder)
    before = revision(archive)

    again = index(archive, folder)
    assert (again.indexed, again.unchanged, revision(archive)) == ([], 1, before)

    assert len(index(archive, folder, tracker="nsa").indexed) == 1
    assert listed(archive) == [("a.mp4", "done", 1)]
    assert archive.track(1).serial > before.last_serial


def test_a_run_that_names_no_part_spares_the_tracks_of_another(cli, sqlite_archive, folder):
    index(sqlite_archive, record(folder / "a.mp4"), tracker="nsa")

    assert "Left alone: 1 video" in cli("index", folder).err
    assert sqlite_archive.track(1)
    assert len(index(sqlite_archive, folder, detector="background").indexed) == 1


def test_a_file_indexed_alone_learns_from_its_camera_s_other_videos(sqlite_archive, folder):
    class Counting:
        def detect(self, frames, scene):
            neighbours.append(len(scene.neighbours))
            return []

    neighbours = []
    for name, seconds in (("a", 1), ("b", 2), ("c", 3)):
        index(sqlite_archive, record(folder / f"{name}.mp4", seconds=seconds), detector=Counting())

    assert neighbours == [0, 1, 2]


def test_moved_and_copied_files_are_recognised(archive, folder, tmp_path):
    record(folder / "a.mp4")
    index(archive, folder)
    moved = folder.rename(tmp_path / "other drive")
    shutil.copy(moved / "a.mp4", moved / "copy.mp4")

    report = index(archive, moved)

    assert (report.indexed, report.unchanged) == ([], 2)
    (video,) = archive.status().videos
    assert sorted(video.files) == [str(moved / "a.mp4"), str(moved / "copy.mp4")]
    assert archive.clip(1).stat().st_size


def test_a_renamed_file_is_listed_by_its_new_name_and_a_deleted_failure_not_at_all(archive, folder):
    record(folder / "a.mp4")
    (folder / "empty.mp4").touch()
    index(archive, folder)
    (folder / "a.mp4").rename(folder / "b.mp4")
    (folder / "empty.mp4").unlink()

    index(archive, folder)

    assert listed(archive) == [("b.mp4", "done", 1)]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_a_link_goes_by_its_own_name(sqlite_archive, folder, tmp_path):
    folder.mkdir()
    (folder / "ch2_20260302090000.mp4").symlink_to(record(tmp_path / "blobs" / "abc.mp4"))

    (indexed,) = index(sqlite_archive, folder).indexed

    assert (indexed.camera, indexed.started_at.hour) == ("ch02", 9)


def test_a_longer_export_of_a_recording_replaces_the_shorter(archive, folder):
    """In MPEG-4, since x264 need not give the same packets twice."""
    record(folder / "a.mp4", TWO_WALKS, codec="mpeg4")
    index(archive, folder)
    record(folder / "a.mp4", TWO_WALKS, seconds=12, codec="mpeg4")

    index(archive, folder)

    assert listed(archive) == [("a.mp4", "done", 2)]


def test_a_file_that_turns_unreadable_keeps_its_tracks(archive, folder):
    record(folder / "a.mp4")
    index(archive, folder)
    (folder / "a.mp4").write_bytes(b"")

    assert len(index(archive, folder).failed) == 1
    assert listed(archive) == [("a.mp4", "done", 1), ("a.mp4", "failed", 0)]


def test_unreadable_files_are_listed_and_tried_again_once_they_change(archive, folder):
    record(folder / "good.dav", container="mpegts")
    for name in ("empty.mp4", "empty too.mp4", "notes.txt", "small.bin"):
        (folder / name).touch()
    (folder / "large.xyz").write_bytes(bytes(2_000_000))

    report = index(archive, folder)
    before = revision(archive)
    assert [file.reason for file in report.failed] == ["the file is empty"] * 2
    assert (len(report.indexed), report.passed_over) == (1, 2)
    assert report.suspects == [str(folder / "large.xyz")]
    assert len(index(archive, folder).failed) == 2
    assert revision(archive) == before

    record(folder / "empty.mp4", seconds=7)
    index(archive, folder)
    assert sorted(listed(archive)) == [
        ("empty too.mp4", "failed", 0),
        ("empty.mp4", "done", 1),
        ("good.dav", "done", 1),
    ]


@pytest.mark.parametrize("name", ["a.avi", "a.mkv"])
def test_a_file_that_is_cut_short_is_partial(sqlite_archive, folder, name):
    path = record(folder / name, TWO_WALKS, seconds=12, options={"bf": "0"})
    os.truncate(path, path.stat().st_size * 6 // 10)

    (indexed,) = index(sqlite_archive, folder).indexed

    assert indexed.state == "partial"
    assert "cut short" in indexed.reason
    assert indexed.tracks >= 1


def test_a_folder_of_numbered_pictures_is_a_video(sqlite_archive, folder):
    (folder / "img1").mkdir(parents=True)
    for number, picture in enumerate(pictures(np.arange(60) / 10)):
        cv2.imwrite(str(folder / "img1" / f"{number}.jpg"), picture)

    (indexed,) = index(sqlite_archive, folder, fps=10).indexed

    assert (indexed.seconds, indexed.tracks) == (6, 1)
    assert index(sqlite_archive, folder, fps=10).unchanged == 1
    assert sqlite_archive.clip(1).stat().st_size


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_name_with_a_colon_and_stray_bytes_indexes_and_plays(archive, folder):
    record(folder / "a.mp4").rename(folder / os.fsdecode(b"12:30 \xff.mp4"))

    index(archive, folder)

    assert listed(archive) == [("12:30 \ufffd.mp4", "done", 1)]
    assert archive.clip(1).stat().st_size


def test_an_archive_inside_the_footage_is_not_indexed(folder):
    record(folder / "a.mp4")
    with trackgrep.Archive(folder / "archive") as archive:
        index(archive, folder)
        archive.clip(1)

        assert index(archive, folder).indexed == []


def test_imported_tracks_are_overwritten_only_on_request(archive, folder):
    video = record(folder / "a.mp4")
    archive.add_tracks([7, 7], [1, 9], [(10, 10), (90, 90)], camera="lobby", video=video)

    assert index(archive, folder).indexed == []
    assert archive.track(1).source_id == "7"
    assert len(index(archive, folder, replace=True).indexed) == 1
    assert not archive.status().videos[0].imported


def test_starts_come_from_the_user_the_name_or_the_container(sqlite_archive, folder):
    def stamp(stream):
        stream.container.metadata["creation_time"] = "2026-07-01T12:00:00Z"

    record(folder / "2026-07-01_09-00-00.mp4", prepare=stamp)
    record(folder / "b.mp4", seconds=7, prepare=stamp)
    undated = record(folder / "c.mp4", seconds=8)

    def starts():
        videos = sqlite_archive.status().videos
        return [(v.started_at and v.started_at.hour, v.start_source) for v in videos]

    index(sqlite_archive, folder, time_zone="Europe/Lisbon")
    assert starts() == [(8, "file name, local time"), (12, "container"), (None, None)]

    index(sqlite_archive, undated, start=datetime(2026, 7, 1, 15, tzinfo=UTC))
    index(sqlite_archive, folder)
    sqlite_archive.cameras.update(time_zone="Europe/Berlin", clock_offset_seconds=3600)
    assert starts() == [(8, "file name, local time"), (13, "container"), (16, "given")]


def test_the_repeated_hour_is_settled_by_the_file_s_own_time(sqlite_archive, folder):
    for name, hour, seconds in (("a", 0, 6), ("b", 1, 7)):
        path = record(folder / f"{name} 2026-10-25_01-30-00.mp4", seconds=seconds)
        written = datetime(2026, 10, 25, hour, 31, tzinfo=UTC).timestamp()
        os.utime(path, (written, written))

    report = index(sqlite_archive, folder, time_zone="Europe/Lisbon")

    assert [file.started_at.hour for file in report.indexed] == [0, 1]


def test_a_time_range_indexes_only_its_hours(sqlite_archive, folder):
    for at, name in enumerate(["01_09-00", "05_08-00", "05_09-00", "05_10-00"]):
        record(folder / f"2026-03-{name}-00.mp4", seconds=6 + at)
    since, until = map(datetime.fromisoformat, ("2026-03-05 09:00:03", "2026-03-05 09:30"))

    report = index(sqlite_archive, folder, since=since, until=until)

    assert listed(sqlite_archive) == [("2026-03-05_09-00-00.mp4", "done", 1)]
    assert report.outside_range == 3
    assert len(index(sqlite_archive, folder).indexed) == 3


def test_watching_indexes_each_file_that_appears(sqlite_archive, folder):
    record(folder / "a.mp4")
    reports = sqlite_archive.watch(folder, quiet_seconds=0.05, workers=0)

    assert len(next(reports).indexed) == 1
    record(folder / "b.mp4", seconds=7)
    assert [file.file for file in next(reports).indexed] == [str(folder / "b.mp4")]


def test_a_watch_tries_a_passing_failure_again_with_the_next_file(sqlite_archive, folder):
    record(folder / "a.mp4", seconds=1)
    reports = sqlite_archive.watch(folder, quiet_seconds=0.01, workers=0)
    with mock.patch.object(tasks, "probe", side_effect=OSError("the share is away")):
        assert len(next(reports).failed) == 1

    record(folder / "b.mp4", seconds=2)
    assert len(next(reports).indexed) == 2


def test_one_more_file_reads_and_surveys_only_the_videos_next_to_it(archive, folder):
    index(archive, file := record(folder / "2026-03-02_09-00-00.mp4", seconds=1))
    with archive.store.writing() as db:
        (first,) = videos.every(db)
        for minutes in range(1, 200):  # Their names run against their times.
            start = first.started_at - timedelta(minutes=minutes)
            os.link(file, link := folder / f"{minutes}.mp4")
            own = replace(first, sha256=link.name, started_at=start, claimed_at=start)
            locations.save(db, Location.of(link), videos.save(db, own).id)
    new = record(folder / "2026-03-02_09-01-00.mp4", seconds=2)

    with (
        mock.patch.object(tasks, "survey_video", wraps=tasks.survey_video) as surveying,
        mock.patch.object(videos, "Video", wraps=videos.Video) as reading,
        mock.patch.object(archive, "prepare_search"),
    ):
        index(archive, new)

    surveyed = [call.args[0].path for call in surveying.call_args_list]
    assert surveyed == [new, file, *(folder / f"{minutes}.mp4" for minutes in range(1, 6))]
    assert reading.call_count < 20


def test_progress_reaches_its_total(sqlite_archive, folder):
    record(folder / "a.mp4")
    seen = []

    index(sqlite_archive, folder, on_progress=seen.append)

    assert {progress.stage for progress in seen} == {"reading", "tracking"}
    assert seen[-1] == trackgrep.Progress("tracking", 1, 1, pytest.approx(6), pytest.approx(6))


def test_a_short_file_is_scanned_once_unless_it_changes_meanwhile(archive, folder):
    record(folder / "a.mp4")
    with mock.patch.object(Footage, "open", wraps=Footage.open) as opening:
        index(archive, folder)
    assert opening.call_count == 1

    place = Location.of(folder / "a.mp4")
    before = tasks.probe(place, None, False, ignore).footage
    record(folder / "a.mp4", seconds=2)
    surveyed = tasks.survey_video(place, before, None, Parameters(), None, ignore)
    assert surveyed.footage.clock.seconds < 2.1 < before.clock.seconds
