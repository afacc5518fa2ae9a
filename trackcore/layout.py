"""What lies where in an archive's folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Layout:
    folder: Path

    @property
    def database(self) -> Path:
        return self.folder / "trackgrep.sqlite"

    @property
    def index(self) -> Path:
        return self.folder / "index"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def run_lock(self) -> Path:
        return self.folder / "indexing.lock"
