"""Indexing the demo's footage as soon as a new installation can."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from indexer.run.report import Progress
from trackcore.errors import TrackgrepError
from trackgrep.archive import Archive
from trackgrep.demo.lens import HEIGHT, WIDTH
from trackgrep.demo.recordings import CAMERA
from trackgrep.demo.walks import walks_of


def index(archive: Archive, files: list[Path], on_progress: Callable[[Progress], None]) -> None:
    """A first run is mostly compiling: one worker compiles the tracker, and a thread the search."""
    with ThreadPoolExecutor() as threads:
        rehearsal = threads.submit(_rehearse_search)
        report = archive.index(files, camera=CAMERA, workers=1, on_progress=on_progress)
        rehearsal.result()
    for failure in report.failed:
        raise TrackgrepError(f"{failure.file}: {failure.reason}")


def _rehearse_search() -> None:
    """Adding tracks builds an index and searches it once. This archive is thrown away."""
    paths = [walk.path * (WIDTH, HEIGHT) for walk in walks_of(0)]
    ids = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, Archive(folder) as scratch:
        frames, places = np.arange(len(ids)), np.concatenate(paths)
        scratch.add_tracks(ids, frames, places, camera=CAMERA, size=(WIDTH, HEIGHT))
