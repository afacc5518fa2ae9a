"""A camera: one view, within which paths can be compared."""

from dataclasses import dataclass

Area = tuple[tuple[float, float], ...]
"""The corners of a polygon, in picture fractions."""


@dataclass(frozen=True, slots=True)
class Camera:
    """One view. `width` and `height` are its picture's, in pixels as a player shows them."""

    id: int
    name: str
    width: int
    height: int
    time_zone: str = "UTC"
    clock_offset_seconds: float = 0.0
    """What to add to the recorder's clock to get the true time."""
    ignored_areas: tuple[Area, ...] = ()

    @property
    def aspect(self) -> float:
        return self.width / self.height
