"""The one model of a search, shared by Python, the command line and the web API."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

MOST_MATCHES = 10_000
MOST_PATH_POINTS = 10_000


def _in_picture(point: tuple[float, float]) -> tuple[float, float]:
    if not all(0 <= fraction <= 1 for fraction in point):
        x, y = point
        raise ValueError(f"{x:g},{y:g} is not in the picture; x and y are fractions from 0 to 1")
    return point


Point = Annotated[tuple[float, float], AfterValidator(_in_picture)]


def _goes_somewhere(path: tuple[Point, ...]) -> tuple[Point, ...]:
    if len(set(path)) < 2:
        raise ValueError("a sketch needs at least two different points")
    return path


Sketch = Annotated[
    tuple[Point, ...], Field(max_length=MOST_PATH_POINTS), AfterValidator(_goes_somewhere)
]


class Query(BaseModel):
    """What to search for. Points are fractions of the picture, from its top left corner."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    camera: str | None = Field(None, description="Needed when the archive has several cameras.")
    path: Sketch = Field(description="The way that something went, as points [x, y] in order.")
    limit: int = Field(20, ge=1, le=MOST_MATCHES, description="How many matches to return.")
    exact: bool = Field(False, description="Compare the sketch with every track.")
