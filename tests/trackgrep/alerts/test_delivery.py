import base64
import json
import logging
import os
import threading
from contextlib import closing

import pytest

import trackgrep
from indexer.plan.discovery import discover
from tests import lanes, live, painted
from tests.webui.serving import PATIENCE_SECONDS, wait_for
from trackcore.footage.picture import decode_picture
from trackgrep.alerts import delivery


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(delivery, "_CLOSING_SECONDS", PATIENCE_SECONDS)
    monkeypatch.setattr(delivery, "_ANSWER_SECONDS", PATIENCE_SECONDS)
    with live.receiver() as server:
        yield server


@pytest.fixture
def hall(archive):
    """It has two matches of "east" that have not been alerted of."""
    painted.add_walkers(archive)
    archive.searches.save("east", path=painted.EASTWARDS)
    archive.alerts.set("east")
    painted.add_walkers(archive, shift=1)
    return archive


def started(archive, webhook, on_alert=lambda _: None):
    alerting = trackgrep.Alerting(["east"], on_alert, webhook, "https://video.example.org/")
    return alerting.started(archive.alerts, archive.clips, archive.store)


def test_posts_outlast_refusals_and_a_restart(hall, receiver, caplog):
    caplog.set_level(logging.DEBUG)
    statuses, told = iter([302, 307]), []
    receiver.status_for = lambda _: next(statuses, 503)
    webhook = receiver.url.replace("//", "//anna:s3cret%40word@")
    with started(hall, webhook, told.append) as check:
        check()
        wait_for(lambda: "trying again in 0.08 s" in caplog.text)

    receiver.status_for = lambda body: 400 if body["id"] == told[0].id else 200
    with started(hall, webhook, told.append) as check:
        second = receiver.taken.get(timeout=PATIENCE_SECONDS)  # The first does not hold it up.
        receiver.status_for = lambda _: 200
        first = receiver.taken.get(timeout=PATIENCE_SECONDS)
        check()

    kind, jpeg = first.pop("thumbnail").split(",")
    assert (kind, base64.b64decode(jpeg)[:2]) == ("data:image/jpeg;base64", b"\xff\xd8")
    assert [first, second["id"]] == [told[0].model_dump(mode="json"), told[1].id]
    assert first["link"] == f"https://video.example.org/#/alert/{first['id']}"
    paths, headers, statuses = zip(*receiver.requests, strict=True)
    assert (set(paths), statuses.count(200), len(told)) == ({live.SECRET_PATH}, 2, 2)
    assert headers[-1]["Idempotency-Key"] == first["id"]
    assert base64.b64decode(headers[-1]["Authorization"][6:]) == b"anna:s3cret@word"
    assert "s3cret" not in caplog.text
    assert not any(b"s3cret" in f.read_bytes() for f in hall.folder.rglob("*") if f.is_file())


@pytest.mark.parametrize("db_address", [None])
def test_a_receiver_that_hangs_holds_up_no_check(hall, receiver):
    has_come, may_answer = threading.Event(), threading.Event()
    receiver.status_for = lambda _: has_come.set() or (may_answer.wait() and 200)
    told = []
    with started(hall, receiver.url, told.append) as check:
        check()
        assert has_come.wait(PATIENCE_SECONDS)
        painted.add_walkers(hall, shift=2)
        check()
        assert (len(told), receiver.requests) == (4, [])
        may_answer.set()


@pytest.mark.parametrize(
    ("login", "sent"), [("t0ken", b"t0ken:"), ("anna:caf%E9:1", b"anna:caf\xe9:1")]
)
def test_a_login_is_sent_as_basic_authentication_has_it(receiver, login, sent):
    assert delivery._post(receiver.url.replace("//", f"//{login}@"), b"{}", "1") is None

    ((_, headers, _),) = receiver.requests
    assert base64.b64decode(headers["Authorization"].removeprefix("Basic ")) == sent


