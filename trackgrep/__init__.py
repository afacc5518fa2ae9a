"""Search recorded video by the path that something took.

import trackgrep

archive = trackgrep.Archive("my-archive")
archive.index("footage", camera="lobby")
for match in archive.search(path=[(0.1, 0.8), (0.9, 0.4)]).matches:
    print(match.video, match.start, match.end, match.score)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from indexer.importing import Imported as Imported
    from indexer.run.options import IndexOptions as IndexOptions
    from indexer.run.report import FileReport as FileReport
    from indexer.run.report import IndexReport as IndexReport
    from indexer.run.report import Progress as Progress
    from retrieval.query import Query as Query
    from retrieval.results import Match as Match
    from retrieval.results import SearchResult as SearchResult
    from trackcore.camera import Camera as Camera
    from trackcore.errors import ConflictError as ConflictError
    from trackcore.errors import FootageError as FootageError
    from trackcore.errors import InvalidInputError as InvalidInputError
    from trackcore.errors import NotFoundError as NotFoundError
    from trackcore.errors import StorageError as StorageError
    from trackcore.errors import TrackgrepError as TrackgrepError
    from trackcore.track import Track as Track
    from trackcore.track import Trajectory as Trajectory
    from trackgrep.archive import Archive as Archive
    from trackgrep.status import CameraStatus as CameraStatus
    from trackgrep.status import Status as Status
    from trackgrep.status import VideoStatus as VideoStatus

# Each name is imported on first use, so that `trackgrep --help` loads no numerical library.
_EXPORTS = {
    "indexer.importing": "Imported",
    "indexer.run.options": "IndexOptions",
    "indexer.run.report": "FileReport IndexReport Progress",
    "retrieval.query": "Query",
    "retrieval.results": "Match SearchResult",
    "trackcore.camera": "Camera",
    "trackcore.errors": "ConflictError FootageError InvalidInputError NotFoundError StorageError "
    "TrackgrepError",
    "trackcore.track": "Track Trajectory",
    "trackgrep.archive": "Archive",
    "trackgrep.status": "CameraStatus Status VideoStatus",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'trackgrep' has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF[name]), name)
