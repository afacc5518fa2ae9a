"""Moving videos from one camera to another without tracking them again."""

from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from indexer.linking import link, mend
from indexer.survey import camera_picture
from trackcore.camera import Camera
from trackcore.errors import TrackgrepError
from trackcore.footage.picture import encode_jpeg
from trackcore.footage.reader import Footage
from trackcore.store import cameras, locations, tracks, videos
from trackcore.video import Video


def move(db: Connection, video: Video, camera: Camera) -> None:
    """The video's tracks get new ids, because a search index takes an id to mean one camera."""
    assert video.camera_id is not None
    own = [
        tracks.NewTrack(track.segment_in(video.id).trajectory, track.source_id, track.route)
        for track in tracks.of_video(db, video.id)
    ]
    old = cameras.get(db, video.camera_id)
    rezoned = video.rezoned(old.time_zone, camera.time_zone)
    moved = videos.save(db, replace(rezoned, camera_id=camera.id))
    tracks.replace(db, camera, video.id, own)
    link(db, camera, moved)
    mend(db, old, video)
    if camera.id not in cameras.with_pictures(db):
        # With its footage out of reach, the camera waits for a picture from the user.
        with suppress(TrackgrepError):
            footage = Footage.open(locations.file_of(db, video))
            cameras.set_picture(db, camera.id, encode_jpeg(camera_picture(footage)))
