"""Finding each video's camera from the channel in its name, its folder and what it shows.

Folders that are named for a day do not count. A new camera is named for its channel or folder.
`--camera` reaches a renamed or merged camera by its former name too. Videos that were split off
stay apart, unless `--camera` names another for them.
"""

import itertools
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from indexer.frames.view_signature import SAME_VIEW, view_signature, view_similarity
from indexer.plan.names import channel_of, source_folder
from trackcore.arrays import Floats
from trackcore.files import display_name
from trackcore.footage.picture import decode_picture
from trackcore.store import cameras, locations, videos
from trackcore.text import LONGEST_NAME

# Light drifts through the day, so a camera is also known by its latest videos.
_VIEWS_KEPT = 8
_LATEST_FILES = 32
"""So many of each camera show where it records to. The rest are read only for another source."""


@dataclass(slots=True)
class _Group:
    name: str
    sources: set[tuple[Path, int | None]] = field(default_factory=set)
    views: list[Floats] = field(default_factory=list)
    is_empty: bool = True

    def likeness(self, view: Floats) -> float:
        return max((view_similarity(view, known) for known in self.views), default=0.0)

    def add(self, source: tuple[Path, int | None], view: Floats | None) -> None:
        self.is_empty = False
        self.sources.add(source)
        if view is not None:
            self.views = [*self.views[:1], *self.views[1:][2 - _VIEWS_KEPT :], view]


class Grouping:
    """The archive's cameras, and those that a run is about to add.

    - Different channels are different cameras, and one channel of one folder is one camera.
    - Otherwise the view decides, and a blank video stays with its folder.
    """

    def __init__(self, db: Connection) -> None:
        groups = {camera.id: _Group(camera.name) for camera in cameras.every(db)}
        for camera_id, group in groups.items():
            group.is_empty = not videos.has_others(db, camera_id, sha256="")
            jpeg = cameras.picture(db, camera_id)
            if jpeg and (view := view_signature(decode_picture(jpeg))) is not None:
                group.views.append(view.astype(np.float32))
        self._db, self._stored, self._knows_every_source = db, groups, False
        self._add_sources(_LATEST_FILES)
        self._former_names = cameras.former_names_in_use(db)
        self._groups = {group.name: group for group in groups.values()}

    def camera_for(self, path: Path, view: Floats | None) -> str:
        source = _source(path)
        if not (
            self._knows_every_source or any(source in g.sources for g in self._stored.values())
        ):
            self._add_sources(None)
            self._knows_every_source = True
        view = None if view is None else view.astype(np.float32)  # Once, not for each comparison.
        group = self._existing(source, view)
        if group is None:
            name = self._new_name(*source)
            group = self._groups.setdefault(name, _Group(name))
        group.add(source, view)
        return group.name

    def _add_sources(self, latest: int | None) -> None:
        for camera_id, group in self._stored.items():
            files = locations.of_camera(self._db, camera_id, latest)
            group.sources.update(_source(file.path) for file in files)

    def _existing(self, source: tuple[Path, int | None], view: Floats | None) -> _Group | None:
        channel = source[1]
        same_source = [group for group in self._groups.values() if source in group.sources]
        if view is None:
            return next(reversed(same_source), None)
        if channel is not None and same_source:
            return max(same_source, key=lambda group: group.likeness(view))
        alike = [
            group
            for group in self._groups.values()
            if (not group.sources or any(known == channel for _, known in group.sources))
            and group.likeness(view) >= SAME_VIEW
        ]
        best = max(alike, key=lambda g: (source in g.sources, g.likeness(view)), default=None)
        return best or next((group for group in same_source if not group.views), None)

    def _new_name(self, folder: Path, channel: int | None) -> str:
        place = " ".join(filter(str.isprintable, display_name(folder).split()))
        place = place[: LONGEST_NAME - 20] or "camera"
        names = [place]
        if channel is not None and channel_of(Path(folder.name)) != channel:
            names = [f"ch{channel:02}", f"{place} ch{channel:02}"]
        numbered = (f"{names[-1]} {number}" for number in itertools.count(2))
        # A camera that lost all its videos gets the new ones of its name, and keeps its settings.
        taken = {group.name for group in self._groups.values() if not group.is_empty}
        taken |= self._former_names - self._groups.keys()
        return next(name for name in itertools.chain(names, numbered) if name not in taken)


def _source(path: Path) -> tuple[Path, int | None]:
    return source_folder(path), channel_of(path)
