"""Nothing of the user's is overwritten or deleted unasked, and what was removed stays out."""

import io

import pytest

import trackgrep
from tests import lanes
from tests.lanes import index, name_of, write
from tests.webui.serving import wait_for


@pytest.fixture
def gate(sqlite_archive, tmp_path):
    index(sqlite_archive, write(tmp_path / "gate", 0, suffix=".mp4"))
    return tmp_path / "gate"


def upload(archive, since):
    file = archive.uploads.add(name_of(since), io.BytesIO(lanes.content(since)))
    index(archive, file)
    return file


@pytest.mark.parametrize("command", [("clip", 1), ("export",), ("export", "--format", "mot")])
def test_an_output_replaces_only_an_earlier_one_unless_told_to(cli, gate, command):
    unindexed = write(gate, 8, suffix=".mp4")
    moved = (gate / name_of(0, ".mp4")).rename(gate / "moved.mp4")
    write(gate, 0, suffix=".mp4")
    for file in (unindexed, moved):
        before = file.read_bytes()
        refusal = cli(*command, "-o", file)
        assert (refusal.status, file.read_bytes()) == (1, before)
        assert "--overwrite" in refusal.err

    assert cli(*command, "-o", unindexed, "--overwrite").status == 0
    assert cli(*command, "-o", unindexed).status == 0
    assert "is indexed footage" in cli(*command, "-o", gate / name_of(0, ".mp4"), "--overwrite").err


def test_an_export_that_was_edited_or_imported_is_the_users(sqlite_archive, gate):
    edited, imported = gate / "edited.csv", gate / "imported.csv"
    for table in (edited, imported):
        sqlite_archive.export(table)
    edited.write_text(edited.read_text() + "my note\n")
    sqlite_archive.import_tracks(imported, "plan", size=(240, 180))

    for table, reason in ((edited, "not as trackgrep wrote it"), (imported, "was imported")):
        with pytest.raises(trackgrep.ConflictError, match=reason):
            sqlite_archive.export(table)


def test_a_number_that_is_one_videos_id_and_anothers_name_is_refused(cli, sqlite_archive, gate):
    index(sqlite_archive, write(gate, 8, "1.ts"))

    refusal = cli("remove", "--video", 1)

    assert refusal.status == 2
    assert all(word in refusal.err for word in (name_of(0, ".mp4"), '"1.ts"', "id:1 or id:2"))
    assert f"removed: {name_of(0, '.mp4')} (id 1)" in cli("remove", "--video", "id:1").err
    assert [video.name for video in sqlite_archive.status().videos] == ["1.ts"]


def test_removing_deletes_uploads_and_nothing_else(cli, archive):
    """The archive's folder may be the user's own, with folders of the same names."""
    uploaded, own = upload(archive, 0), write(archive.folder / "uploads", 8)
    others = [write(archive.folder / name, 16) for name in ("cache", "checkpoints")]
    index(archive, own)
    cached = archive.clip(1)

    said = cli("remove", "--before", "2026-03-03").err

    assert f"deleted the upload: {uploaded}" in said
    assert "Removed 2 videos" in said
    assert [file.exists() for file in (uploaded, cached, own, *others)] == [False] * 2 + [True] * 3


@pytest.mark.filterwarnings("error::sqlalchemy.exc.SADeprecationWarning")
def test_a_video_that_has_no_file_left_stays_removed(sqlite_archive, tmp_path):
    for since in (0, 16):
        index(sqlite_archive, write(tmp_path / "gate", since, "latest.ts"))

    sqlite_archive.remove(video=1)

    assert index(sqlite_archive, write(tmp_path / "gate", 0), keep_removed=True).removed == 1


def test_an_upload_never_overwrites_another(sqlite_archive):
    saved = [sqlite_archive.uploads.add("a.mp4", io.BytesIO(bytes([n]))) for n in range(3)]

    assert [file.read_bytes() for file in saved] == [b"\0", b"\1", b"\2"]


def test_uploads_move_with_their_archive(tmp_path):
    with trackgrep.Archive(tmp_path / "here", create=True) as archive:
        upload(archive, 0)

    with trackgrep.Archive((tmp_path / "here").rename(tmp_path / "there")) as archive:
        assert archive.clip(1).stat().st_size
        archive.remove(video=1)
    assert list((tmp_path / "there" / "uploads").iterdir()) == []


def test_what_was_removed_stays_out_of_a_watch_until_it_is_indexed_by_name(archive, tmp_path):
    file = write(tmp_path / "gate", 0, "a.ts.part", whole=False)
    watching = archive.watch(file.parent, quiet_seconds=0.01, detector=lanes.Red(), workers=0)
    next(watching)
    archive.remove(video=1)
    write(file.parent, 8)
    assert len(next(watching).indexed) == 1
    file.rename(file.with_name("a.ts")).write_bytes(lanes.content(0))
    assert next(watching).removed == 1
    assert [video.name for video in archive.status().videos] == [name_of(8)]

    assert len(index(archive, file.parent).indexed) == 1


@pytest.mark.slow
def test_what_was_removed_stays_out_when_the_server_starts_again(
    cli, sqlite_archive, gate, monkeypatch
):
    def until_indexed(server):
        jobs = server.services.jobs
        wait_for(lambda: jobs.get(1).is_over)
        reports.append(jobs.get(1).report)
        jobs.close()

    reports = []
    monkeypatch.setattr("webui.server.Server.run", until_indexed)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    sqlite_archive.remove(video=1)

    cli("serve", gate, "--port", 0)

    assert [(report.indexed, report.removed) for report in reports] == [([], 1)]
