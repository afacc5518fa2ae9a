"""The cache of each camera's current snapshot, which is renewed on first use after a write."""

import shutil
import threading
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from retrieval.index.shardset import ShardSet
from retrieval.routes.cache import RouteCache
from retrieval.routes.naming import RouteAnnotations
from retrieval.snapshot.appearances import ClassMap
from retrieval.snapshot.camera import CameraSnapshot
from retrieval.snapshot.places import saved_places, way_across
from retrieval.snapshot.timeline import Timeline
from trackcore.camera import Camera
from trackcore.store import cameras, checks, fingerprints, renamings, revisions, videos
from trackcore.store.classes import LaterClasses
from trackcore.store.database import Store
from trackcore.store.fingerprints import Fingerprint
from trackcore.store.revisions import Revision
from trackcore.video import Video


class _Latest(NamedTuple):
    revision: Revision
    fingerprint: Fingerprint
    snapshot: CameraSnapshot


@dataclass(slots=True)
class _Entry:
    """What is cached for one camera. Hold the lock to change it."""

    camera_id: int
    shard_set: ShardSet
    routes: RouteCache
    latest: _Latest | None = None
    last_read: tuple[Revision, list[Video]] | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def renew(self, db: Connection) -> CameraSnapshot:
        """Make the snapshot that of `db`, which was begun under the lock."""
        revision = revisions.current(db)
        if self.latest and self.latest.revision == revision:
            return self.latest.snapshot
        fingerprint = fingerprints.read(db, self.camera_id)[self.camera_id]
        failed = videos.failed(db)
        snapshot = self.carried_forward(revision, fingerprint, failed)
        snapshot = snapshot or _snapshot(db, cameras.get(db, self.camera_id), self, failed)
        self.latest = _Latest(revision, fingerprint, snapshot)
        return snapshot

    def videos(self, db: Connection) -> list[Video]:
        """A month of a recorder's files takes seconds to read, so only what has changed is."""
        now, (then, own) = revisions.current(db), self.last_read or (None, [])
        if then and then.archive_uuid == now.archive_uuid and then.number <= now.number:
            own = videos.refreshed(db, self.camera_id, own, then.number)
        else:
            own = videos.every(db, self.camera_id)
        self.last_read = now, own
        return own

    def carried_forward(
        self, revision: Revision, fingerprint: Fingerprint, failed: list[Video]
    ) -> CameraSnapshot | None:
        """A snapshot made of the last one's parts, if the writes since were of other cameras."""
        if not self.latest or self.latest.fingerprint != fingerprint:
            return None
        if self.latest.revision != revision:
            snapshot = replace(self.latest.snapshot, failed_videos=failed)
            self.latest = _Latest(revision, fingerprint, snapshot)
        return self.latest.snapshot


class Catalogue:
    """Threads may share it. While one builds a camera's snapshot, others that want it wait."""

    def __init__(self, store: Store, folder: Path) -> None:
        self.store, self._folder = store, folder
        self._entries: dict[int, _Entry] = {}
        self._chosen: dict[str | None, tuple[Revision, CameraSnapshot]] = {}
        self._every: tuple[Revision, list[CameraSnapshot]] | None = None

    def choose(self, name: str | None) -> CameraSnapshot:
        """The camera of this name or, with no name, the only one."""
        revision = self.store.revision()
        if (chosen := self._chosen.get(name)) and chosen[0] == revision:
            return chosen[1]
        with self.store.reading() as db:
            camera = cameras.choose(db, name)
        snapshot = self._snapshot(camera.id, revision)
        self._chosen[name] = (revision, snapshot)
        return snapshot

    def get(self, camera_id: int) -> CameraSnapshot:
        return self._snapshot(camera_id, self.store.revision())

    def every(self) -> list[CameraSnapshot]:
        if (every := self._every) and every[0] == self.store.revision():
            return [*every[1]]
        with self.store.reading() as db:
            revision, known = revisions.current(db), cameras.every(db)
            prints, failed = fingerprints.read(db), videos.failed(db)
        if not known:
            raise cameras.empty_archive_error()
        snapshots = []
        for camera in known:
            with (entry := self._entry(camera.id)).lock:
                kept = entry.carried_forward(revision, prints[camera.id], failed)
            snapshots.append(kept or self._snapshot(camera.id, revision))
        self._every = (revision, snapshots)
        return [*snapshots]

    def compact(self) -> CameraSnapshot | None:
        """Merge and purge each camera's shards, and delete the files of removed cameras.

        Makes every snapshot, and returns that of the camera with the most tracks, if any has some.
        """
        folders = {path.name for path in self._folder.glob("camera-*")}
        with self.store.reading() as db:
            ids = {camera.id for camera in cameras.every(db)}
        for camera_id in self._entries.keys() - ids:
            self._entries.pop(camera_id, None)
        for name in folders - {self.folder_of(camera_id).name for camera_id in ids}:
            shutil.rmtree(self._folder / name, ignore_errors=True)
        count, largest = max(((self._compacted(n), n) for n in ids), default=(0, 0))
        self._chosen.clear()
        self._every = None
        return next((s for s in self.every() if s.camera.id == largest), None) if count else None

    def _compacted(self, camera_id: int) -> int:
        """Compact one camera's shards, and return how many tracks it has."""
        entry = self._entry(camera_id)
        with entry.lock, self.store.reading() as db:
            built_before = entry.shard_set.shards_built
            live_shards = entry.shard_set.live_shards(db, cameras.get(db, camera_id), compact=True)
            if entry.shard_set.shards_built > built_before:
                entry.latest = None
                entry.renew(db).find_routes()  # The next search should not have to wait for that.
        return sum(live.count for live in live_shards)

    def _snapshot(self, camera_id: int, revision: Revision) -> CameraSnapshot:
        """A camera's snapshot as of this revision or a later one."""
        entry = self._entry(camera_id)
        if (latest := entry.latest) and latest.revision == revision:
            return latest.snapshot
        with entry.lock, self.store.reading() as db:
            return entry.renew(db)

    def _entry(self, camera_id: int) -> _Entry:
        if entry := self._entries.get(camera_id):
            return entry
        folder = self.folder_of(camera_id)
        entry = _Entry(camera_id, ShardSet(folder), RouteCache(folder / "found.routes"))
        return self._entries.setdefault(camera_id, entry)

    def folder_of(self, camera_id: int) -> Path:
        return self._folder / f"camera-{camera_id}"


def _snapshot(db: Connection, camera: Camera, entry: _Entry, failed: list[Video]) -> CameraSnapshot:
    live_shards = entry.shard_set.live_shards(db, camera, compact=False)
    annotations = RouteAnnotations.read(db, camera)
    timeline = Timeline.of(camera, entry.videos(db))
    places = saved_places(db, camera.id)
    checked = checks.of_camera(db, camera.id, partial(way_across, places))
    by_hand = {check.class_name for check in checked if check.class_name}
    return CameraSnapshot(
        camera,
        live_shards,
        timeline,
        places,
        renamings.present_names(db, camera.id, "place"),
        cache(partial(entry.routes.route_map, camera, live_shards, annotations)),
        ClassMap(live_shards, LaterClasses.read(db, camera.id), timeline, by_hand),
        failed,
        checked,
    )
