"""The classes that tracks were given after they were stored: by people, and by a classifier."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from sqlalchemy import Connection

from trackcore.arrays import Ints
from trackcore.store import labels, trainings

ClassSource = Literal["label", "import", "classifier", "detector"]


class Group(NamedTuple):
    """At least one track, by rising id, that got one class in one way."""

    class_name: str
    source: ClassSource
    track_ids: Ints


@dataclass(frozen=True, slots=True)
class LaterClasses:
    """Each group overrules those before it, and the class that a track was stored with."""

    groups: list[Group]

    @classmethod
    def read(cls, db: Connection, camera_id: int) -> Self:
        labelled: dict[str, list[int]] = {}
        for track_id, name in sorted(labels.of_camera(db, camera_id).items()):
            labelled.setdefault(name, []).append(track_id)
        predicted = trainings.predicted(db, trainings.latest_id(db, camera_id))
        return cls(
            [Group(name, "classifier", ids) for name, ids in predicted.items()]
            + [Group(name, "label", np.array(ids)) for name, ids in labelled.items()]
        )

    def of(self, track_ids: Ints) -> list[Group | None]:
        """The group that has the last word on each track."""
        found: list[Group | None] = [None] * len(track_ids)
        for group in self.groups:
            nearest = group.track_ids.take(group.track_ids.searchsorted(track_ids), mode="clip")
            for place in np.flatnonzero(nearest == track_ids).tolist():
                found[place] = group
        return found
