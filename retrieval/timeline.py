"""One camera's videos on one axis of time."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np

from retrieval.index.shard import Shard
from trackcore.arrays import Floats, Ints
from trackcore.camera import Camera
from trackcore.video import State, Video

UNDATED_FROM = 1e11
"""Undated videos follow one another from here, later than any date."""


@dataclass(frozen=True, slots=True, eq=False)
class Timeline:
    """`origins[video_id]` is when the video starts: true seconds since 1970, if it is dated."""

    zone: ZoneInfo
    videos: dict[int, Video]
    origins: Floats

    @staticmethod
    def of(camera: Camera, videos: list[Video]) -> "Timeline":
        usable = {video.id: video for video in videos if video.state is not State.FAILED}
        origins = np.full(max((video.id for video in videos), default=0) + 1, UNDATED_FROM)
        next_undated = UNDATED_FROM
        for video in usable.values():
            if video.started_at:
                origins[video.id] = video.started_at.timestamp() + camera.clock_offset_seconds
            else:
                origins[video.id] = next_undated
                next_undated += video.seconds + 1
        return Timeline(ZoneInfo(camera.time_zone), usable, origins)

    def only(self, video_id: int | None) -> "Timeline":
        """With no footage but this video's, if one is given."""
        if video_id is None:
            return self
        return replace(self, videos={n: video for n, video in self.videos.items() if n == video_id})

    def positions(self, shard: Shard, rows: Ints, seconds: Floats) -> Floats:
        """Where times on these tracks' own clocks lie on the axis."""
        return self.origins[shard.video_ids[rows]] + seconds

    def moment(self, video_id: int, seconds: float) -> datetime | None:
        origin = float(self.origins[video_id])
        return datetime.fromtimestamp(origin + seconds, UTC) if origin < UNDATED_FROM else None

    def recorded(self, *, dated: bool) -> Floats:
        """(n, 2) the start and end of each dated video, or of each undated one counted from 0."""
        own = [video for video in self.videos.values() if bool(video.started_at) == dated]
        starts = self.origins[[video.id for video in own]] if dated else np.zeros(len(own))
        return np.column_stack([starts, starts + [video.seconds for video in own]])
