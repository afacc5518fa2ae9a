"""An empty answer says what was not looked at."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from retrieval.model.query import Filters
from retrieval.search.relaxation import FILTERS
from tests.retrieval.walks import EAST, SOUTH, add, bundle, walk
from trackcore.store import videos
from trackcore.video import Blindness, BlindSpan, State, Video

NINE = datetime(2026, 3, 2, 9, tzinfo=UTC)
LATER = NINE + timedelta(hours=1)


def change_video(archive, video_id, **fields):
    with archive.store.writing() as db:
        videos.save(db, replace(videos.get(db, video_id), **fields))


def omissions(archive, **query):
    return {
        each.reason: [(span.video, span.start, span.end, span.cause) for span in each.spans]
        for each in archive.search(**query).searched.not_searched
    }


def test_footage_that_was_not_searched_is_named_with_the_reason(sqlite_archive):
    add(sqlite_archive, [walk(EAST, 100)], name="night", start=NINE)
    add(sqlite_archive, [walk(EAST, 60)], name="torn", start=LATER)
    add(sqlite_archive, [walk(EAST, 40)], name="old")
    change_video(sqlite_archive, 1, blind_spans=(BlindSpan(70, 90, Blindness.BLACK),))
    change_video(sqlite_archive, 2, state=State.PARTIAL, reason="cut short")
    with sqlite_archive.store.writing() as db:
        videos.save(db, Video(sha256="0", name="junk", state=State.FAILED, reason="not a video"))

    assert omissions(sqlite_archive, since=NINE) == {
        "failed": [("junk", 0, 0, "not a video")],
        "undated": [("old", 0, 40, None)],
        "partial": [("torn", 0, 60, "cut short")],
        "blind": [("night", 70, 90, "black")],
    }
    assert omissions(sqlite_archive).keys() == {"failed", "partial", "blind"}
    assert omissions(sqlite_archive, video="night", seconds=(0, 60)).keys() == {"failed"}
    assert sqlite_archive.search(video="night").searched.hours * 3600 == pytest.approx(80, abs=0.1)
    assert sqlite_archive.histogram(video="night").counts[70:90] == [None] * 20


@pytest.mark.parametrize(
    ("query", "reaches"),
    [
        ({"path": EAST}, True),
        ({"path": EAST, "anywhere": True}, False),
        ({"path": [(0.1, 0.9), (0.9, 0.9)]}, False),
        ({"line": "gate"}, True),
        ({"area": [(0, 0), (1, 0), (1, 1), (0, 1)]}, True),
        ({"area": [(0.45, 0.45), (0.55, 0.45), (0.5, 0.55)]}, True),
        ({"area": [(0, 0), (0.3, 0), (0, 0.3)]}, False),
        ({}, False),
    ],
)
def test_a_search_that_reaches_into_an_ignored_area_says_so(sqlite_archive, query, reaches):
    add(sqlite_archive, [walk(EAST, 40)], name="masked")
    add(sqlite_archive, [walk(EAST, 50)], name="whole")
    middle = [(0.4, 0.4), (0.6, 0.4), (0.6, 0.6), (0.4, 0.6)]
    change_video(sqlite_archive, 1, recipe=json.dumps({"ignored_areas": [middle]}))
    sqlite_archive.places.save(None, name="gate", line=SOUTH)

    expected = {"ignored": [("masked", 0, 40, None)]} if reaches else {}
    assert omissions(sqlite_archive, **query) == expected


def test_each_filter_says_how_many_it_removed(sqlite_archive):
    add(sqlite_archive, [*bundle(EAST, 3), walk(SOUTH)], start=NINE)

    def removed(**query):
        return [(r.fields, r.matches) for r in sqlite_archive.search(path=EAST, **query).removed]

    assert removed() == []
    assert removed(since=LATER, max_speed=1) == [(["since"], 3), (["max_speed"], 0)]
    assert removed(line=[(0, 0), (0.1, 0.1)], wrong=[1]) == [(["wrong"], 0), (["line"], 2)]
    assert removed(since=LATER, min_speed=1)[-1] == (["since", "min_speed"], 3)
    assert removed(line=SOUTH, crossing="left_to_right", right=[2]) == [
        (["crossing"], 3),
        (["line", "crossing"], 3),
    ]
    corner = [(0, 0), (0.1, 0), (0, 0.1)]
    assert removed(area=corner, dwell_seconds=1) == [
        (["dwell_seconds"], 0),
        (["area", "dwell_seconds"], 3),
    ]


def test_no_filter_is_left_out_of_the_account():
    assert Filters.model_fields.keys() - {f for own in FILTERS.values() for f in own} == {"camera"}


def test_the_command_says_the_same(sqlite_archive, cli):
    add(sqlite_archive, [walk(SOUTH)], start=NINE)
    add(sqlite_archive, bundle(EAST, 2), name="old.csv")

    outcome = cli("search", "--path", "0.1,0.5 0.9,0.5", "--since", "2026-03-02")

    assert "Without the range of time: 2 close matches." in outcome.out
    assert "Not searched: 1 video with no date (old.csv)." in outcome.err


def test_a_filter_on_class_names_the_videos_that_it_could_not_judge(sqlite_archive, cli):
    add(sqlite_archive, bundle(EAST, 2), name="named", start=NINE)
    add(sqlite_archive, bundle(EAST, 3, seed=1), name="bare", start=LATER)
    sqlite_archive.places.save(None, name="gate", line=SOUTH)
    assert "index FOOTAGE --detector fused" in cli("search", "--class", "person").err
    sqlite_archive.classes.label([1], "person")

    assert omissions(sqlite_archive, classes=["person"]) == {
        "unclassified": [("bare", 0, 41, "3 of 3 tracks"), ("named", 0, 41, "1 of 2 tracks")]
    }
    assert omissions(sqlite_archive) == omissions(sqlite_archive, classes=["person", None]) == {}
    sqlite_archive.classes.label([2], "dog")
    assert omissions(sqlite_archive, classes=["person"], until=NINE + timedelta(minutes=9)) == {}
    for command in ("search", "count"):
        said = cli(command, "--class", "person", "--since", "2026-03-02T09:30").err
        assert "Not searched: the tracks without a class in 1 video (bare: 3 of 3 tracks)." in said
