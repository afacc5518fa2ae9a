"""Feeding videos through the pipeline's three steps on workers: survey, track each chunk, join.

Each step is a lazy stream of jobs that feeds the next, so only a few videos are in hand at once.
Jobs finish in any order, but each stream gives them back in the order in which they began.
"""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from indexer.commit.placement import TrackedVideo
from indexer.detect.protocol import Survey
from indexer.pipeline.survey import anywhere_in_motion, neighbourhood
from indexer.pipeline.track import ChunkTracks, plan_chunks, track_chunk
from indexer.plan.options import IndexOptions
from indexer.plan.planner import Entry
from indexer.run import tasks
from indexer.run.checkpoints import Checkpoint, Checkpoints
from indexer.run.growth import chunks_after
from indexer.run.report import Meter
from indexer.run.tasks import SurveyedVideo
from indexer.run.workers import Workers, finished, in_order
from trackcore.camera import Area
from trackcore.footage.reader import Footage
from trackcore.store.locations import Location

_log = logging.getLogger(__name__)

_CHECKED_EARLY = "fused", "background"
"""Detectors that are known to pass over still samples, without being built."""

_Key = TypeVar("_Key")
_Surveys = dict[Entry, Future[SurveyedVideo]]
"""The survey of a video that is due, and then those of its neighbours."""


@dataclass(frozen=True, slots=True)
class _ChunkJob:
    """`checkpoint` is where to save its tracks, unless they came from there or need no saving."""

    entry: Entry
    survey: Future[SurveyedVideo]
    checkpoint: Checkpoint | None = None
    is_last: bool = True


@dataclass(frozen=True, slots=True)
class Schedule:
    workers: Workers
    options: IndexOptions
    meter: Meter
    checkpoints: Checkpoints
    scanned: Mapping[Location, Footage | None]
    needs_picture: Callable[[Entry], bool]
    tracks_before_growth: Callable[[Entry, Survey], ChunkTracks | None]

    def tracked(self, entries: list[Entry]) -> Iterator[tuple[Entry, Future[TrackedVideo]]]:
        """Each entry that is due, camera by camera, with its tracks or the error that it met."""
        surveys = self._surveyed(self._neighbourhoods(entries))
        chunks = self._when_done(job for each in surveys for job in self._submit_chunks(each))
        videos = self._gathered(chunks)
        return self._when_done((job.entry, self._submit_join(job, own)) for job, own in videos)

    def _neighbourhoods(self, entries: list[Entry]) -> list[list[Entry]]:
        by_camera: dict[str, list[Entry]] = {}
        for entry in entries:
            by_camera.setdefault(entry.camera.name, []).append(entry)
        count = self.options.settings.parameters.chunks.neighbours
        return [
            neighbourhood(own, at, count)
            for own in by_camera.values()
            for at, entry in enumerate(own)
            if entry.is_due
        ]

    def _surveyed(self, neighbourhoods: list[list[Entry]]) -> Iterator[_Surveys]:
        """Each video is surveyed once, and its survey is kept while the window slides over it."""
        videos = dict.fromkeys(itertools.chain.from_iterable(neighbourhoods))
        coming = self._when_done((entry, self._submit_survey(entry)) for entry in videos)
        window: _Surveys = {}
        for entries in neighbourhoods:
            window |= itertools.islice(coming, len(set(entries) - set(window)))
            yield (window := {entry: window[entry] for entry in entries})

    def _submit_survey(self, entry: Entry) -> Future[SurveyedVideo]:
        _log.info("surveying %s", entry.path)
        place, params = entry.copies[0], self.options.settings.parameters
        own = entry.settings if entry.is_due else None
        is_checked = own and own.detector in _CHECKED_EARLY and own.parameters == params
        areas = _ignored_areas(entry) if is_checked else None
        task = partial(tasks.survey_video, place, self.scanned.get(place), entry.fps, params, areas)
        return self.workers.submit(task, self.options.stall_seconds_for(place.size))

    def _submit_chunks(self, surveys: _Surveys) -> Iterator[tuple[_ChunkJob, Future[Any]]]:
        """A failed survey stands in for the video's chunks, so its error takes the same way."""
        entry, survey = next(iter(surveys.items()))
        if survey.exception():
            yield _ChunkJob(entry, survey), survey
            return
        assert entry.settings is not None
        footage = survey.result().footage
        usable = [each.result().survey for each in surveys.values() if not each.exception()]
        if _are_within(list(surveys), entry.settings.parameters.background.absorbed_seconds):
            usable[0] = anywhere_in_motion(usable[0])
        areas, stillness = _ignored_areas(entry), survey.result().stillness
        chunks = plan_chunks(footage, entry.settings.parameters.chunks)
        if stored := self.tracks_before_growth(entry, survey.result().survey):
            chunks = chunks_after(stored.chunk, chunks, entry.settings.parameters.chunks)
            yield _ChunkJob(entry, survey, is_last=False), finished(stored)
        for chunk in chunks:
            job = partial(_ChunkJob, entry, survey, is_last=chunk is chunks[-1])
            on_progress = partial(self.meter.part_done, entry, chunk, 1 / len(chunks))
            checkpoint = self.checkpoints.of(list(surveys), chunk) if len(chunks) > 1 else None
            if checkpoint and (saved := checkpoint.load()):
                _log.info("resuming %s after %.0f s", entry.path, chunk.end)
                on_progress(1.0)
                yield job(), finished(saved)
            else:
                _log.info("tracking %s from %.0f to %.0f s", entry.path, chunk.start, chunk.end)
                task = partial(
                    track_chunk, footage, chunk, usable, entry.settings, areas, stillness=stillness
                )
                future = self.workers.submit(task, self.options.stall_seconds, on_progress)
                yield job(checkpoint), future

    @staticmethod
    def _gathered(
        chunks: Iterable[tuple[_ChunkJob, Future[ChunkTracks]]],
    ) -> Iterator[tuple[_ChunkJob, list[Future[ChunkTracks]]]]:
        """Each video's last job with all its chunks, which are saved as they come."""
        own = []
        for job, future in chunks:
            if job.checkpoint and not future.exception():
                job.checkpoint.save(future.result())
                # Read back, so that a resumed run joins the very same numbers.
                future = finished(job.checkpoint.load() or future.result())
            own.append(future)
            if job.is_last:
                yield job, own
                own = []

    def _submit_join(self, job: _ChunkJob, chunks: list[Future[ChunkTracks]]) -> Future[Any]:
        if failure := next((future for future in chunks if future.exception()), None):
            return failure
        task = partial(
            tasks.join_video,
            job.survey.result(),
            [future.result() for future in chunks],
            self.options.settings.parameters,
            self.needs_picture(job.entry),
        )
        return self.workers.submit(task, self.options.stall_seconds)

    def _when_done(
        self, jobs: Iterable[tuple[_Key, Future[Any]]]
    ) -> Iterator[tuple[_Key, Future[Any]]]:
        return in_order(jobs, 2 * self.workers.count, self.meter.tick)


def _are_within(entries: list[Entry], seconds: float) -> bool:
    """Whether all are dated, and start within so many seconds of the first."""
    first, *others = (entry.video.claimed_at or entry.video.started_at for entry in entries)
    return all(
        first and other and abs((other - first).total_seconds()) <= seconds for other in others
    )


def _ignored_areas(entry: Entry) -> Sequence[Area]:
    return () if entry.camera.is_panorama else entry.camera.ignored_areas
