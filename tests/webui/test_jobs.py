import os
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from tests.recordings import record
from tests.webui.serving import index_until_cancelled, running_server, wait_for
from trackcore.store import tracks, videos
from trackgrep import FileReport, IndexReport
from webui.app import create_app
from webui.services import jobs
from webui.services.access import AccessControl
from webui.services.context import EXTENSION


def finished(client, response):
    assert response.status_code == 202, response.text

    def job_if_over():
        job = client.get(f"/api/v1/jobs/{response.json['id']}").json
        return job["state"] not in ("waiting", "running") and job

    return wait_for(job_if_over)


def test_an_upload_is_kept_under_a_harmless_name_and_indexed(client, sqlite_archive, hall_video):
    options = {"name": "..\\../20260302 090000.mp4", "camera": "door"}
    upload = client.post("/api/v1/uploads", query_string=options, data=hall_video.read_bytes())
    assert finished(client, upload)["state"] == "done"
    (video,) = client.get("/api/v1/status").json["videos"]
    assert (video["camera"], video["started_at"]) == ("door", "2026-03-02T09:00:00Z")
    assert [str(file) for file in sqlite_archive.folder.glob("uploads/*")] == video["files"]
    assert video["uploaded"]
    assert client.delete(f"/api/v1/videos/{video['id']}").json == {"undo": None}
    assert list(sqlite_archive.folder.glob("uploads/*")) == []


def test_a_removal_is_undone_with_the_ids_start_method_and_rate(
    client, sqlite_archive, tmp_path, monkeypatch
):
    def run_here(_, job, work):
        return replace(job, state="done", report=work(sqlite_archive, lambda _: None))

    def stored():
        with sqlite_archive.store.reading() as db:
            return [
                (v.started_at, v.start_source, v.recipe, tracks.ids_in_video(db, v.id))
                for v in videos.every(db)
            ]

    monkeypatch.setattr(jobs.JobQueue, "_supervise", run_here)
    monkeypatch.setattr(jobs, "_index", lambda p, o, a, _: a.index(p, workers=0, **o))
    sqlite_archive.index(record(tmp_path / "a.mp4", seconds=2), workers=0, tracker="nsa", fps=20)
    sqlite_archive.set_start(1, datetime.fromisoformat("2026-04-01T10:00"))
    before = stored()
    assert before[0][-1] == [1]

    undo = client.delete("/api/v1/videos/1").json["undo"]
    assert stored() == []
    client.post(f"/api/v1/undo/{undo}")

    wait_for(lambda: client.get("/api/v1/jobs/1").json["state"] not in ("waiting", "running"))
    assert stored() == before


@pytest.mark.slow
def test_an_upload_that_is_no_video_is_reported_and_dropped(client, sqlite_archive):
    job = finished(
        client, client.post("/api/v1/uploads?name=" + "東" * 250 + ".mp4", data=b"not a video")
    )
    assert "not a video" in job["report"]["failed"][0]["reason"]
    assert list(sqlite_archive.folder.glob("uploads/*")) == []


@pytest.mark.slow
def test_a_cancelled_job_stops_and_the_next_one_runs(client, footage, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "_index", index_until_cancelled)
        first = client.post("/api/v1/jobs", json={"path": str(footage)})
    second = client.post("/api/v1/jobs", json={"path": str(footage)})
    wait_for(lambda: client.get("/api/v1/jobs/1").json["progress"])
    client.delete("/api/v1/jobs/1")
    assert finished(client, first)["state"] == "cancelled"
    assert len(finished(client, second)["report"]["indexed"]) == 1


def test_a_folder_without_video_fails_with_the_reason(client, footage):
    (footage / "empty").mkdir()
    job = finished(client, client.post("/api/v1/jobs", json={"path": str(footage / "empty")}))
    assert (job["kind"], job["state"], job["problem"][:8]) == ("indexing", "failed", "no video")


