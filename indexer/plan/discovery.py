"""Finding the files that may be footage.

A file with a video extension, or one that the user names, is indexed or else listed as failed. One
with an unknown extension, or none, is indexed if FFmpeg's decoders read it. If they do not it is
passed over, and from 1 MB it is named. Documents, sound, single pictures and hidden files are only
counted. Playlists and scripts are never video, since the decoder opens only the file itself.
"""

import os
import re
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from trackcore.archive_folder import ArchiveFolder
from trackcore.files import absolute, numbered_pictures
from trackcore.store.locations import Location

_VIDEO = re.compile(
    r"\.(3gp|amv|asf|avi|dav|dv|flv|h?26[45]|hevc|m2ts|m4v|mjpe?g|mkv|mov|mp4|mpe?g|mts|mxf|ogv|ts|vob"
    r"|webm|wmv|y4m)"
)
_NOT_VIDEO = re.compile(
    r"\.(bmp|csv|db|dll|docx?|gif|gz|html?|ico|idx|ini|jpe?g|jsonl?|log|m3u8?|m4a|md|mp3|pdf|p[gp]m"
    r"|png|py|srt|sqlite|svg|tiff?|tsv|txt|wav|webp|xlsx?|xml|ya?ml)"
)
_SYSTEM_FOLDERS = {"$recycle.bin", "system volume information", "lost+found", "@eadir"}


@dataclass(slots=True)
class Found:
    """What lies under the paths that a user gave.

    Attributes:
        videos: each candidate, and whether it claims to be video by its extension or by being
            named. Recorders invent extensions, so files of any unknown kind are tried as well.
        unreadable: the files and folders that could not be looked at, with the reason.
    """

    videos: dict[Location, bool] = field(default_factory=dict)
    unreadable: dict[Path, str] = field(default_factory=dict)
    passed_over: int = 0


Choice = Callable[[Path, Set[str]], Iterable[str]]
"""Given a folder's absolute path and the names in it, those that are to be looked at."""


def discover(paths: Iterable[Path], choose: Choice = lambda _, names: names) -> Found:
    walk = _Walk(choose)
    for path in paths:
        walk.visit(path, named=True)
    return walk.found


class _Walk:
    def __init__(self, choose: Choice) -> None:
        self.found, self._choose, self._visited = Found(), choose, set[Path]()

    def visit(self, path: Path, *, named: bool = False) -> None:
        found, suffix = self.found, path.suffix.lower()
        claims_video = named or bool(_VIDEO.fullmatch(suffix))
        try:
            # What is plainly not video need not be there: a link to it may dangle.
            status = path.stat() if claims_video or path.exists() else None
            if status and S_ISDIR(status.st_mode):
                self._visit_folder(path)
            elif (
                status
                and S_ISREG(status.st_mode)
                and (claims_video or not _NOT_VIDEO.fullmatch(suffix))
            ):
                location = Location(absolute(path), status.st_size, status.st_mtime_ns)
                found.videos[location] = found.videos.get(location) or claims_video
            elif claims_video:
                found.unreadable[path] = "it is not a regular file"
            else:
                found.passed_over += 1
        except OSError as error:
            found.unreadable[path] = f"cannot be opened ({error.strerror})"

    def _visit_folder(self, folder: Path) -> None:
        # Links may lead in a circle, and an archive's own clips are not footage.
        if folder.resolve() in self._visited or ArchiveFolder(folder).is_archive:
            return
        self._visited.add(folder.resolve())
        # Names are sorted out as text, since a Path for each would cost more than the listing.
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        # Beside videos, numbered pictures are a recorder's snapshots.
        has_video = any(_VIDEO.fullmatch(_suffix(name)) for name in entries)
        if pictures := set() if has_video else {path.name for path in numbered_pictures(folder)}:
            self.found.videos[Location.of(folder)] = True
        for name in sorted(set(self._choose(absolute(folder), entries.keys())) - pictures):
            is_hidden = name.startswith(".") or name.lower() in _SYSTEM_FOLDERS
            is_other = _NOT_VIDEO.fullmatch(_suffix(name))
            if is_hidden or (is_other and entries[name].is_file(follow_symlinks=False)):
                self.found.passed_over += 1
            else:
                self.visit(folder / name)


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122
