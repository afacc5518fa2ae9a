"""Files and their names: atomic writes, content hashes, and folders of numbered pictures."""

import glob
import hashlib
import os
import re
import secrets
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from trackcore.errors import InvalidInputError, NotFoundError

StrPath = str | os.PathLike[str]

FEWEST_PICTURES = 10
_BLOCK_BYTES = 2**18
_DRAFT = ".draft-"
_NUMBERED = re.compile(r"(?!\.)(.*?)(\d+)(\.(?:jpe?g|png|bmp|tiff?|p[gp]m|webp))", re.IGNORECASE)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, and rename it to `path` only if the block succeeds."""
    if not path.parent.is_dir():
        raise NotFoundError(f'no folder "{display_path(path.parent)}" to write in')
    if path.is_dir():
        raise InvalidInputError(f'"{display_path(path)}" is a folder; give the name of a file')
    draft = path.with_name(f"{_DRAFT}{secrets.token_hex(6)}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_draft(path: Path) -> bool:
    """Whether it is a temporary file of `atomic_write`."""
    return path.name.startswith(_DRAFT)


def sha256_of(path: Path, size: int = sys.maxsize) -> str:
    """The hex SHA-256 of a file, or of a folder's numbered pictures concatenated in order.

    Args:
        size: hash only so many bytes. A file that has grown still begins with what it was.
    """
    digest = hashlib.sha256()
    for part in files_of(path):
        with part.open("rb") as file:
            while block := file.read(min(size, _BLOCK_BYTES)):
                digest.update(block)
                size -= len(block)
    return digest.hexdigest()


def display_path(path: Path) -> str:
    """A path as text that can be printed or stored: undecodable bytes become U+FFFD."""
    return os.fsencode(path).decode(errors="replace")


def display_name(path: Path) -> str:
    return display_path(Path(path.name))


def absolute(path: Path) -> Path:
    """An absolute path. Symbolic links are kept, since their names may hold a date or a channel."""
    return path.resolve() if ".." in path.parts else path.absolute()


def existing(path: StrPath) -> Path:
    if not os.fspath(path) or not Path(path).exists():
        raise NotFoundError(f'no such file or folder: "{display_path(Path(path))}"')
    return Path(path)


def expanded(path: StrPath) -> list[Path]:
    """An existing path, or those that its `*` and `?` match. Windows' shells leave that to us."""
    # Brackets stay literal, as recorders put them in names.
    pattern = os.fspath(path).replace("[", "[[]")
    matches = [] if os.path.lexists(path) else sorted(glob.glob(pattern))  # noqa: PTH207
    return [Path(match) for match in matches] or [existing(path)]


def all_existing(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """One path or several, each `expanded`."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [match for path in given for match in expanded(path)]


def natural_order(path: Path) -> list[tuple[str, int]]:
    """A sort key that puts 2.mp4 before 10.mp4."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", str(path))]


def numbered_pictures(folder: Path) -> list[Path]:
    """The folder's longest series of pictures whose names differ only in a final number."""
    series = defaultdict(list)
    for name in sorted(path.name for path in folder.iterdir()):
        if parts := _NUMBERED.fullmatch(name):
            series[parts[1], parts[3].lower()].append((int(parts[2]), name))
    longest = max(series.values(), key=len, default=[])
    return [folder / name for _, name in sorted(longest)] if len(longest) >= FEWEST_PICTURES else []


def files_of(video: Path) -> list[Path]:
    """The video file itself, or the numbered pictures if the video is a folder."""
    return numbered_pictures(video) if video.is_dir() else [video]
