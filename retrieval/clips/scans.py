"""Scanned video files, remembered because scanning an hour of 1080p reads gigabytes."""

from dataclasses import asdict, fields
from functools import lru_cache
from pathlib import Path

import numpy as np

from retrieval.clips.cache import FileCache
from trackcore.footage.clock import FrameClock
from trackcore.footage.packets import PacketTable
from trackcore.footage.reader import Footage
from trackcore.store.database import Store
from trackcore.store.locations import file_of
from trackcore.video import Video

_IN_MEMORY = 16
_FORMAT = 1


class Scans:
    """Opens the footage of stored videos, scanning each content once."""

    def __init__(self, store: Store, cache: FileCache) -> None:
        self._store = store
        self._cache = cache
        self._scanned = lru_cache(_IN_MEMORY)(self._scan)

    def footage(self, video: Video) -> Footage:
        """Raises `NotFoundError`, which names the file, if it has moved or changed."""
        with self._store.reading() as db:
            path = file_of(db, video)
        return self._scanned(path, video.sha256)

    def _scan(self, path: Path, sha256: str) -> Footage:
        key = ("scan", _FORMAT, sha256)
        return _load(self._cache.file(key, ".npz", lambda to: _save(to, Footage.open(path))), path)


def _save(file: Path, footage: Footage) -> None:
    shape = [footage.width, footage.height, footage.quarter_turns]
    np.savez(file, shape=shape, times=footage.clock.knot_times, **asdict(footage.packets))


def _load(file: Path, path: Path) -> Footage:
    with np.load(file, allow_pickle=False) as saved:
        width, height, turns = saved["shape"].tolist()
        packets = PacketTable(*(saved[field.name] for field in fields(PacketTable)))
        clock = FrameClock.of_times(saved["times"])
    return Footage(path, width, height, turns, clock, packets, created_at=None, missing_frames=0)
