"""A video: one recording, or one imported table that stands in for a recording."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class State(StrEnum):
    """How much of a video its tracks cover."""

    DONE = "done"
    PARTIAL = "partial"
    FAILED = "failed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Video:
    """What the archive knows of a recording. A failed one has no camera, size or length."""

    id: int
    sha256: str
    name: str
    camera_id: int | None
    state: State
    reason: str | None
    """Why the state is not `done`."""
    width: int | None
    height: int | None
    seconds: float
    started_at: datetime | None
    """The first frame's time by the recorder's clock, in UTC."""
    has_footage: bool
    """False for a table that was imported without its video."""
    imported: bool
    """Its tracks came from a file, so they cannot be computed again."""
    recipe: str
    """Canonical JSON of all that decided its tracks: settings and pipeline version."""