@pytest.mark.parametrize(
    ("path", "status"),
    [("..", 403), ("../footage-2", 403), ("../absent", 403), ("absent", 404), ("a\0b", 422)],
)
def test_only_allowed_folders_are_read(client, footage, path, status):
    (footage.parent / "footage-2").mkdir()
    assert client.post("/api/v1/jobs", json={"path": f"{footage}/{path}"}).status_code == status
    assert client.get("/api/v1/jobs").json == []


def test_a_link_does_not_lead_out_of_an_allowed_folder(client, footage, hall_video):
    (footage / "inner").mkdir()
    (footage / "inner" / "link").symlink_to(hall_video.parent)
    for path in (footage, footage / "inner" / "link" / "hall.mp4"):
        assert client.post("/api/v1/jobs", json={"path": str(path)}).status_code == 403


@pytest.mark.slow
def test_uploads_that_wait_when_the_server_stops_are_resumed(archive, hall_video, monkeypatch):
    app = create_app(archive, AccessControl("secret"))
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "_index", index_until_cancelled)
        for name, content in (("a", hall_video.read_bytes()), ("b", b"torn"), ("c", b"unwanted")):
            url, token = f"/api/v1/uploads?name={name}.mp4&camera=door", "Bearer secret"
            app.test_client().post(url, data=content, headers={"Authorization": token})
    queue = app.extensions[EXTENSION].jobs
    queue.cancel(3)
    assert queue.get(3).state == "cancelled"
    queue.close()

    with running_server(archive) as server:
        wait_for(lambda: [job.is_over for job in server.services.jobs.snapshot()] == [True, True])

    assert [(v.name, v.camera) for v in archive.status().videos] == [
        ("a.mp4", "door"),
        ("b.mp4", None),
    ]
    assert (archive.uploads.waiting(), [f.name for f in archive.uploads.list()]) == ({}, ["a.mp4"])


def test_a_preview_counts_the_videos_that_would_be_indexed_again(client, sqlite_archive, footage):
    sqlite_archive.index(record(footage / "day" / "a.mp4"), workers=0, tracker="nsa")

    def again(folder="", **methods):
        body = {"path": str(footage / folder), **methods}
        return client.post("/api/v1/jobs/preview", json=body).json["videos_again"]

    assert (again(), again(tracker="nsa"), again(detector="frame-difference")) == (0, 0, 1)
    assert again("hall.mp4", detector="frame-difference") == 0
    sqlite_archive.cameras.update(ignored_areas=[[(0, 0), (0.1, 0), (0, 0.1)]])
    assert (again(), again(detector="frame-difference"), again("hall.mp4")) == (1, 1, 0)


def test_jobs_that_went_wrong_are_the_last_to_be_forgotten(sqlite_archive, monkeypatch):
    def supervise(_, job, __):
        failed = [FileReport(file=job.name, state=None)] * (job.name == "broken")
        return replace(job, state="done", report=IndexReport(failed=failed))

    monkeypatch.setattr(jobs, "MAX_FINISHED_JOBS", 2)
    monkeypatch.setattr(jobs.JobQueue, "_supervise", supervise)
    with closing(jobs.JobQueue(sqlite_archive)) as queue:
        for name in ("broken", "a", "b", "c"):
            queue.submit_indexing([Path(name)])
            wait_for(lambda: all(job.is_over for job in queue.snapshot()))

    assert [job.name for job in queue.snapshot()] == ["broken", "b", "c"]


@pytest.mark.slow
def test_a_watch_that_fails_says_why_and_starts_again(sqlite_archive, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "WATCH_REST_SECONDS", 0.05)
    with closing(jobs.JobQueue(sqlite_archive)) as queue:
        queue.watch([tmp_path / "gate"], workers=0)
        assert "no such file" in wait_for(
            lambda: "".join(j.problem or "" for j in queue.snapshot())
        )

        (tmp_path / "gate").mkdir()
        (tmp_path / "gate" / "empty.mp4").touch()
        os.utime(tmp_path / "gate" / "empty.mp4", (0, 0))
        wait_for(lambda: any(job.report for job in queue.snapshot()))

    assert [job.state for job in queue.snapshot()] == ["done"]
