"""The only places from which the server takes new footage."""

import os
import secrets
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
        """Keep a file under its own name, which may hold its date, in a new folder."""
        folder = self._uploads / secrets.token_hex(8)
        folder.mkdir(parents=True)
        try:
            with (folder / name).open("xb") as file:
                shutil.copyfileobj(content, file)
        except BaseException:
            shutil.rmtree(folder)
            raise
        return folder / name

    def drop_upload(self, file: Path) -> None:
        """Delete a file if it is an upload. Any other footage is left alone."""
        if file.resolve().parent.parent == self._uploads and file.is_file():
            file.unlink()
            file.parent.rmdir()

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