def test_a_thumbnail_covers_the_areas_that_its_camera_hides(sqlite_archive, receiver, tmp_path):
    def red_share(start):
        lanes.index(sqlite_archive, lanes.write(tmp_path / "gate", start))
        check()
        jpeg = receiver.taken.get(timeout=PATIENCE_SECONDS)["thumbnail"].partition(",")[2]
        pixels = decode_picture(base64.b64decode(jpeg)).astype(int)
        return (pixels[..., 0] > pixels[..., 1:].max(axis=2) + 80).mean()

    lanes.index(sqlite_archive, lanes.write(tmp_path / "gate", 0))
    sqlite_archive.searches.save("east", line=[(0.5, 0), (0.5, 1)])
    with started(sqlite_archive, receiver.url) as check:
        assert red_share(8) > 0.01
        sqlite_archive.cameras.update("gate", hidden_areas=lanes.EVERYWHERE)
        assert red_share(16) < 0.001


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--alert", "east"], "need --watch"),
        (["--watch", "--webhook", "http://127.0.0.1/s3cret"], "with --alert"),
        (["--watch", "--alert", "east", "--webhook", "127.0.0.1/s3cret"], "takes an address"),
        (["--watch", "--alert", "east", "--webhook", "http://127.0.0.1:s3cret"], "an address"),
        (["--watch", "--alert", "east", "--page-url", "http://127.0.0.1/?token=s3cret"], "token"),
        (["--watch", "--alert", "west"], 'no saved search "west"'),
    ],
)
@pytest.mark.parametrize("command", ["index", "serve"])
def test_wrong_options_are_refused(cli, sqlite_archive, tmp_path, command, options, message):
    outcome = cli(command, tmp_path, *options, "--verbose")

    assert (bool(outcome.status), message in outcome.err) == (True, True)
    assert ("s3cret" in outcome.err, "Watching" in outcome.err) == (False, False)


def test_searches_are_saved_listed_run_and_deleted_by_command(cli, sqlite_archive):
    for camera in ("hall", "yard"):
        painted.add_walkers(sqlite_archive, camera=camera)
        cli("searches", "save", "east", "--camera", camera, "--path", "0.1,0.8 0.9,0.8")

    assert "name one of: hall, yard" in cli("searches", "run", "east").err
    assert cli("searches", "delete", "east", "--camera", "hall").status == 0
    assert cli("searches", "list").out.splitlines()[1].split()[:2] == ["east", "yard"]
    found = json.loads(cli("searches", "run", "east", "--json").out)["matches"]
    assert [match["track"] for match in found if match["close"]] == [6, 7]


def test_a_watch_starts_again_though_its_search_has_been_deleted(sqlite_archive, tmp_path, caplog):
    lanes.index(sqlite_archive, lanes.write(tmp_path / "gate", 0))

    def first_run(**facts):
        alerting = trackgrep.Alerting("gone", **facts)
        options = {"alerting": alerting, "quiet_seconds": 0, "workers": 0}
        with closing(sqlite_archive.watch(tmp_path / "gate", **options)) as runs:
            return next(runs)

    with pytest.raises(trackgrep.NotFoundError, match="gone"):
        first_run()
    assert not first_run(is_set=True).failed
    assert "gone" in caplog.text


def test_a_watch_prints_nothing_but_its_alerts(cli, sqlite_archive, tmp_path, monkeypatch):
    def one_batch(folders, *_):
        lanes.write(folders[0], 16)
        yield discover(folders)

    monkeypatch.setattr("trackgrep.indexing.settled_files", one_batch)
    lanes.index(sqlite_archive, lanes.write(tmp_path / "gate", 0))
    sqlite_archive.searches.save("anyone")

    method = ["--detector", "tests.lanes:Red", "--workers", 0]
    outcome = cli("index", tmp_path / "gate", "--watch", "--alert", "anyone", *method)

    lines = outcome.out.splitlines()
    assert [json.loads(line)["video"] for line in lines] == [lanes.name_of(16)] * 2


def test_a_backlog_holds_up_no_alert_and_a_search_may_be_replaced(sqlite_archive, tmp_path):
    def finish(file, moment):
        os.utime(file, (moment, moment))

    archive, gate, told = sqlite_archive, tmp_path / "gate", []
    lanes.index(archive, lanes.write(gate, 0))
    search = archive.searches.save("anyone")
    finish(lanes.write(gate, 16), 100)
    for number in range(5):
        (gate / f"broken {number}.mp4").touch()
        finish(gate / f"broken {number}.mp4", number)

    def replace_search():
        if not told:
            archive.searches.delete(search.id)
            archive.searches.save("anyone")

    options = {"alerting": trackgrep.Alerting("anyone", told.append), "before_run": replace_search}
    with closing(archive.watch(gate, detector=lanes.Red(), workers=0, **options)) as runs:
        assert len(next(runs).failed) == 3
        assert [alert.video for alert in told] == [lanes.name_of(16)] * 2
        assert (len(next(runs).failed), len(told)) == (2, 2)
