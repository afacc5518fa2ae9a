"""`Archive.changes`: when an area changed and stayed changed, and who was there."""

import itertools
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from retrieval.clips.changes import AreaPatch, ChangeFinder, Sample
from retrieval.clips.plan import is_at_hand
from retrieval.clips.playback import true_time
from retrieval.model.inputs import Id, Input, Points
from retrieval.model.query import AreaOrName, Filters, Instant
from retrieval.model.results import Answer, Moment
from retrieval.search.searcher import Searcher
from trackcore.arrays import Flags
from trackcore.boxes import gaps
from trackcore.camera import Camera, in_utc
from trackcore.errors import InvalidInputError, NotFoundError
from trackcore.footage.reader import Footage
from trackcore.poses import Poses
from trackcore.store import cameras, poses, tracks, videos
from trackcore.track import Trajectory, VideoSpan
from trackgrep.media.clips import Clips
from trackgrep.media.progress import throttled

MOST_CHANGES = 20
MOST_UNDATED_VIDEOS = 100
"""Each is searched by itself, however short it is."""

_MOST_WINDOWS = 120
_WINDOW_STAYS = 0.75
"""Windows start a quarter of a stay apart at the closest, so a whole one lies in any stay."""
_WINDOW_SPACINGS = 1 / 8
"""Windows that lie far apart are longer, so that key frames fill them."""
_MOST_TRACKS = 20_000
"""In a run of footage, for their visits to guide the search. Reading more would take too long."""
_AROUND_SECONDS = 3
"""A track was at a change if it was at the area within so long of it."""
_NEAR_FRACTION = 0.02
"""A track is at the area if its box is so near the area's."""
_FIRST = datetime.min.replace(tzinfo=UTC)


class ChangeQuery(Input):
    """Where and when to look for something that was left or taken."""

    camera: str | None = Field(default=None, description="Needed when the archive has several.")
    area: AreaOrName = Field(description="Close around the thing: corners, or a saved name.")
    since: Instant | None = Field(default=None, description="In the camera's zone, if it has none.")
    until: Instant | None = None
    video: Id | str | None = Field(default=None, description="A video's id, or its unique name.")
    stay_seconds: float = Field(
        default=20, ge=1, le=86_400, description="How long the area must stay as it has become."
    )


class SeenFrame(Answer):
    """One frame."""

    video_id: int
    video: str
    seconds: float = Field(description="From the start of `video`.")
    at: Moment | None = Field(description="The true time, where it is known.")


class Passer(Answer):
    """A track that was at the area when it changed. The times are on its own clock."""

    track: int
    track_start: float
    track_end: float


class Change(Answer):
    before: SeenFrame = Field(
        description="The last frame that is known to show the area as it was, undisturbed."
    )
    after: SeenFrame
    tracks: list[Passer]


class Changes(Answer):
    """The lasting changes of an area, earliest first."""

    camera: str
    area: list[tuple[float, float]]
    changes: list[Change]
    possible: list[Change] = Field(
        description="Within a stay of the start or end of what was searched, so perhaps a passer."
    )
    complete: bool = Field(description=f"False if there are more than {MOST_CHANGES}.")
    hours: float = Field(description="Of footage that was searched.")
    videos_missing: int = Field(description="Left out, for want of footage or of a date.")
    spacing_seconds: float = Field(description="What came and went in less may have been missed.")
    frames_read: int


class ChangeSearch:
    """A query that has been checked, and the footage that it covers. Only `run` reads frames."""

    def __init__(self, searcher: Searcher, clips: Clips, query: ChangeQuery) -> None:
        self._store, self._clips, self._stay = searcher.catalogue.store, clips, query.stay_seconds
        with self._store.reading() as db:
            self.camera = camera = cameras.choose(db, query.camera)
            self._runs, self._missing = _runs(db, camera, query)
        self._area = _corners(searcher, camera, query.area)
        if camera.is_panorama:
            raise InvalidInputError(f'"{camera.name}" pans, so it does not keep an area in view')
        if not self._runs:
            why = "; its files are missing, have moved or lack a date" if self._missing else ""
            raise NotFoundError(
                f'"{camera.name}" has no footage at hand in the time asked for{why}'
            )

    def run(self, on_progress: Callable[[float], None] | None = None) -> Changes:
        opened, patch, report = (
            lru_cache(2)(self._open),
            AreaPatch(self._area),
            throttled(on_progress),
        )

        def on_frame() -> None:
            report(sum(finder.searched_seconds for finder in finders) / seconds)

        finders = [ChangeFinder(run, opened, patch, on_frame) for run in self._runs]
        seconds = sum(finder.seconds for finder in finders)
        found = list(itertools.islice(self._changes(finders, seconds), MOST_CHANGES + 1))
        return Changes(
            camera=self.camera.name,
            area=list(self._area),
            changes=[change for change, is_sure in found[:MOST_CHANGES] if is_sure],
            possible=[change for change, is_sure in found[:MOST_CHANGES] if not is_sure],
            complete=len(found) <= MOST_CHANGES,
            hours=seconds / 3600,
            videos_missing=self._missing,
            spacing_seconds=round(max(finder.blind_seconds for finder in finders), 1),
            frames_read=sum(len(finder.samples) for finder in finders),
        )

    def _changes(
        self, finders: list[ChangeFinder], seconds: float
    ) -> Iterator[tuple[Change, bool]]:
        """Each change, and whether there is a stay of footage on both of its sides."""
        spacing = max(seconds / _MOST_WINDOWS, self._stay * (1 - _WINDOW_STAYS))
        window_seconds = max(spacing * _WINDOW_SPACINGS, self._stay * _WINDOW_STAYS)
        for run, finder in zip(self._runs, finders, strict=True):
            with self._store.reading() as db:
                quiet_times = _quiet_times(db, self._area, run, self._stay)
            for before, after in finder.changes(spacing, window_seconds, quiet_times):
                with self._store.reading() as db:
                    change = Change(
                        before=_seen_frame(db, self.camera, before),
                        after=_seen_frame(db, self.camera, after),
                        tracks=_passers(db, self._area, before, after),
                    )
                yield change, min(before.at, finder.seconds - after.at) >= self._stay

    def _open(self, video_id: int) -> tuple[Footage, Poses]:
        with self._store.reading() as db:
            video, placed = videos.get(db, video_id), poses.of_video(db, video_id)
        return self._clips.footage(video), placed


