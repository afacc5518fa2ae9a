"""What is usual in one camera."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from retrieval.index.grid import grid_shape
from retrieval.unusual import amounts, traffic
from retrieval.unusual.steps import Steps, cells_of
from trackcore.arrays import Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class Norms:
    """Tables by the cells of a grid over the picture, as `traffic` and `amounts` describe them.

    Attributes:
        shape: the grid's cells down and across.
        tracks: how many tracks they were learnt from.
        usual_passing: how many of those pass the place of a typical step.
    """

    shape: Sequence[int]
    tracks: int
    usual_passing: float
    passing: Ints
    heading: Ints
    turning: Ints
    speeds: Floats
    sizes: Floats

    @classmethod
    def learnt(cls, steps: Steps, extent: Floats) -> Self:
        shape = grid_shape(extent)
        passing = traffic.passing(steps, shape)
        return cls(
            shape,
            len(steps.counts),
            float(np.median(passing[cells_of(steps.places, shape)])),
            passing,
            traffic.heading(steps, shape),
            traffic.turning(steps, shape),
            amounts.usual_speeds(steps, shape),
            amounts.usual_sizes(steps, shape),
        )

    def facts_and_tables(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The fields, as a bundle keeps them."""
        fields = asdict(self)
        tables = {name: own for name, own in fields.items() if isinstance(own, np.ndarray)}
        return {name: own for name, own in fields.items() if name not in tables}, tables
