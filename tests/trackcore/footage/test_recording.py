import errno
import logging
import shutil
import threading
import time
import traceback
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from types import SimpleNamespace

import av
import pytest

import trackgrep
from indexer.plan.names import read_name
from tests import live, painted, recordings
from tests.webui.serving import PATIENCE_SECONDS, wait_for
from trackcore.footage import recording

KEYS_APART = 10


@pytest.fixture
def camera(tmp_path):
    options = {"x264-params": f"keyint={KEYS_APART}:scenecut=0:bframes=2:b-adapt=0"}
    video = painted.write_video(tmp_path / "scene.mp4", frames=range(50), options=options)
    with live.Camera(tmp_path, video) as started:
        yield started


@contextmanager
def recorder(url, folder, **options):
    options["stop"] = threading.Event()
    thread = threading.Thread(target=trackgrep.record, args=(url, folder), kwargs=options)
    thread.start()
    try:
        yield
    finally:
        options["stop"].set()
        thread.join()


def segments(folder):
    return sorted(folder.glob("20*.mkv"))


def write_segment(folder, moment):
    """As the recorder would have, at a Unix time."""
    with av.open(str(recordings.record(folder / "source.mp4", seconds=0.3))) as source:
        segment = recording._Segment(folder, moment, source.streams.video[0], 0)
        for packet in filter(lambda each: each.size, source.demux()):
            segment.write(packet)
        segment.close()
    return segment.path


@pytest.mark.slow
def test_it_copies_every_frame_and_outlasts_its_server(camera, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(recording, "FIRST_PAUSE_SECONDS", 0.05)
    monkeypatch.setattr(recording, "_SILENCE_SECONDS", PATIENCE_SECONDS)
    monkeypatch.setattr(recording, "_JUMP_SECONDS", PATIENCE_SECONDS)
    caplog.set_level(logging.DEBUG)
    folder, began = tmp_path / "gate", time.time()
    expired = write_segment(folder, 1e9)
    with recorder(camera.url, folder, segment_seconds=1, keep_days=1):
        wait_for(lambda: not expired.exists() and len(segments(folder)) >= 2)
        with pytest.raises(trackgrep.ConflictError, match="its own folder"):
            trackgrep.record(camera.url, folder)
        camera.kill()
        wait_for(lambda: "refused" in caplog.text)
        before = segments(folder)
        camera.start()
        wait_for(lambda: len(segments(folder)) > len(before) and "recording again" in caplog.text)

    # Frames are copied: each decodes to the very picture that the camera's does.
    originals = [pixels.tobytes() for _, pixels in painted.decoded(tmp_path / "scene.mp4")]
    first, second = (
        [originals.index(pixels.tobytes()) for _, pixels in painted.decoded(file)]
        for file in before[:2]
    )
    assert first[0] % KEYS_APART == 0
    assert [*first, second[0]] == [(first[0] + n) % 50 for n in range(len(first) + 1)]
    for file in segments(folder):
        assert began - 60 < read_name(file).moments[0].timestamp() < time.time()
        assert b"127.0.0.1" not in file.read_bytes()
    assert "s3cret" not in caplog.text


@pytest.mark.slow
def test_a_full_disk_is_told_once(camera, tmp_path, caplog, monkeypatch):
    stop, tries = threading.Event(), []

    def fail(*_):
        tries.append(None)
        if len(tries) == 3:
            stop.set()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(recording, "FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(recording, "_SILENCE_SECONDS", PATIENCE_SECONDS)
    monkeypatch.setattr(recording._Segment, "write", fail)
    trackgrep.record(camera.url, tmp_path / "gate", stop=stop)

    assert (caplog.text.count("No space left"), "recording again" in caplog.text) == (1, False)
    assert segments(tmp_path / "gate") == []


@pytest.mark.slow
def test_a_wrong_password_ends_it_and_is_not_shown(camera, tmp_path):
    with pytest.raises(trackgrep.InvalidInputError, match="refused the user name") as refusal:
        trackgrep.record(camera.url.replace("anna", "anne"), tmp_path / "gate")
    assert "s3cret" not in "".join(traceback.format_exception(refusal.value))


def test_a_stream_without_video_ends_only_a_recorder_that_never_had_any(
    tmp_path, caplog, monkeypatch
):
    video = recordings.record(tmp_path / "a.mp4", seconds=0.3)
    stop, really_open = threading.Event(), av.open
    has_video = iter([False, True, False, True])

    def connect(address, mode, *others, **options):
        if mode == "w":
            return really_open(address, mode, *others, **options)
        if (answer := next(has_video, None)) is None:
            stop.set()
        no_video = nullcontext(SimpleNamespace(streams=SimpleNamespace(video=())))
        return really_open(str(video)) if answer else no_video

    monkeypatch.setattr(recording, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(recording, "_JUMP_SECONDS", PATIENCE_SECONDS)
    monkeypatch.setattr(av, "open", connect)
    with pytest.raises(trackgrep.FootageError, match="no video"):
        trackgrep.record("rtsp://127.0.0.1/gate", tmp_path / "gate", stop=stop)
    trackgrep.record("rtsp://127.0.0.1/gate", tmp_path / "gate", stop=stop)

    assert (len(segments(tmp_path / "gate")), caplog.text.count("no video")) == (2, 1)


def test_only_its_own_old_segments_expire(tmp_path):
    old, _recent = write_segment(tmp_path, 1e9), write_segment(tmp_path, 1.2e9)
    shutil.copy(old, tmp_path / f"keep {old.name}")
    (tmp_path / old.name.replace("2001", "2002")).symlink_to(tmp_path / f"keep {old.name}")
    recordings.record(tmp_path / old.name.replace("2001", "2003"), seconds=0.3)
    (tmp_path / old.name.replace("2001", "2004")).write_text("notes", "utf-8")

    assert list(recording.own_segments(tmp_path, 1.1e9)) == [old]


def test_segments_of_the_hour_that_repeats_are_dated_an_hour_apart(tmp_path):
    starts = [datetime(2026, 10, 25, hour, 30, 0, 250_000, UTC) for hour in (0, 1)]
    files = [write_segment(tmp_path, start.timestamp()) for start in starts]

    assert [read_name(file).moments for file in files] == [(start,) for start in starts]


@pytest.mark.parametrize(
    "words",
    [
        ["rtsp://anna:s3cret/word@127.0.0.1/gate", "gate"],
        ["rtsp://anna:s3cret@127.0.0.1#word@127.0.0.1/gate", "gate"],
        ["http://anna:s3cret@127.0.0.1/gate", "gate"],
        ["gate", "rtsp://anna:s3cret@127.0.0.1/gate"],
        ["rtsp://anna:s3cret@127.0.0.1/gate"],
        ["rtsp://anna:s3cret", "s3cret@127.0.0.1/gate", "gate"],
    ],
)
def test_a_wrong_address_is_refused_without_being_shown(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TRACKGREP_RTSP_URL", raising=False)

    outcome = cli("record", *words, "--verbose")

    assert (outcome.status, "s3cret" in outcome.err, list(tmp_path.iterdir())) == (2, False, [])
