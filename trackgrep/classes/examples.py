"""Choosing what a camera's classifier learns from."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
from sqlalchemy import Connection

from indexer.classify.fitting import FEWEST_EXAMPLES
from indexer.classify.sampling import fair_sample
from trackcore.camera import Camera
from trackcore.errors import ConflictError
from trackcore.store import features, labels

MOST_EXAMPLES = 2000
MOST_CLASSES = 50


@dataclass(frozen=True, slots=True)
class Examples:
    """Tracks that people have labelled or that were imported with a class.

    Attributes:
        left_out: classes that have too few of them with features.
        overruled: the detector's classes that some label contradicts.
    """

    classes: list[str]
    features: list[bytes]
    left_out: list[str]
    overruled: list[str]

    @classmethod
    def read(cls, db: Connection, camera: Camera) -> Self:
        taught, overruled = _taught(db, camera)
        counts = Counter(name for name, own in taught if own)
        named = {name for name, _ in taught}
        enough = _enough(camera, counts, lacking=len(taught) - counts.total())
        usable = [(name, own) for name, own in taught if own and name in enough]
        numbers = np.unique([name for name, _ in usable], return_inverse=True)[1]
        chosen = [usable[row] for row in fair_sample(numbers, MOST_EXAMPLES)]
        classes, packed = [name for name, _ in chosen], [own for _, own in chosen]
        return cls(classes, packed, sorted(named - enough), sorted(overruled))


def check_labels(db: Connection, camera: Camera) -> None:
    """Refuse now what would be refused after all the footage has been read."""
    _enough(camera, Counter(name for name, _ in _taught(db, camera)[0]), lacking=0)


def _taught(db: Connection, camera: Camera) -> tuple[list[tuple[str, bytes | None]], set[str]]:
    labelled = labels.of_camera(db, camera.id)
    taught, overruled = [], set()
    for batch in features.of_camera(db, camera.id, 0):
        for track_id, stored, own, imported in batch:
            if name := labelled.get(track_id) or (stored if imported else None):
                taught.append((name, own))
                if stored and stored != name and not imported:
                    overruled.add(stored)
    return taught, overruled


def _enough(camera: Camera, counts: Counter[str], lacking: int) -> set[str]:
    """The classes that can be learnt, of which there must be two."""
    enough = {name for name, count in counts.items() if count >= FEWEST_EXAMPLES}
    if len(enough) > MOST_CLASSES:
        raise ConflictError(
            f'"{camera.name}" has {len(enough)} classes; a classifier learns at most {MOST_CLASSES}'
        )
    if len(enough) >= 2:
        return enough
    found = ", ".join(f"{count} {name}" for name, count in counts.most_common(5)) or "none"
    remedy = (
        f"{lacking:,} more have no box in footage within reach: import boxes with --video, "
        "or index footage that has moved"
        if lacking
        else "add some with `trackgrep classes label TRACK... --class NAME`"
    )
    raise ConflictError(
        f"training needs {FEWEST_EXAMPLES} labelled tracks in each of 2 classes, "
        f'and "{camera.name}" has {found}; {remedy}'
    )
