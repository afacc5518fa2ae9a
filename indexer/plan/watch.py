"""Noticing when a recorder has finished a file."""

import logging
import math
import os
import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from pathlib import Path

from indexer.plan.discovery import Found, discover
from indexer.plan.names import channel_of
from indexer.plan.starts import Rereading
from trackcore.files import display_path
from trackcore.store.locations import Location

_log = logging.getLogger(__name__)

_SHORTEST_PAUSE_SECONDS = 0.25
_PAUSE_IN_LISTINGS = 10
"""A pause lasts this many times as long as the listing did, so a large folder costs little."""
_LATEST_FILES = 200
"""So many of the files that were handed over are looked at in every listing, as they may grow."""
_PAUSE_IN_CHECKS = 30
"""The others are checked for changes so seldom that it takes only one part in this many."""
_QUIET_SHARE_IF_FOLLOWED = 0.2
"""Of the time without a change that shows a file to be finished, once the next has been begun."""
_BRIEF_RUN_SECONDS = 15.0


class Backlog:
    """Deals out new files in batches, newest first, so that fresh footage never waits long.

    Each run has a cost of its own, so the batches grow for as long as their runs stay brief.
    """

    def __init__(self, indexed: Collection[Location], smallest_batch: int) -> None:
        self._indexed = indexed
        self._smallest = self._size = smallest_batch

    def held_back(self, new: Collection[Location]) -> set[Location]:
        waiting = [place for place in new if place not in self._indexed]
        waiting.sort(key=lambda place: (place.modified_ns, place.path), reverse=True)
        return set(waiting[self._size :])

    def note_run(self, seconds: float, *, was_full: bool) -> None:
        may_grow = was_full and seconds < _BRIEF_RUN_SECONDS
        self._size = 2 * self._size if may_grow else max(self._size // 2, self._smallest)


def settled_files(
    paths: Sequence[Path], quiet_seconds: float, backlog: Backlog | None = None
) -> Iterator[Found]:
    """The files that are no longer being written: first all, and then those that are new.

    With a new file come the earlier ones whose starts its name may change. Folders are listed
    again and again, because network shares send no notice of changes. A path that cannot be read
    is logged once, and waited for.
    """
    settling, older, rereading = Settling(quiet_seconds), OlderFiles(), Rereading()
    handed_over: set[Location] = set()
    lost: dict[Path, str] = {}
    while True:
        older.forget_changed()
        began = time.monotonic()
        found = older.discover_others(paths)
        lost_before = lost
        lost = {path: found.unreadable.pop(path) for path in paths if path in found.unreadable}
        _log_outages(lost_before, lost)
        pause = _PAUSE_IN_LISTINGS * (time.monotonic() - began)
        settled = settling.among(found.videos, began)
        held_back = backlog.held_back(settled - handed_over) if backlog else set()
        listed = {
            p: claim for p, claim in found.videos.items() if p in settled and p not in held_back
        }
        if new := {place: claim for place, claim in listed.items() if place not in handed_over}:
            latest = listed.keys() & handed_over
            for folder, prefix in rereading.prefixes(place.path for place in new):
                new |= older.beginning_with(folder, prefix)
                new |= {p: listed[p] for p in latest if _begins(p.path, folder, prefix)}
            found.videos = new
            yield found
            if backlog:
                backlog.note_run(time.monotonic() - began, was_full=bool(held_back))
        else:
            pause = max(min(pause, settling.seconds_to_next), _SHORTEST_PAUSE_SECONDS)
            time.sleep(min(pause, quiet_seconds))
        handed_over = set(listed)
        older.add(
            {p: listed[p] for p in sorted(listed, key=lambda p: p.modified_ns)[:-_LATEST_FILES]}
        )


def _log_outages(before: dict[Path, str], now: dict[Path, str]) -> None:
    for path in now.keys() - before.keys():
        _log.warning("not watching %s: %s; waiting for it", display_path(path), now[path])
    for path in before.keys() - now.keys():
        _log.warning("watching %s again", display_path(path))


def _begins(path: Path, folder: Path, prefix: str) -> bool:
    return path.name.startswith(prefix) and path.parent == folder


class OlderFiles:
    """Files that a listing passes over by their names, since a month has 260,000 of 10 s."""

    def __init__(self) -> None:
        # By folder and name: the size, the modification time, and whether it claims to be video.
        self._folders: dict[Path, dict[str, tuple[int, int, bool]]] = {}
        self._next_check = 0.0

    def discover_others(self, paths: Iterable[Path]) -> Found:
        """Also forgets those that have gone, so that they are new if they come back."""
        before, self._folders = self._folders, {}

        def others(folder: Path, names: Set[str]) -> list[str]:
            own = self._folders[folder] = before.get(folder, {})
            rest = [name for name in names if name not in own]
            if len(names) - len(rest) < len(own):
                for gone in own.keys() - names:
                    del own[gone]
            return rest

        return discover(paths, others)

    def add(self, files: dict[Location, bool]) -> None:
        """Takes none that were named by themselves, and no folder of pictures."""
        for place, claims_video in files.items():
            own = self._folders.get(place.path.parent)
            if own is not None and not place.path.is_dir():
                own[place.path.name] = place.size, place.modified_ns, claims_video

    def forget_changed(self) -> None:
        """Some recorders write over their oldest files. This looks only now and then."""
        if (began := time.monotonic()) < self._next_check:
            return
        for folder, own in self._folders.items():
            for name in [name for name in own if _state(f"{folder}/{name}") != own[name][:2]]:
                del own[name]
        self._next_check = began + _PAUSE_IN_CHECKS * (time.monotonic() - began)

    def beginning_with(self, folder: Path, prefix: str) -> dict[Location, bool]:
        return {
            Location(folder / name, size, modified_ns): claims_video
            for name, (size, modified_ns, claims_video) in self._folders.get(folder, {}).items()
            if name.startswith(prefix) and _state(f"{folder}/{name}") == (size, modified_ns)
        }


def _state(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116
        return status.st_size, status.st_mtime_ns
    return None


class Settling:
    """Tells finished files from one listing after another.

    After the first it goes by this machine's clock alone, since a share's may be far out.

    Attributes:
        seconds_to_next: from the last listing until one more of its files may have settled.
    """

    def __init__(self, quiet_seconds: float) -> None:
        self._quiet_seconds = quiet_seconds
        self._unchanged_since: dict[Location, float] | None = None
        self.seconds_to_next = math.inf

    def among(self, listed: Collection[Location], now: float) -> set[Location]:
        if (known := self._unchanged_since) is None:
            long_ago_ns = (time.time() - self._quiet_seconds) * 1e9
            known = {place: -math.inf for place in listed if place.modified_ns < long_ago_ns}
        self._unchanged_since = since = {place: known.get(place, now) for place in listed}
        recent = [place for place in since if now - since[place] < self._quiet_seconds]
        newest = {_series(each.path): each for each in sorted(recent, key=lambda each: each.path)}
        self.seconds_to_next = math.inf
        for place in recent:
            share = 1 if newest[_series(place.path)] == place else _QUIET_SHARE_IF_FOLLOWED
            if (seconds_left := share * self._quiet_seconds - (now - since[place])) > 0:
                self.seconds_to_next = min(self.seconds_to_next, seconds_left)
            else:
                since[place] = -math.inf
        return {place for place in since if now - since[place] >= self._quiet_seconds}


def _series(path: Path) -> tuple[Path, str, int | None]:
    """What the files of one camera have in common."""
    return path.parent, re.sub(r"\d+", "0", path.name), channel_of(path)
