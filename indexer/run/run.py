"""One index run: read the new files, plan, track what is due, and record each as it finishes.

The pipeline's steps bring numba and SciPy, so they are imported only once there is work for them.
"""

import itertools
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout
from sqlalchemy import Connection

from indexer.commit.locations import record_failure, record_locations
from indexer.isolation import WorkerLostError
from indexer.networks import default_model
from indexer.plan.discovery import Found
from indexer.plan.identity import identify
from indexer.plan.options import IndexOptions
from indexer.plan.planner import (
    Entry,
    is_in_range,
    may_be_in_range,
    plan,
    plan_due,
    with_neighbours,
)
from indexer.plan.probe import Probe
from indexer.run.report import FileReport, IndexReport, Meter, Progress
from indexer.run.workers import InProcess, LocalPool, Workers, in_order
from trackcore.archive_folder import ArchiveFolder
from trackcore.camera import Camera
from trackcore.errors import ConflictError, FootageError, NotFoundError, TrackgrepError
from trackcore.files import absolute, display_path, natural_order
from trackcore.store import cameras, inventory, locations, removals, tracks, videos
from trackcore.store.database import Store
from trackcore.store.locations import Location
from trackcore.store.losses import noting_losses
from trackcore.video import State, Video

if TYPE_CHECKING:
    from indexer.commit.placement import TrackedVideo
    from indexer.detect.protocol import Survey
    from indexer.pipeline.track import ChunkTracks

_log = logging.getLogger(__name__)

SUSPECT_BYTES = 1_000_000
"""A file of an unknown kind that is this large may be footage in a recorder's own format."""


def index_files(
    store: Store,
    found: Found | None,
    options: IndexOptions,
    on_progress: Callable[[Progress], None] | None,
    warm: Workers | None = None,
) -> IndexReport:
    """Index the files that were found or, with None, the archive's videos that are due again.

    Args:
        warm: a watch's workers, since starting new ones takes longer than a short file does.
            Such a run waits for another to end, where others are refused.
    """
    with (
        _run_lock(store.paths, waits=warm is not None),
        nullcontext(warm) if warm else closing(workers_for(options)) as workers,
    ):
        return _Run(store, options, workers, on_progress).index(found, is_watching=bool(warm))


@contextmanager
def _run_lock(layout: ArchiveFolder, *, waits: bool) -> Iterator[None]:
    try:
        held = FileLock(layout.run_lock).acquire(blocking=waits)
    except Timeout:
        raise ConflictError(
            "another index run is using this archive; wait until it ends, or stop it"
        ) from None
    with held:
        yield


def workers_for(options: IndexOptions) -> Workers:
    if options.scheduler:
        from indexer.run.cluster import Cluster

        return Cluster(options.scheduler)
    return LocalPool(options.workers) if options.workers else InProcess()


