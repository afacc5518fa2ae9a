import importlib
import pkgutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, select, text

import trackcore.store
import trackgrep
from tests import postgres
from trackcore.archive_folder import ArchiveFolder
from trackcore.footage.clock import FrameClock
from trackcore.store import cameras, revisions, schema, tracks, videos
from trackcore.store.database import open_store
from trackcore.track import Trajectory, VideoSpan
from trackcore.video import Video


def walk(start=0.0, end=4.0):
    """Left to right along y = 0.5, at a tenth of the picture a second."""
    times = np.arange(start, end + 0.5, 1.0)
    x, y = times / 10, np.full(len(times), 0.5)
    return Trajectory(times, np.column_stack([x, y - 0.2, x, y]), times != 2)


def fill(db, name="a", count=2, **facts):
    camera = cameras.find(db, "lobby") or cameras.add(db, "lobby", 400, 300)
    video = Video(sha256=name, name=name, camera_id=camera.id, **facts)
    video = videos.save(db, video, FrameClock.steady(100, 10))
    return camera, video, tracks.replace(db, camera, video.id, [tracks.NewTrack(walk())] * count)


def test_the_migrations_make_the_tables_that_the_code_expects(archive):
    for module in pkgutil.iter_modules(trackcore.store.__path__, "trackcore.store."):
        importlib.import_module(module.name)

    with archive.store.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []


def copy_what_fits(source, target):
    """Today's code cannot write to old tables, so they get the columns that they have."""
    tables = MetaData()
    tables.reflect(target, only=["archive", "cameras", "videos", "tracks", "segments"])
    target.execute(tables.tables["archive"].delete())
    for table in tables.sorted_tables:
        old = {column.name for column in table.c}
        old -= {"id"} if table.name in ("cameras", "videos") else set()
        rows = source.execute(select(schema.metadata.tables[table.name])).mappings()
        target.execute(table.insert(), [{name: row.get(name, 0) for name in old} for row in rows])


def test_what_the_first_schema_stored_opens_whole(tmp_path, db_address, monkeypatch):
    def opened():
        return open_store(ArchiveFolder(tmp_path / "old"), db_address, create=True)

    with monkeypatch.context() as patch:
        patch.setattr(schema, "SCHEMA_VERSION", "0001")
        old = opened()
    with trackgrep.Archive(tmp_path / "today", create=True) as new, new.store.writing() as source:
        camera, video, ids = fill(source)
        with closing(old), old.writing() as db:
            copy_what_fits(source, db)

    new = opened()
    with new.writing() as db:
        assert (cameras.every(db), videos.every(db)) == ([camera], [video])
        assert [track.id for track in tracks.of_video(db, video.id)] == list(ids)
        assert tracks.count_in_video(db, video.id) == len(ids)
        videos.remove(db, video.id)
        assert fill(db, "b")[1].id > video.id
    new.close()


def test_an_archive_from_a_newer_version_is_refused_untouched(archive):
    with archive.store.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(trackgrep.ConflictError, match="newer trackgrep"):
        trackgrep.Archive(archive.folder).status()
    with archive.store.reading() as db:
        assert db.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


def test_a_track_and_its_summary_come_back_as_stored(archive):
    start = datetime(2026, 3, 2, 10, tzinfo=timezone(timedelta(hours=1)))
    with archive.store.writing() as db:
        _, video, ids = fill(db, started_at=start)

    stored = archive.track(ids[0]).trajectory
    assert stored.times.tolist() == walk().times.tolist()
    assert stored.seen.tolist() == walk().seen.tolist()
    np.testing.assert_allclose(stored.boxes, walk().boxes, atol=1e-6)
    with archive.store.reading() as db:
        assert videos.get(db, video.id).started_at == datetime(2026, 3, 2, 9, tzinfo=UTC)
        summary = db.execute(text("SELECT start_seconds, end_seconds FROM tracks")).first()
    assert summary == (0, 4)


def test_replacing_tracks_logs_both_sides_and_keeps_the_ids_of_what_is_found_again(archive):
    with archive.store.writing() as db:
        camera, _, first = fill(db)
        before = revisions.current(db).number
    with archive.store.writing() as db:
        *_, second = fill(db, count=3)

    assert (first, second) == ([1, 2], [1, 2, 5])
    with archive.store.reading() as db:
        changes = [(c.added, c.serials) for c in revisions.since(db, before, camera.id)]
    assert changes == [(False, range(1, 3)), (True, range(3, 6))]


def test_the_kept_counts_follow_every_kind_of_write(archive):
    random = np.random.default_rng(0)
    for step in range(30):
        with archive.store.writing() as db:
            name, count = f"video {random.integers(4)}", int(random.integers(1, 4))
            camera, video, ids = fill(db, name, count)
            others = [t for t in tracks.of_camera(db, camera.id) if t.id not in ids]
            if others and step % 2:
                tracks.merge(db, camera, others[0], tracks.get(db, ids[0]), 5 * step)
            if step % 5 == 0:
                videos.remove(db, video.id)
            every = list(tracks.of_camera(db, camera.id))

        status = archive.status()
        crossed = [segment.video_id for track in every for segment in track.segments]
        assert status.tracks == len(every)
        assert [v.tracks for v in status.videos] == [crossed.count(v.id) for v in status.videos]


