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

    id: int = 0
    """0 until it is stored."""
    sha256: str
    name: str
    camera_id: int | None = None
    state: State = State.DONE
    reason: str | None = None
    """Why the state is not `done`."""
    width: int | None = None
    height: int | None = None
    seconds: float = 0.0
    started_at: datetime | None = None
    """The first frame's time by the recorder's clock, in UTC."""
    start_source: str | None = None
    """Where `started_at` came from."""
    has_footage: bool = True
    """False for a table that was imported without its video."""
    imported: bool = False
    """Its tracks came from a file, so they cannot be computed again."""
    recipe: str = "{}"
    """Canonical JSON of all that decided its tracks: settings and pipeline version."""
    first_frame_number: int = 1
    """What its first frame is called in tables. Some imported ones count from 0."""
