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
    def database_address(self) -> Path:
        """Names the PostgreSQL database that holds the tables in place of `database`."""
        return self.folder / "trackgrep.address"

    @property
    def is_archive(self) -> bool:
        return self.database.exists() or self.database_address.exists()

    @property
    def index(self) -> Path:
        return self.folder / "index"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints"

    @property
    def run_lock(self) -> Path:
        return self.folder / "indexing.lock"