def test_the_videos_around_a_span_are_those_that_a_look_at_each_finds(archive):
    rng, noon = np.random.default_rng(0), datetime(2026, 3, 2, 12, tzinfo=UTC)

    def moment():
        return noon + timedelta(seconds=int(rng.integers(600)))

    with archive.store.writing() as db:
        own, other = (cameras.add(db, name, 400, 300).id for name in ("own", "other"))
        for number in range(60):
            started_at, claimed_at = (moment() if rng.random() < 0.7 else None for _ in range(2))
            facts = {"camera_id": own if number % 5 else other, "seconds": rng.exponential(30)}
            video = Video(sha256=str(number), name="", started_at=started_at, **facts)
            videos.save(db, replace(video, claimed_at=claimed_at))
        every = videos.every(db, own)
        for first, last in (sorted([moment(), moment()]) for _ in range(10)):
            for around, starts in [
                (videos.dated_around, [v.started_at for v in every]),
                (videos.claiming_around, [v.claimed_at or v.started_at for v in every]),
            ]:
                assert around(db, own, first, last) == [
                    video
                    for video, start in zip(every, starts, strict=True)
                    if start and first - timedelta(seconds=video.seconds) <= start <= last
                ]
        claims = {video.id: video.claimed_at or videos.NO_CLAIM for video in every}
        order = sorted(claims.values())
        for claim in order:
            low = order[max(order.index(claim) - 3, 0)]
            high = max([claim, *[later for later in order if later > claim][:3]])
            near = [video_id for video_id in claims if low <= claims[video_id] <= high]
            assert sorted(videos.ids_nearest(db, own, claim, 3)) == near


def test_videos_that_are_refreshed_are_those_that_are_read_anew(archive):
    rng, known = np.random.default_rng(0), []
    with archive.store.writing() as db:
        both = [cameras.add(db, name, 400, 300).id for name in ("own", "other")]
        then = revisions.current(db).number
    for _ in range(25):
        with archive.store.writing() as db:
            for name in map(str, rng.integers(8, size=2)):
                facts = {"camera_id": both[rng.random() < 0.3], "seconds": rng.random()}
                saved = videos.save(db, Video(sha256=name, name=name, **facts))
                if rng.random() < 0.2:
                    videos.remove(db, saved.id)
            known, then = videos.refreshed(db, both[0], known, then), revisions.current(db).number
            assert known == videos.every(db, both[0])


def test_a_write_that_fails_leaves_nothing(archive):
    def fail():
        with archive.store.writing() as db:
            fill(db)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert archive.status() == trackgrep.Status([], [], 0)


def test_writers_take_turns_and_a_reader_keeps_its_snapshot(archive):
    def write(name):
        with archive.store.writing() as db:
            return fill(db, name)[2]

    with archive.store.reading() as db:
        assert videos.every(db) == []
        with ThreadPoolExecutor(4) as threads:
            ids = [i for added in threads.map(write, "abcdefgh") for i in added]
        assert videos.every(db) == []
    assert sorted(ids) == list(range(1, 17))


def test_removing_the_middle_video_keeps_both_ends_of_a_track(archive):
    with archive.store.writing() as db:
        camera, *_ = fill(db, "a", 1)
        for name, offset in (("b", 5), ("c", 10)):
            whole = tracks.get(db, 1)
            tracks.merge(db, camera, whole, tracks.get(db, fill(db, name, 1)[2][0]), offset)
        (whole,) = tracks.of_camera(db, camera.id)
        assert whole.trajectory.times.tolist() == list(range(15))
        assert whole.parts(3, 11) == [VideoSpan(1, 3, 5), VideoSpan(2, 0, 5), VideoSpan(3, 0, 1)]

        videos.remove(db, 2)
        rests = [track.segments for track in tracks.of_camera(db, camera.id)]
    assert [[(s.video_id, s.offset_seconds) for s in rest] for rest in rests] == [
        [(1, 0)],
        [(3, 0)],
    ]


def test_a_damaged_database_gets_one_line(tmp_path):
    (tmp_path / "trackgrep.sqlite").write_text("not a database" * 100)

    with pytest.raises(trackgrep.StorageError, match="file is not a database"):
        trackgrep.Archive(tmp_path).status()


def test_a_password_is_neither_stored_nor_printed(cli, tmp_path, postgres_port, monkeypatch):
    table = tmp_path / "t.csv"
    table.write_text("track,frame,x,y\n1,1,5,5\n1,2,50,50\n")
    with postgres.new_database(postgres_port) as address:
        guarded = address.replace("postgres@", f"guarded:{postgres.PASSWORD}@")
        outcomes = [
            cli("import", table, "--camera", "c", "--size", "64x64", "--db", guarded),
            cli("status"),
            cli("status", "--db", guarded.replace("@", "-wrong@")),
            cli("status", "--db", guarded.replace("guarded:", "guarded:x@")),
            cli("status", "--db", guarded.replace("postgresql", "mysql")),
        ]
        monkeypatch.setenv("PGPASSWORD", postgres.PASSWORD)
        assert "t.csv" in cli("status").out

    assert [outcome.status for outcome in outcomes] == [0, 1, 1, 2, 2]
    assert postgres.PASSWORD not in repr(outcomes)
    stored = [file.read_bytes() for file in (tmp_path / "archive").rglob("*") if file.is_file()]
    assert postgres.PASSWORD.encode() not in b"".join(stored)


def test_a_server_elsewhere_brings_its_own_index_up_to_date(tmp_path, postgres_port):
    def found(archive):
        return len(archive.search(path=[(0.1, 0.5), (0.9, 0.5)]).matches)

    def add(archive, y):
        archive.add_tracks([1, 1], [1, 9], [(10, y), (90, y)], camera="c", size=(100, 100))

    with (
        postgres.new_database(postgres_port) as address,
        trackgrep.Archive(tmp_path / "here", db=address) as here,
        trackgrep.Archive(tmp_path / "there", db=address) as there,
    ):
        add(here, 50)
        assert found(there) == 1
        add(here, 55)
        assert found(there) == 2
        here.remove(video=1)
        assert found(there) == 1