def _corners(searcher: Searcher, camera: Camera, area: Points | str) -> Points:
    if not isinstance(area, str):
        return area
    if corners := searcher.snapshot_for(Filters(camera=camera.name)).place(area).area:
        return corners
    raise InvalidInputError(f'area: "{area}" is a line, not an area')


def _runs(db: Connection, camera: Camera, query: ChangeQuery) -> tuple[list[list[VideoSpan]], int]:
    """The dated videos as one run of spans, each undated one alone, and how many are missing."""
    chosen = (
        [videos.choose(db, query.video, camera.id)] if query.video else videos.every(db, camera.id)
    )
    since, until = (at and in_utc(at, camera.time_zone) for at in (query.since, query.until))
    dated, undated, missing = [], [], 0
    for video in sorted(chosen, key=lambda video: (video.started_at or _FIRST, video.id)):
        start, end, origin = 0.0, video.seconds, camera.true_time(video.started_at)
        if origin and since:
            start = max((since - origin).total_seconds(), start)
        if origin and until:
            end = min((until - origin).total_seconds(), end)
        if start >= end:
            continue
        if not is_at_hand(db, video) or (not origin and (query.since or query.until)):
            missing += 1
        elif origin:
            dated.append(VideoSpan(video.id, start, end))
            since = origin + timedelta(seconds=end)  # Where files overlap, the earlier one counts.
        else:
            undated.append([VideoSpan(video.id, start, end)])
    if len(undated) > MOST_UNDATED_VIDEOS:
        raise InvalidInputError(
            f'"{camera.name}" has {len(undated):,} videos without a date, and '
            f"{MOST_UNDATED_VIDEOS} can be searched at once; name a video, or a time"
        )
    return [run for run in (dated, *undated) if run], missing


def _seen_frame(db: Connection, camera: Camera, sample: Sample) -> SeenFrame:
    video = videos.get(db, sample.video_id)
    at = true_time(video, camera, sample.seconds)
    return SeenFrame(video_id=video.id, video=video.name, seconds=round(sample.seconds, 3), at=at)


def _is_at(area: Points, trajectory: Trajectory) -> Flags:
    """For each point, whether its box is at the area."""
    corners = np.asarray(area)
    bounds = np.concatenate([corners.min(axis=0), corners.max(axis=0)])
    return gaps(trajectory.boxes, bounds) < _NEAR_FRACTION


def _quiet_times(
    db: Connection, area: Points, run: list[VideoSpan], shortest: float
) -> list[tuple[float, float]]:
    """When nobody was at the area between two visits, in seconds through the run."""
    if sum(tracks.count_in_video(db, span.video_id) for span in run) > _MOST_TRACKS:
        return []
    visited, passed = [np.empty(0)], 0.0
    for span in run:
        for track in tracks.during(db, span.video_id, span.start, span.end):
            own = track.segment_in(span.video_id).trajectory
            times = own.times[_is_at(area, own)].clip(span.start, span.end)
            visited.append(times - span.start + passed)
        passed += span.end - span.start
    times = np.sort(np.concatenate(visited))
    return [(times[i], times[i + 1]) for i in np.flatnonzero(np.diff(times) >= shortest)]


def _passers(db: Connection, area: Points, before: Sample, after: Sample) -> list[Passer]:
    spans = [(before.video_id, before.seconds, after.seconds)]
    if before.video_id != after.video_id:
        spans = [(before.video_id, before.seconds, np.inf), (after.video_id, 0, after.seconds)]
    passers = {}
    for video_id, first, last in spans:
        start, end = (
            first - _AROUND_SECONDS,
            min(last, videos.get(db, video_id).seconds) + _AROUND_SECONDS,
        )
        for track in tracks.during(db, video_id, start, end):
            segment = track.segment_in(video_id)
            own = segment.trajectory
            meanwhile = own.at(own.times.clip(start, end))
            if _is_at(area, meanwhile).any():
                begins, ends = (meanwhile.times[[0, -1]] + segment.offset_seconds).round(3)
                passers[track.id] = Passer(track=track.id, track_start=begins, track_end=ends)
    return list(passers.values())
