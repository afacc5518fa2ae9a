"""The only places from which the server takes new footage."""

import itertools
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from werkzeug.exceptions import Forbidden

from trackgrep import InvalidInputError, NotFoundError

MOST_LISTED_FOLDERS = 1000


class Folders:
    """The folders that the operator allowed at start, and the one that holds uploads."""

    def __init__(self, allowed: Iterable[Path], uploads: Path) -> None:
        self.allowed = [folder.resolve() for folder in allowed]
        self._uploads = uploads.resolve()

    def checked(self, text: str) -> Path:
        """The path, once it exists and lies, with all that it links to, in an allowed folder."""
        try:
            path = Path(text).resolve()
        except (ValueError, OSError, RuntimeError) as error:
            raise InvalidInputError(f"{text[:100]!r} is not a path") from error
        self._refuse_outside(path, text[:200])
        try:
            path.stat()
        except OSError as error:
            raise NotFoundError(f"cannot read {text[:200]} ({error.strerror})") from error
        self._refuse_links_out(path, set())
        return path

    def choices(self) -> list[Path]:
        """The allowed folders, and those directly in them."""
        inner = [
            path
            for folder in self.allowed
            for path in folder.glob("*/")
            if not path.name.startswith(".") and self._holds(path)
        ]
        return sorted({*self.allowed, *inner})[:MOST_LISTED_FOLDERS]

    def save_upload(self, name: str, content: IO[bytes]) -> Path:
        """Keep a file under its own name, which may hold its date, or else a numbered one."""
        self._uploads.mkdir(exist_ok=True)
        path = _claimed(self._uploads / name)
        try:
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
        except BaseException:
            path.unlink()
            raise
        return path

    def drop_upload(self, file: Path) -> None:
        """Delete a file if it is an upload. Any other footage is left alone."""
        if file.parent == self._uploads and file.is_file():
            file.unlink()

    def _holds(self, path: Path) -> bool:
        target = Path(os.path.realpath(path))
        return any(target.is_relative_to(folder) for folder in self.allowed)

    def _refuse_outside(self, path: Path, name: str) -> None:
        if not self._holds(path):
            raise Forbidden(
                f"{name} is outside the folders that this server may read;"
                " name its folder when you start `trackgrep serve`"
            )

    def _refuse_links_out(self, folder: Path, visited: set[Path]) -> None:
        visited.add(folder)
        for link in filter(Path.is_symlink, folder.rglob("*")):
            self._refuse_outside(link, f"the target of the link {link}")
            if link.is_dir() and link.resolve() not in visited:
                self._refuse_links_out(link.resolve(), visited)


def _claimed(wanted: Path) -> Path:
    """A new, empty file with this name or, if that is taken, the next numbered one."""
    path, numbers = wanted, itertools.count(2)
    while True:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            path = wanted.with_stem(f"{wanted.stem} ({next(numbers)})")
        else:
            return path
