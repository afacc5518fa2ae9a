"""The tracks that a query's cues could not judge, so that an answer can say so."""

from collections.abc import Callable, Sequence

import numpy as np

from retrieval.index.grid import bits_of, count_of
from retrieval.index.looks import NO_KIND
from retrieval.index.shard import Shard
from retrieval.model.results import Unjudged, UnjudgedReason
from retrieval.search.execution import QueryExecution
from retrieval.snapshot.camera import CameraSnapshot
from trackcore.arrays import Flags, Floats

_WORDS: dict[UnjudgedReason, str] = {
    "colourless": "{tracks} in footage without colour, such as infrared",
    "no_look": "{tracks} whose look is unknown",
    "not_described": "{tracks} not yet compared with the words",
}


def undescribed(executions: Sequence[QueryExecution], among: int) -> list[int]:
    """The ids of the tracks in footage that a query's words cannot be compared with yet.

    Args:
        among: they are of this many best matches of its other conditions, and come best first.
            With 0, they are of all the close ones.
    """
    ranks: list[Floats] = [np.empty(0)]
    ids, are_wanted = [np.empty(0, np.int64)], [np.empty(0, np.bool_)]
    for own in executions:
        snapshot, query = own.snapshot, own.query.model_copy(update={"text": None, "offset": 0})
        others = QueryExecution(snapshot, query, own.video_id, own.references)
        for found in others.best(among, complete=not among):
            shard, rows = found.shard, found.best.rows
            is_known = np.isin(shard.ids[rows], own.references.words[snapshot.camera.id].ids)
            ranks.append(found.best.values)
            ids.append(shard.ids[rows])
            are_wanted.append(_are_filmed(snapshot, shard)[rows] & ~is_known)
    order = np.argsort(np.concatenate(ranks), kind="stable")[: among or None]
    return list(
        dict.fromkeys(np.concatenate(ids)[order][np.concatenate(are_wanted)[order]].tolist())
    )


def unjudged_by(executions: Sequence[QueryExecution]) -> list[Unjudged]:
    """Of all the cameras' tracks or, for words, of the close matches of the other conditions."""
    query = executions[0].query

    def count(is_counted: Callable[[CameraSnapshot, Shard], Flags]) -> int:
        return sum(
            count_of(bits_of(is_counted(execution.snapshot, live.shard)) & live.alive)
            for execution in executions
            for live in execution.snapshot.live_shards
        )

    counts: dict[UnjudgedReason, int] = {}
    if query.text:
        counts["not_described"] = len(undescribed(executions, 0))
        counts["no_look"] = count(lambda snapshot, shard: ~_are_filmed(snapshot, shard))
    if query.colours:
        counts["colourless"] = count(lambda _, s: (s.looks.kinds != NO_KIND) & ~s.looks.in_colour)
        counts["no_look"] = count(lambda _, shard: shard.looks.numbers < 0)
    if query.looks_like or any(" " in term for term in query.colours):
        counts["no_look"] = count(lambda _, shard: shard.looks.kinds == NO_KIND)
    return [
        Unjudged(
            reason=reason,
            text=_WORDS[reason].format(tracks=f"{n:,} track{'s' * (n > 1)}"),
            tracks=n,
        )
        for reason, n in counts.items()
        if n
    ]


def _are_filmed(snapshot: CameraSnapshot, shard: Shard) -> Flags:
    """Whether each track has boxes in footage."""
    filmed = [video.id for video in snapshot.timeline.videos.values() if video.has_footage]
    return np.isin(shard.video_ids, filmed) & (shard.sizes > 0)
