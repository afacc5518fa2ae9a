"""Tentative tracks, which have no id and are in no result until linking confirms them."""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, delete, insert, select

from trackcore.store import points, tracks
from trackcore.store.schema import tentative_tracks as table
from trackcore.store.tracks import NewTrack
from trackcore.track import Track
from trackcore.video import Video

_IN_VIDEO = table.c.video_id == bindparam("video")
_OF_VIDEO = select(table).where(_IN_VIDEO).order_by(table.c.number)
_DELETE, _INSERT = delete(table).where(_IN_VIDEO), insert(table)


def replace(db: Connection, video_id: int, new: Iterable[NewTrack]) -> None:
    db.execute(_DELETE, {"video": video_id})
    rows = [
        {"video_id": video_id, "number": number, "points": points.pack(track.trajectory)}
        | tracks.appearance_columns(track.appearance)
        for number, track in enumerate(new)
    ]
    if rows:
        db.execute(_INSERT, rows)


def of_video(db: Connection, video_id: int) -> dict[int, NewTrack]:
    """By their numbers within the video."""
    return {
        number: NewTrack(points.unpack(packed), appearance=tracks.appearance_of(*appearance))
        for _, number, packed, *appearance in db.execute(_OF_VIDEO, {"video": video_id})
    }


def confirm(db: Connection, video: Video, number: int) -> Track:
    """Make one a track like any other."""
    assert video.camera_id is not None
    track = of_video(db, video.id)[number].stored_as(video.camera_id, video.id)
    db.execute(_DELETE.where(table.c.number == number), {"video": video.id})
    return tracks.get(db, *tracks.exchange(db, [], [(track, {})]))
