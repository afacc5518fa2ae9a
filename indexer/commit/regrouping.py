"""Moving videos from one camera to another without tracking them again.

Their tracks keep their classes. The camera that takes them keeps its classifier or, if it has
none, gets theirs.
"""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from indexer.camera_motion.camera_path import CameraPath
from indexer.camera_motion.parameters import CameraMotionParameters
from indexer.camera_motion.picture import camera_picture, transform_between
from indexer.commit.dating import date_and_link, redate_around
from indexer.commit.linking import relink_around
from indexer.commit.placement import OffPictureError, Placement
from trackcore import ground
from trackcore.arrays import Floats
from trackcore.camera import Area, Camera
from trackcore.errors import ConflictError, TrackgrepError
from trackcore.footage.picture import decode_picture, encode_jpeg
from trackcore.footage.reader import Footage
from trackcore.store import (
    anchors,
    cameras,
    correcting,
    locations,
    poses,
    tentative,
    tracks,
    trainings,
    videos,
)
from trackcore.track import Segment, Track
from trackcore.video import Video


def move(db: Connection, chosen: Sequence[Video], old: Camera, camera: Camera) -> None:
    """Move videos of one camera. Their tracks keep their ids, labels and classes."""
    if (old.is_panorama or old.is_plan) and not videos.every(db, camera.id):
        camera = replace(camera, width=old.width, height=old.height, is_panorama=old.is_panorama)
        camera = replace(camera, ground=old.ground, is_plan=old.is_plan)
        camera = replace(camera, ground_points=old.ground_points)
        cameras.save(db, camera)
        cameras.set_picture(db, camera.id, cameras.picture(db, old.id))
    transform = _transform(db, old, camera)
    if old.hidden_areas:
        cameras.save(db, camera := _hiding_also(camera, old.hidden_areas, transform))
    # Imported tracks that cross videos could not be joined again.
    imported = {video.id for video in chosen if video.imported}
    for video in chosen:
        tracks.unlink(db, video.id, unless_within=imported)
    track_ids = [each for video in chosen for each in tracks.ids_in_video(db, video.id)]
    with trainings.keeping_classes(db, old.id, camera.id, track_ids):
        for video in chosen:
            own = poses.of_video(db, video.id)
            if (placement := Placement.by(transform, camera, own, video.seconds)) is None:
                raise OffPictureError(camera, f'"{video.name}"')
            _move(db, video, old, placement)
    for video in chosen:
        relink_around(db, old, video)
        redate_around(db, old, video)


def with_calibration_of(db: Connection, old: Camera, camera: Camera) -> Camera:
    """The camera with another's marked points, moved onto its picture, unless it has a ground."""
    if camera.ground or not old.ground_points:
        return camera
    fractions, metres = np.hsplit(np.array(old.ground_points), 2)
    moved = ground.transformed(_transform(db, old, camera), fractions).round(4)
    points = tuple(map(tuple, np.hstack([moved, metres]).tolist()))
    return replace(camera, ground=ground.fitted_ground(points, camera.aspect), ground_points=points)


def _hiding_also(camera: Camera, areas: Sequence[Area], transform: Floats) -> Camera:
    """What was hidden in a video stays hidden in its new camera."""
    corners = (ground.transformed(transform, np.array(area)).clip(0, 1).round(4) for area in areas)
    moved = (tuple((x, y) for x, y in each.tolist()) for each in corners)
    return replace(camera, hidden_areas=tuple(dict.fromkeys((*camera.hidden_areas, *moved))))


def _transform(db: Connection, old: Camera, camera: Camera) -> Floats:
    """From one camera's picture to the other's. Unless one is a panorama, it may be assumed."""
    if old.is_plan or camera.is_plan:
        if old.ground != camera.ground:
            raise ConflictError(
                f'"{old.name}" and "{camera.name}" are not plans of one extent; '
                "import the tracks into the other camera instead"
            )
        return np.eye(3)
    own, other = (cameras.picture(db, each.id) for each in (old, camera))
    found = (
        transform_between(decode_picture(own), decode_picture(other), CameraMotionParameters())
        if own and other
        else None
    )
    if found is None and (old.is_panorama or camera.is_panorama):
        raise OffPictureError(camera, f'"{old.name}"')
    return np.eye(3) if found is None else found


def _move(db: Connection, video: Video, old: Camera, placement: Placement) -> None:
    camera = placement.camera

    def parts(track: Track) -> list[Track]:
        if video.imported:  # They cannot be made again, so they are kept whole.
            whole = (replace(s, trajectory=placement.moved(s.trajectory)) for s in track.segments)
            return [replace(track, segments=tuple(whole))]
        on_picture = placement.parts_on_picture(track.trajectory)
        return [replace(track, segments=(Segment(video.id, 0.0, part),)) for part in on_picture]

    rezoned = video.rezoned(old.time_zone, camera.time_zone)
    moved = videos.save(db, replace(rezoned, camera_id=camera.id))
    with nullcontext() if video.imported else correcting.keeping_joins(db, video.id):
        poses.save(db, video.id, placement.poses)
        tracks.move(db, video.id, camera, parts)
    waiting = tentative.of_video(db, video.id).values()
    tentative.replace(db, video.id, placement.tentative_on_picture(waiting))
    anchors.move(db, video.sha256, placement.moved)
    date_and_link(db, camera, moved)
    if camera.id not in cameras.with_pictures(db):
        # With its footage out of reach, the camera waits for a picture from the user.
        with suppress(TrackgrepError):
            footage = Footage.open(locations.file_of(db, video))
            picture = camera_picture(
                footage, CameraPath(poses=placement.poses), CameraMotionParameters()
            )
            cameras.set_picture(db, camera.id, encode_jpeg(picture))
