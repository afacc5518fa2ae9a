"""Bringing a video's paths from its own canvas onto its camera's picture."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from sqlalchemy import Connection

from indexer.camera_motion.camera_path import CameraPath, Motion
from indexer.camera_motion.homography import share_within
from indexer.camera_motion.picture import camera_picture, transform_between
from indexer.frames import planes
from indexer.pipeline.parameters import Parameters
from indexer.pipeline.survey import follow_camera
from trackcore.arrays import Floats, Pixels
from trackcore.camera import Camera
from trackcore.errors import ConflictError
from trackcore.footage.picture import decode_picture, encode_jpeg
from trackcore.footage.reader import Footage
from trackcore.poses import Poses
from trackcore.store import cameras, videos
from trackcore.store.tracks import NewTrack
from trackcore.track import Trajectory
from trackcore.video import BlindSpan

# Of a video's frames, on average over so many times: the share that must lie on the camera's
# picture, and the share below which the user is told that paths are left out.
_LEAST_SHARE = 0.5
_FULL_SHARE = 0.8
_MOMENTS = 50

_decoded_once = lru_cache(maxsize=1)(decode_picture)
"""A camera's videos come one after another, and each is compared with its picture."""


class OffPictureError(ConflictError):
    def __init__(self, camera: Camera, subject: str = "the video") -> None:
        super().__init__(
            f'most of what {subject} shows is not on the picture of the camera "{camera.name}", '
            "so their paths cannot be compared; it needs a camera of its own"
        )


@dataclass(frozen=True, eq=False)
class View:
    """What one video shows.

    Attributes:
        background: a grey picture of it, which serves if the camera does not move.
        ready_jpeg: its picture as a JPEG, if a worker has made that already.
    """

    footage: Footage
    camera_path: CameraPath
    background: Pixels
    params: Parameters
    ready_jpeg: bytes | None = None

    @classmethod
    def of(cls, footage: Footage) -> Self:
        """For tracks that were made elsewhere. None may be lost, so all frames need a place."""
        params = Parameters()
        seen, camera_path = follow_camera(footage, params)
        if camera_path.motion == Motion.PANNING and camera_path.warning(params.camera_motion):
            camera_path = CameraPath(Motion.ROAMING)
        return cls(footage, camera_path, planes.split(seen.background)[0], params)

    @cached_property
    def jpeg(self) -> bytes:
        return self.ready_jpeg or encode_jpeg(
            camera_picture(self.footage, self.camera_path, self.params.camera_motion)
        )

    @property
    def size(self) -> tuple[int, int]:
        return self.camera_path.panorama_size or (self.footage.width, self.footage.height)

    def transform_to(self, db: Connection, camera: Camera) -> Floats | None:
        """The transform from its picture to the camera's, if they show the same scene."""
        jpeg = cameras.picture(db, camera.id)
        if jpeg is None or self.camera_path.motion == Motion.ROAMING:
            return None
        own = self.background if self.camera_path.is_plain else decode_picture(self.jpeg)
        return transform_between(own, _decoded_once(jpeg), self.params.camera_motion)

    def placed(self, transform: Floats | None, camera: Camera) -> "Placement | None":
        if transform is None:
            return None
        return Placement.by(transform, camera, self.camera_path.poses, self.footage.clock.seconds)


@dataclass(frozen=True, slots=True, eq=False)
class TrackedVideo:
    """A video's finished tracks, on its own canvas."""

    view: View
    tracks: list[NewTrack]
    tentative: list[NewTrack]
    damaged_frames: int
    blind_spans: tuple[BlindSpan, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Placement:
    """Where a video's own picture lies on a camera's.

    Attributes:
        transform: between their fractions.
        poses: the video's, on the camera's picture.
        share: how much of the frames lies on it, on average.
    """

    camera: Camera
    transform: Floats
    poses: Poses
    share: float = 1.0

    @classmethod
    def by(cls, transform: Floats, camera: Camera, own: Poses, seconds: float) -> Self | None:
        """None if it leaves too much of the video off the picture."""
        poses = own.followed_by(transform)
        moments = poses.at(np.linspace(0, seconds, _MOMENTS if len(poses) > 1 else 1))
        share = float(np.mean([share_within(pose, (1, 1), (1, 1)) for pose in moments]))
        return cls(camera, transform, poses, share) if share >= _LEAST_SHARE else None

    def moved(self, trajectory: Trajectory) -> Trajectory:
        return Poses.of([0.0], [self.transform]).on_picture(trajectory)

    def parts_on_picture(self, trajectory: Trajectory) -> list[Trajectory]:
        """The parts of it that lie on the picture. A search would take the rest for its edge."""
        moved = self.moved(trajectory)
        if moved is trajectory:
            return [moved]
        touches = ((moved.boxes[:, 2:] > 0) & (moved.boxes[:, :2] < 1)).all(axis=1)
        ends = np.flatnonzero(np.diff(touches, prepend=False, append=False)).reshape(-1, 2)
        return [moved[start:end] for start, end in ends if moved.seen[start:end].sum() > 1]

    def tentative_on_picture(self, tentative: Iterable[NewTrack]) -> list[NewTrack]:
        """None on a panorama, where they might lie in an area that is to be ignored."""
        if self.camera.is_panorama:
            return []
        return [
            replace(track, trajectory=part)
            for track in tentative
            for part in self.parts_on_picture(track.trajectory)
        ]

    def warning(self) -> str | None:
        if self.share >= _FULL_SHARE:
            return None
        return (
            f"{1 - self.share:.0%} of what it shows lies beyond the camera's picture, where paths "
            "are left out; index it with a new --camera, and merge the old one into that"
        )


def place(db: Connection, camera: Camera, view: View, sha256: str) -> Placement | None:
    """Place a video on a camera's picture or, if no other needs that, give the camera its own.

    Without a panorama on either side, a view that is not recognised is taken to be the same.
    """
    pans, transform = view.camera_path.motion == Motion.PANNING, view.transform_to(db, camera)
    if transform is None and not (pans or camera.is_panorama):
        transform = np.eye(3)
    placement = view.placed(transform, camera)
    suits = placement is not None and pans == camera.is_panorama
    if not (suits or videos.has_others(db, camera.id, sha256)):
        camera = replace(camera, width=view.size[0], height=view.size[1], is_panorama=pans)
        if camera.ground_points:  # They were marked on the picture that goes.
            camera = replace(camera, ground=None, ground_points=())
        cameras.save(db, camera)
        cameras.set_picture(db, camera.id, view.jpeg)
        return Placement(camera, np.eye(3), view.camera_path.poses)
    if placement and camera.id not in cameras.with_pictures(db):
        cameras.set_picture(db, camera.id, view.jpeg)
    return placement
