"""The few thousand tracks that stand for a camera when its routes are found."""

from dataclasses import dataclass

import numpy as np

from retrieval.index.grid import rows_of
from retrieval.index.paths import Paths, offsets_of
from retrieval.index.shelf import Section
from retrieval.sampling import sampled, shuffled
from trackcore.arrays import Ints
from trackcore.maths.ranges import ranges

SAMPLE_SIZE = 2000


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """Tracks in the order of their ids, with the route that their file gave each, if any."""

    ids: Ints
    outlines: Paths
    imported: list[str | None]


def sampled_ids(sections: list[Section]) -> Ints:
    """Tracks with an imported route, evenly from each, or else any. Always the same ones."""
    alive = [(section.shard, rows_of(section.alive)) for section in sections]
    ids = np.concatenate([np.empty(0, np.int64), *(shard.ids[rows] for shard, rows in alive)])
    numbers = {name: n for n, name in enumerate(imported_names(sections))}
    if not numbers:
        return sampled(ids, SAMPLE_SIZE)
    routes = np.concatenate(
        [
            np.array([*(numbers.get(name, -1) for name in shard.imported_names), -1])[
                shard.imported_routes[rows]
            ]
            for shard, rows in alive
        ]
    )
    order = shuffled(len(ids))
    order = order[routes[order] >= 0]
    order = order[np.argsort(routes[order], kind="stable")]
    turns = np.arange(len(order)) - np.searchsorted(routes[order], routes[order])
    return ids[np.sort(order[np.argsort(turns, kind="stable")[:SAMPLE_SIZE]])]


def imported_names(sections: list[Section]) -> list[str]:
    names: set[str] = set()
    for section in sections:
        if section.shard.imported_names:
            codes = np.unique(section.shard.imported_routes[rows_of(section.alive)])
            names |= {section.shard.imported_names[code] for code in codes[codes >= 0]}
    return sorted(names)


def sample_of(sections: list[Section], ids: Ints) -> Sample:
    points: list[Ints] = [np.empty((0, 2), np.uint16)]
    sizes, imported = [], []
    for shard in (section.shard for section in sections):
        rows = shard.rows_of(ids)
        outlines = shard.outlines
        points.append(
            outlines.points[ranges(outlines.offsets[rows], outlines.offsets[rows + 1])[1]]
        )
        sizes += outlines.sizes(rows).tolist()
        names = [*shard.imported_names, None]
        imported += [names[code] for code in shard.imported_routes[rows].tolist()]
    joined = np.concatenate(points)
    joined.flags.writeable = False
    return Sample(ids, Paths(joined, np.empty(0), offsets_of(sizes)), imported)
