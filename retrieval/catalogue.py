"""The current view of each camera, made when it is first asked for after a write."""

import shutil
import threading
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection, func, select

from retrieval.counting.places import saved_places
from retrieval.index.shelf import Shelf
from retrieval.routes.keeper import Remarks, RouteKeeper
from retrieval.timeline import Timeline
from retrieval.view import CameraView
from trackcore.camera import Camera
from trackcore.store import cameras, revisions, schema, videos
from trackcore.store.database import Store
from trackcore.store.revisions import Revision
from trackcore.video import State


@dataclass(slots=True)
class _Entry:
    shelf: Shelf
    routes: RouteKeeper
    latest: tuple[Revision, CameraView] | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Catalogue:
    """Threads may share it. Those that want one camera's new view wait for one to make it."""

    def __init__(self, store: Store, folder: Path) -> None:
        self.store, self._folder = store, folder
        self._entries: dict[int, _Entry] = {}
        self._chosen: dict[str | None, tuple[Revision, CameraView]] = {}

    def choose(self, name: str | None) -> CameraView:
        """The camera of this name or, with no name, the only one."""
        revision = self.store.revision()
        if (chosen := self._chosen.get(name)) and chosen[0] == revision:
            return chosen[1]
        with self.store.reading() as db:
            camera = cameras.choose(db, name)
        view = self._view(camera.id, revision)
        self._chosen[name] = (revision, view)
        return view

    def get(self, camera_id: int) -> CameraView:
        return self._view(camera_id, self.store.revision())

    def every(self) -> list[CameraView]:
        with self.store.reading() as db:
            revision, known = revisions.current(db), cameras.every(db)
        if not known:
            raise cameras.empty_archive_error()
        return [self._view(camera.id, revision) for camera in known]

    def tidy(self) -> list[CameraView]:
        """Put each camera's files in their best order, and delete those of removed cameras."""
        folders = {path.name for path in self._folder.glob("camera-*")}
        with self.store.reading() as db:
            known = cameras.every(db)
        self._chosen.clear()
        for camera_id in self._entries.keys() - {camera.id for camera in known}:
            self._entries.pop(camera_id, None)
        for name in folders - {self._folder_of(camera.id).name for camera in known}:
            shutil.rmtree(self._folder / name, ignore_errors=True)
        return [self._view(camera.id, None) for camera in known]

    def _view(self, camera_id: int, revision: Revision | None) -> CameraView:
        """As of the revision or a later one. With none, the files are tidied too."""
        if (entry := self._entries.get(camera_id)) is None:
            folder = self._folder_of(camera_id)
            entry = _Entry(Shelf(folder), RouteKeeper(folder / "routes"))
            entry = self._entries.setdefault(camera_id, entry)
        if revision and (latest := entry.latest) and latest[0] == revision:
            return latest[1]
        with entry.lock, self.store.reading() as db:
            now = revisions.current(db)
            if not (revision and entry.latest and entry.latest[0] == now):
                entry.latest = (now, _view(db, cameras.get(db, camera_id), entry, not revision))
            return entry.latest[1]

    def _folder_of(self, camera_id: int) -> Path:
        return self._folder / f"camera-{camera_id}"


def _view(db: Connection, camera: Camera, entry: _Entry, tidy: bool) -> CameraView:
    sections = entry.shelf.sections(db, camera, tidy=tidy)
    remarks = Remarks.read(db, camera, sections)
    failed = select(func.count()).where(schema.videos.c.state == State.FAILED)
    return CameraView(
        camera,
        sections,
        Timeline.of(camera, videos.every(db, camera.id)),
        saved_places(db, camera.id),
        entry.routes.route_map(camera, sections, remarks),
        remarks,
        db.execute(failed).scalar_one(),
    )
