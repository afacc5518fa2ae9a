"""Index runs and other long work in the background, one at a time.

Each runs in a `job_process`. A watch keeps its process from one run to the next, and takes turns
with the others.
"""

import itertools
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from trackgrep import (
    Archive,
    ConflictError,
    IndexReport,
    NotFoundError,
    Progress,
    display_name,
)
from trackgrep.methods import Choice
from webui.services.job_process import Work, job_process, watch_in_turns, work_once

logger = logging.getLogger(__name__)

MAX_WAITING_JOBS = 100
MAX_FINISHED_JOBS = 200

WATCH_REST_SECONDS = 30.0
"""How long a watch waits to start again, after a run of it has failed or has been cancelled."""

_CANCEL_POLL_SECONDS = 0.1

JobKind = Literal["indexing", "training", "describing", "summary", "changes"]


@dataclass(frozen=True, slots=True)
class Job:
    """Indexing has `progress` and then a `report`; any other `kind` has a `share` and a `result`.

    Either has a `problem` if it failed.
    """

    id: int
    kind: JobKind
    name: str
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    progress: Progress | None = None
    report: IndexReport | None = None
    share: float | None = None
    result: dict[str, Any] | None = None
    problem: str | None = None

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running")

    @property
    def had_trouble(self) -> bool:
        return self.state != "done" or bool(self.report and self.report.failed)


class JobQueue:
    """The jobs since the server started. Old ones are forgotten, first those that went well.

    Attributes:
        default_choice: the detector, tracker and model of a run that names none.
        default_time_format: how names give the time, for a run that does not say.
    """

    def __init__(self, archive: Archive) -> None:
        self.default_choice = Choice()
        self.default_time_format: str | None = None
        self._reopen = partial(Archive, archive.folder, db=archive.address)
        self._jobs: dict[int, Job] = {}
        self._cancelled: set[int] = set()
        self._closed = threading.Event()
        self._watcher: threading.Thread | None = None
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._runner = ThreadPoolExecutor(1)

    @property
    def is_watching(self) -> bool:
        return self._watcher is not None

    def snapshot(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def get(self, job_id: int) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise NotFoundError(f"no job {job_id}; jobs are forgotten when the server stops")

    def submit_indexing(
        self, paths: list[Path] | None, on_finish: Callable[[], None] | None = None, **options: Any
    ) -> Job:
        """Queue an index run, with the options of `Archive.index`."""
        name = "videos that are due" if paths is None else ", ".join(map(display_name, paths))
        options["time_format"] = options.get("time_format") or self.default_time_format
        return self.submit("indexing", name, partial(_index, paths, options), on_finish)

    def submit(
        self, kind: JobKind, name: str, work: Work, on_finish: Callable[[], None] | None = None
    ) -> Job:
        """Queue any work. `on_finish` is called when it is over, unless the queue is closed."""
        with self._lock:
            self._make_room()
            job = self._listed(kind, name)
        self._runner.submit(self._run, job, partial(self._supervise, job, work), on_finish)
        return job

    def watch(self, paths: list[Path], **options: Any) -> None:
        """Keep indexing new files, with the options of `Archive.watch`. Its last run is a job."""
        options["time_format"] = options.get("time_format") or self.default_time_format
        self._watcher = threading.Thread(
            target=self._keep_watching, args=(paths, options), daemon=True
        )
        self._watcher.start()

    def list_as_failed(self, kind: JobKind, name: str, problem: str) -> None:
        """List work that could not even be queued."""
        with self._lock:
            job = Job(next(self._ids), kind, name, "failed", problem=problem)
            self._jobs[job.id] = job

    def cancel(self, job_id: int) -> None:
        """Stop a job soon. The videos that it has finished stay."""
        with self._lock:
            self._cancelled.add((job := self.get(job_id)).id)
            if job.state == "waiting":
                self._jobs[job_id] = replace(job, state="cancelled")

    def close(self) -> None:
        self._closed.set()
        if self._watcher:
            self._watcher.join()
        self._runner.shutdown()

    def _listed(self, kind: JobKind, name: str) -> Job:
        job = Job(next(self._ids), kind, name)
        self._jobs[job.id] = job
        return job

    def _is_stopped(self, job: Job) -> bool:
        return self._closed.is_set() or job.id in self._cancelled

    def _make_room(self) -> None:
        finished = [job for job in self._jobs.values() if job.is_over]
        if len(self._jobs) - len(finished) >= MAX_WAITING_JOBS:
            raise ConflictError(f"{MAX_WAITING_JOBS} jobs are waiting; let some finish first")
        finished.sort(key=lambda job: job.had_trouble)
        for job in finished[:-MAX_FINISHED_JOBS]:
            del self._jobs[job.id]

    def _run(
        self, job: Job, supervise: Callable[[], Job], on_finish: Callable[[], None] | None
    ) -> None:
        outcome = replace(job, state="failed", problem="the job's process ended unexpectedly")
        try:
            with suppress(EOFError, ConnectionError):
                outcome = supervise()
            if on_finish and (job.id in self._cancelled or not self._closed.is_set()):
                on_finish()
        finally:
            self._jobs[job.id] = outcome

    def _supervise(self, job: Job, work: Work) -> Job:
        """Run the work in a child process, and return the finished job."""
        if self._is_stopped(job):
            return replace(job, state="cancelled")
        self._jobs[job.id] = replace(job, state="running")
        with job_process(self._reopen, partial(work_once, work)) as child:
            return self._follow(job, child)

    def _follow(self, job: Job, child: Connection) -> Job:
        """Record the progress that a child sends, and return the finished job."""
        self._jobs[job.id] = running = replace(job, state="running")
        while not self._is_stopped(job):
            match child.poll(_CANCEL_POLL_SECONDS) and child.recv():
                case Progress() as progress:
                    self._jobs[job.id] = replace(running, progress=progress)
                case float() as share:
                    self._jobs[job.id] = replace(running, share=share)
                case IndexReport() as report:
                    return replace(job, state="done", report=report)
                case BaseModel() as result:
                    return replace(job, state="done", result=result.model_dump(mode="json"))
                case str() as problem:
                    return replace(job, state="failed", problem=problem)
        return replace(job, state="cancelled")

    def _keep_watching(self, paths: list[Path], options: dict[str, Any]) -> None:
        name, last = ", ".join(map(display_name, paths)), None
        while not self._closed.is_set():
            main = partial(watch_in_turns, paths, options)
            with job_process(self._reopen, main, may_idle=True) as child:
                while not self._closed.is_set():
                    if not child.poll(_CANCEL_POLL_SECONDS):
                        continue
                    with self._lock:
                        job = self._listed("indexing", name)
                        self._jobs.pop(last.id if last else 0, None)
                    turn = partial(self._give_turn, job, child)
                    self._runner.submit(self._run, job, turn, None).result()
                    if (last := self._jobs.get(job.id, job)).state != "done":
                        break
            if last and last.problem:
                logger.warning("the watch has stopped, and will start again: %s", last.problem)
            self._closed.wait(WATCH_REST_SECONDS)

    def _give_turn(self, job: Job, child: Connection) -> Job:
        """To a watch that has spoken: to ask for its turn, or to say why it has stopped."""
        if problem := child.recv():
            return replace(job, state="failed", problem=problem)
        child.send(None)
        return self._follow(job, child)


def _index(
    paths: list[Path] | None,
    options: dict[str, Any],
    archive: Archive,
    on_progress: Callable[[Progress], None],
) -> IndexReport:
    return archive.index(paths, on_progress=on_progress, **options)
