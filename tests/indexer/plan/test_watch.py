import os
import time
from pathlib import Path

import pytest

from indexer.plan.watch import Backlog, Settling, settled_files
from trackcore.store.locations import Location


def test_a_file_settles_when_it_is_quiet_and_sooner_once_its_camera_has_begun_the_next():
    now_ns = time.time_ns() + 10**12
    old, first, other, second, grown = (
        Location(Path(name), size, modified_ns)
        for name, size, modified_ns in [
            ("ch1_0859.ts", 9, 0),
            ("ch1_0900.ts", 9, now_ns),
            ("ch0_0900.ts", 9, now_ns),
            ("ch1_0901.ts", 1, now_ns),
            ("ch1_0901.ts", 2, now_ns),
        ]
    )
    settling = Settling(5)

    assert settling.among([old, first, other], 0) == {old}
    assert settling.among([old, first, other, second], 0.5) == {old}
    assert settling.seconds_to_next == 0.5
    assert settling.among([old, first, other, second], 1) == {old, first}
    assert settling.among([old, first, other, grown], 2) == {old, first}
    assert settling.among([old, first, other, grown], 6) == {old, first, other}
    assert settling.among([old, first, other, grown], 7) == {old, first, other, grown}


def test_a_backlog_is_dealt_newest_first_in_batches_that_stay_brief():
    files = [Location(Path(f"{9 - age}.ts"), 1, -age) for age in range(10)]
    backlog = Backlog(indexed={files[0], files[9]}, smallest_batch=2)
    assert backlog.held_back(files) == set(files[3:9])

    sizes = []
    for seconds, was_full in [(1, True), (1, True), (600, True), (1, False), (600, True)]:
        backlog.note_run(seconds, was_full=was_full)
        sizes.append(8 - len(backlog.held_back(files)))
    assert sizes == [4, 8, 4, 2, 2]


@pytest.fixture
def watch_of(tmp_path, monkeypatch):
    """Makes files, and gives the names of each next batch. All but one count as older files."""
    monkeypatch.setattr("indexer.plan.watch._LATEST_FILES", 1)
    monkeypatch.setattr("indexer.plan.watch._PAUSE_IN_CHECKS", 0)

    def watch(*names):
        for moment, name in enumerate(names):
            (tmp_path / name).touch()
            os.utime(tmp_path / name, (moment, moment))
        batches = settled_files([tmp_path], 0.01)
        return (sorted(place.path.name for place in found.videos) for found in batches)

    return watch


def test_only_what_is_new_or_has_changed_or_come_back_is_handed_over(watch_of, tmp_path):
    batches = watch_of("a.ts", "b.ts", "c.ts")
    assert next(batches) == ["a.ts", "b.ts", "c.ts"]
    (tmp_path / "d.ts").touch()
    assert next(batches) == ["d.ts"]
    (tmp_path / "a.ts").write_bytes(b"written over")
    assert next(batches) == ["a.ts"]
    for old, new in ("b.ts", "e.ts"), ("e.ts", "b.ts"):
        (tmp_path / old).rename(tmp_path / new)
        assert next(batches) == [new]


@pytest.mark.parametrize(
    ("earlier", "telling", "idle"),
    [
        ("11-03-2026_09-00-0{}.ts", "13-03-2026_09-00-00.ts", "14-03-2026_09-00-00.ts"),
        ("20260302_095{}.ts", "20260302_0960.ts", "20260303_0900.ts"),
    ],
    ids=["the day comes first", "the digits are a counter"],
)
def test_a_name_brings_back_those_that_it_sheds_light_on(
    watch_of, tmp_path, earlier, telling, idle
):
    names = [earlier.format(number) for number in (7, 8, 9)]
    batches = watch_of(*names)
    assert next(batches) == names
    (tmp_path / telling).touch()
    assert next(batches) == [*names, telling]
    (tmp_path / idle).touch()
    assert next(batches) == [idle]


def test_a_folder_that_goes_is_named_once_and_taken_up_when_it_is_back(tmp_path, caplog):
    share, away, local = tmp_path / "share", tmp_path / "away", tmp_path / "local"
    share.mkdir()
    local.mkdir()
    batches = settled_files([share, local], 0.01)

    def after_writing(path):
        path.touch()
        found = next(batches)
        assert [place.path for place in found.videos] == [path]
        assert not found.unreadable
        return caplog.messages

    assert after_writing(local / "a.ts") == []
    share.rename(away)
    gone = f"not watching {share}: cannot be opened (No such file or directory); waiting for it"
    assert after_writing(local / "b.ts") == [gone]
    assert after_writing(local / "c.ts") == [gone]
    away.rename(share)
    assert after_writing(share / "d.ts") == [gone, f"watching {share} again"]
