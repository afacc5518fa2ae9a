"""The ids that lead to a track.

Each id belongs to one segment, and stays with it when tracks are joined or come apart. A track
goes by the lowest id of its segments, and the others are its aliases. A track that has a single
id needs no row here: that id belongs to its longest segment.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select

from trackcore.store.schema import aliases, batches, tracks
from trackcore.track import Track

SegmentIds = dict[int, int]
"""For each id of a track, the video of the segment that it belongs to."""


def track_of(given_id: ColumnElement[Any]) -> ColumnElement[Any]:
    """SQL for the id of the track that an id leads to. It may be that no track has that id."""
    aliased = select(aliases.c.track_id).where(aliases.c.id == given_id)
    return func.coalesce(aliased.correlate_except(aliases).scalar_subquery(), given_id)


def resolve(db: Connection, given_ids: Iterable[int]) -> dict[int, int]:
    """The track that each id leads to. Ids that lead to none are left out."""
    found: dict[int, int] = {}
    for batch in batches(given_ids):
        found |= {own: own for own in db.scalars(select(tracks.c.id).where(tracks.c.id.in_(batch)))}
        aliased = select(aliases.c.id, aliases.c.track_id).where(aliases.c.id.in_(batch))
        found |= dict(db.execute(aliased).all())
    return found


def of_tracks(db: Connection, chosen: Sequence[Track]) -> list[SegmentIds]:
    stored: dict[int, SegmentIds] = {}
    for batch in batches(track.id for track in chosen):
        for row in db.execute(select(aliases).where(aliases.c.track_id.in_(batch))):
            stored.setdefault(row.track_id, {})[row.id] = row.video_id
    return [stored.get(t.id) or {t.id: t.longest_segment.video_id} for t in chosen]


def surest_ids(db: Connection, chosen: Sequence[Track]) -> list[int]:
    """For each track, the id under which to keep what a person says of it.

    That is the id of its longest segment, which is what they saw, should a join prove wrong.
    """

    def surest(track: Track, ids: SegmentIds) -> int:
        return max(sorted(ids), key=lambda each: track.segment_in(ids[each]).trajectory.seconds)

    return list(map(surest, chosen, of_tracks(db, chosen)))


def add(db: Connection, new: Iterable[tuple[Track, SegmentIds]]) -> None:
    """Store the ids of tracks that have just been inserted."""
    rows = [
        {"id": given_id, "track_id": track.id, "video_id": video_id}
        for track, ids in new
        if len(ids) > 1 or len(track.segments) > 1
        for given_id, video_id in ids.items()
    ]
    if rows:
        db.execute(insert(aliases), rows)