class _Run:
    def __init__(
        self,
        store: Store,
        options: IndexOptions,
        workers: Workers,
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        self._store, self._options, self._workers = store, options, workers
        self._on_progress = on_progress
        self._report = IndexReport()
        self._displaced: list[Video] = []
        with store.reading() as db:
            # Even a run that brings removed videos back respects what is removed while it runs.
            self._removals_after = 0 if options.keep_removed else removals.latest_id(db)

    def index(self, found: Found | None, *, is_watching: bool) -> IndexReport:
        recordings, new = ([], {}) if found is None else self._read(found)
        entries, due = self._plan(recordings, has_paths=found is not None)
        if self._gets_model(entries + due, has_paths=found is not None):
            entries, due = self._plan(recordings, has_paths=found is not None)
        self._relocate(entries, new)
        self._redate([entry for entry in entries if entry.new_claim])
        entries += due
        for entry in entries:
            self._report.unchanged += len(entry.copies) - entry.is_due
            self._report.tracked_otherwise += entry.is_tracked_otherwise and not entry.awaits_model
            if entry.is_due and not is_in_range(entry, self._options):
                entry.is_due = False
                self._report.outside_range += 1
        if self._options.dry_run:
            self._report.indexed = [
                _reported(e, e.video, e.camera, None) for e in entries if e.is_due
            ]
        elif any(entry.is_due for entry in entries):
            with self._noting_losses():
                self._track(entries, recordings)
        with self._store.reading() as db:
            self._report.displaced = [
                video.name for video in self._displaced if not locations.of_video(db, video.id)
            ]
            met = {e.video.id for e in entries} | {f.video_id or 0 for f in self._report.indexed}
            alone = inventory.ids_by_motion_alone(db, among=met if is_watching else None)
            self._report.by_motion_alone = len(alone)
        return self._report

    def _read(self, found: Found) -> tuple[list[Probe], dict[Location, bool]]:
        """The recordings among the files, in order, and the files that were new."""
        self._report.passed_over = found.passed_over
        for path, reason in found.unreadable.items():
            self._fail(absolute(path), FootageError(reason))
        if not self._options.dry_run:
            self._forget_deleted_failures()
        known, new = self._known_and_new(found)
        probes = known + self._probe(new) if new else known
        with self._store.reading() as db:
            files = identify(db, probes, self._removals_after)
        self._report.removed += len(files.removed)
        self._report.shorter_copies = [display_path(p.location.path) for p in files.shorter_copies]
        return sorted(files.recordings, key=lambda p: natural_order(p.location.path)), new

    def _plan(self, recordings: list[Probe], *, has_paths: bool) -> tuple[list[Entry], list[Entry]]:
        """The entries of the recordings, and those of the archive's other videos that are due."""
        with self._store.reading() as db:
            entries = plan(db, recordings, self._options)
            return entries, plan_due(db, entries, self._options, only_uploads=has_paths)

    def _gets_model(self, entries: list[Entry], *, has_paths: bool) -> bool:
        """Download the default model if a video awaits it. Returns whether it has come."""
        options = self._options
        if options.dry_run or not any(e.awaits_model and is_in_range(e, options) for e in entries):
            return False
        meter = Meter(
            "downloading", {default_model.NAME: default_model.SIZE_BYTES}, self._on_progress
        )

        def advance(share: float) -> None:
            meter.part_done(default_model.NAME, None, 1, share)
            meter.tick()

        retry_seconds = options.model_retry_seconds if has_paths else 0
        try:
            default_model.fetch_model(advance, retry_seconds=retry_seconds)
        except NotFoundError as error:
            self._report.model_problem = str(error)
            return False
        self._options = replace(options)  # Its settings remember that there was no model.
        return True

    def _known_and_new(self, found: Found) -> tuple[list[Probe], dict[Location, bool]]:
        """Splits the files into those that the archive knows unchanged, and those to be read."""
        with self._store.reading() as db:
            id_at = locations.known_among(db, found.videos)
            by_id = {video.id: video for video in videos.with_ids(db, id_at.values())}
            removed = removals.at(db, self._removals_after, (place.path for place in found.videos))
            offsets = [abs(camera.clock_offset_seconds) for camera in cameras.every(db)]
        removed_from = {each.location for each in removed}
        largest_offset = timedelta(seconds=max(offsets, default=0))
        known, new = [], {}
        for location, claims_video in found.videos.items():
            video = by_id.get(id_at.get(location, 0))
            if video and video.state == State.FAILED:
                self._report.failed.append(_failed(location.path, video.reason))
            elif video and video.has_footage:
                known.append(Probe(location, video.sha256, video.seconds))
            elif location in removed_from:
                self._report.removed += 1
            elif may_be_in_range(location.path, self._options, largest_offset):
                new[location] = claims_video
            else:
                self._report.outside_range += 1
        return known, new

    def _forget_deleted_failures(self) -> None:
        with self._store.reading() as db:
            failed_at = locations.of_videos(db, [video.id for video in videos.failed(db)])
        for place, video_id in failed_at.items():
            if place.path.parent.is_dir() and not os.path.lexists(place.path):
                with self._store.writing() as db:
                    videos.remove(db, video_id)

    def _probe(self, new: dict[Location, bool]) -> list[Probe]:
        from indexer.run import tasks

        options = self._options
        meter = Meter("reading", {location: location.size for location in new}, self._on_progress)
        probe = partial(tasks.probe, fps=options.fps, with_view=options.camera is None)
        submitted = (
            (
                place,
                self._workers.submit(partial(probe, place), options.stall_seconds_for(place.size)),
            )
            for place in new
        )
        probes: list[Probe] = []
        for location, future in in_order(submitted, 4 * self._workers.count, meter.tick):
            if (error := future.exception()) is None:
                probes += filter(None, [future.result()])
                self._report.own_videos += future.result() is None
            elif new[location] or type(error) is not FootageError:
                lasts = type(error) is FootageError
                self._fail(location.path, error, location if lasts else None)
            elif location.size >= SUSPECT_BYTES:
                self._report.suspects.append(display_path(location.path))
            else:
                self._report.passed_over += 1
            meter.file_done(location)
        return probes

    def _relocate(self, entries: list[Entry], new: dict[Location, bool]) -> None:
        # A file that has grown counts as known only once its new part is stored.
        same = [entry for entry in entries if entry.video.id and not entry.has_grown]
        moved = [(copy, entry.video.id) for entry in same for copy in entry.copies if copy in new]
        if moved and not self._options.dry_run:
            with self._store.writing() as db:
                self._displaced += record_locations(db, moved)

    def _redate(self, entries: list[Entry]) -> None:
        """A new start needs no new tracks."""
        if self._options.dry_run or not entries:
            return
        from indexer.commit.dating import change_claim

        with self._store.writing() as db:
            for entry in entries:
                assert entry.new_claim is not None
                for video in videos.with_ids(db, [entry.video.id]):
                    change_claim(db, cameras.get(db, video.camera_id or 0), video, entry.new_claim)
            for entry in entries:
                for video in videos.with_ids(db, [entry.video.id]):
                    is_moved = entry.stored and entry.stored.started_at != video.started_at
                    if is_moved and not entry.is_due:
                        count = tracks.count_in_video(db, video.id)
                        self._report.redated.append(_reported(entry, video, entry.camera, count))

    def _track(self, entries: list[Entry], recordings: list[Probe]) -> None:
        from indexer.run.checkpoints import Checkpoints
        from indexer.run.schedule import Schedule

        checkpoints = Checkpoints(self._store.paths)
        lengths = {entry: entry.video.seconds for entry in entries if entry.is_due}
        meter = Meter("tracking", lengths, self._on_progress)
        with self._store.reading() as db:
            entries = with_neighbours(db, entries, self._options.parameters.chunks.neighbours)
            with_pictures = cameras.with_pictures(db)
            with_picture = {
                camera.name for camera in cameras.every(db) if camera.id in with_pictures
            }
        schedule = Schedule(
            self._workers,
            self._options,
            meter,
            checkpoints,
            {probe.location: probe.footage for probe in recordings},
            lambda entry: entry.camera.name not in with_picture,
            self._tracks_before_growth,
        )
        for entry, future in schedule.tracked(entries):
            if error := future.exception():
                self._fail(entry.path, error)
            else:
                if camera := self._commit(entry, future.result()):
                    with_picture.add(camera.name)
                checkpoints.discard(entry)
            meter.file_done(entry)
        with self._store.reading() as db:
            found = (tracks.ids_in_video(db, file.video_id or 0) for file in self._report.indexed)
            self._report.tracks = len(set(itertools.chain.from_iterable(found)))
            self._report.indexed = _with_final_starts(db, self._report.indexed)

    def _tracks_before_growth(self, entry: Entry, survey: "Survey") -> "ChunkTracks | None":
        from indexer.run.growth import tracks_before_growth

        with self._store.reading() as db:
            return tracks_before_growth(db, entry, survey)

    def _commit(self, entry: Entry, tracked: "TrackedVideo") -> Camera | None:
        from indexer.commit.placement import OffPictureError
        from indexer.commit.writing import store_tracks

        try:
            with self._store.writing() as db:
                committed = store_tracks(db, entry, tracked)
                count = tracks.count_in_video(db, committed.video.id) if committed else 0
        except OffPictureError as error:
            self._fail(entry.path, error)
            return None
        if committed is None:
            self._report.removed += 1
            return None
        video, camera = committed.video, committed.camera
        self._displaced += committed.displaced
        _log.info("stored %d tracks of %s in the camera %s", count, entry.path, camera.name)
        self._report.indexed.append(_reported(entry, video, camera, count))
        return camera

    @contextmanager
    def _noting_losses(self) -> Iterator[None]:
        with noting_losses(self._store) as lost:
            yield
        self._report.lost_labels, self._report.lost_marks = lost.labels, lost.marks
        self._report.lost_corrections = lost.corrections
        self._report.lost_track_corrections = lost.track_corrections
        self._report.displaced_labels = lost.displaced

    def _fail(
        self, path: Path, error: BaseException, until_changed: Location | None = None
    ) -> None:
        reason = _reason(error)
        _log.debug("%s failed", path, exc_info=error)
        self._report.failed.append(_failed(path, reason))
        if not self._options.dry_run:
            with self._store.writing() as db:
                record_failure(db, path, reason, until_changed)


def _reason(error: BaseException) -> str:
    """One line. A bug, in our code or in a user's detector, is named with its type."""
    if isinstance(error, TrackgrepError | WorkerLostError):
        return " ".join(str(error).split())
    return " ".join(f"{type(error).__name__}: {error} (--verbose shows where)".split())


def _failed(path: Path, reason: str | None) -> FileReport:
    return FileReport(file=display_path(path), state=State.FAILED, reason=reason)


def _with_final_starts(db: Connection, files: list[FileReport]) -> list[FileReport]:
    """A video that was stored later in the run may have changed them."""
    camera_with = {camera.id: camera for camera in cameras.every(db)}
    starts: dict[int | None, dict[str, Any]] = {
        video.id: {
            "started_at": camera_with[video.camera_id or 0].true_time(video.started_at),
            "start_source": video.start_source,
            "start_note": video.start_note,
        }
        for video in videos.with_ids(db, (file.video_id or 0 for file in files))
    }
    return [replace(file, **starts.get(file.video_id, {})) for file in files]


def _reported(entry: Entry, video: Video, camera: Camera, track_count: int | None) -> FileReport:
    return FileReport(
        file=display_path(entry.path),
        state=None if track_count is None else video.state,
        reason=video.reason,
        camera=camera.name,
        moved_from=entry.moved_from,
        on_panorama=camera.is_panorama,
        video_id=video.id or None,
        tracks=track_count or 0,
        seconds=video.seconds,
        started_at=camera.true_time(video.started_at),
        start_source=video.start_source,
        start_note=video.start_note,
        time_zone=camera.time_zone,
    )
