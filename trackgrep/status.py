"""What an archive holds."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from trackcore.camera import Area, Camera
from trackcore.files import display_path
from trackcore.store import cameras, locations, tracks, videos
from trackcore.video import State, Video


@dataclass(frozen=True, slots=True)
class VideoStatus:
    """One video. `started_at` is in UTC, with the camera's clock offset applied."""

    id: int
    name: str
    camera: str | None
    state: State
    reason: str | None
    tracks: int
    seconds: float
    started_at: datetime | None
    start_source: str | None
    has_footage: bool
    imported: bool
    files: list[str]


@dataclass(frozen=True, slots=True)
class CameraStatus:
    """One camera. `first` and `last` bound those of its videos that are dated."""

    id: int
    name: str
    width: int
    height: int
    has_picture: bool
    time_zone: str
    clock_offset_seconds: float
    ignored_areas: tuple[Area, ...]
    videos: int
    tracks: int
    hours: float
    first: datetime | None
    last: datetime | None


@dataclass(frozen=True, slots=True)
class Status:
    cameras: list[CameraStatus]
    videos: list[VideoStatus]
    tracks: int


def status_of(db: Connection) -> Status:
    by_id = {camera.id: camera for camera in cameras.every(db)}
    files: dict[int, list[str]] = {}
    for location, video_id in locations.every(db).items():
        files.setdefault(video_id, []).append(display_path(location.path))
    per_video, per_camera = tracks.count_by_video(db), tracks.count_by_camera(db)
    listed = [
        _video(video, by_id.get(video.camera_id or 0), per_video, files.get(video.id, []))
        for video in videos.every(db)
    ]
    pictured = cameras.with_pictures(db)
    summaries = [
        _camera(camera, listed, per_camera.get(camera.id, 0), camera.id in pictured)
        for camera in by_id.values()
    ]
    return Status(summaries, listed, sum(per_camera.values()))


def _video(
    video: Video, camera: Camera | None, counts: dict[int, int], files: list[str]
) -> VideoStatus:
    return VideoStatus(
        id=video.id,
        name=video.name,
        camera=camera.name if camera else None,
        state=video.state,
        reason=video.reason,
        tracks=counts.get(video.id, 0),
        seconds=video.seconds,
        started_at=camera.true_time(video.started_at) if camera else None,
        start_source=video.start_source,
        has_footage=video.has_footage,
        imported=video.imported,
        files=files,
    )


def _camera(
    camera: Camera, listed: list[VideoStatus], track_count: int, has_picture: bool
) -> CameraStatus:
    own = [video for video in listed if video.camera == camera.name]
    spans = [(v.started_at, timedelta(seconds=v.seconds)) for v in own if v.started_at]
    return CameraStatus(
        id=camera.id,
        name=camera.name,
        width=camera.width,
        height=camera.height,
        has_picture=has_picture,
        time_zone=camera.time_zone,
        clock_offset_seconds=camera.clock_offset_seconds,
        ignored_areas=camera.ignored_areas,
        videos=len(own),
        tracks=track_count,
        hours=sum(video.seconds for video in own) / 3600,
        first=min((start for start, _ in spans), default=None),
        last=max((start + length for start, length in spans), default=None),
    )
