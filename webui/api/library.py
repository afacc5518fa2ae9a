"""What the archive holds, and adding footage to it."""

from datetime import datetime
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from flask import request
from pydantic import BaseModel, Field

from trackgrep import (
    DETECTORS,
    TRACKERS,
    ConflictError,
    IndexOptions,
    NotFoundError,
    Status,
    TrackgrepError,
    display_name,
    display_path,
)
from trackgrep.checks.validation import Input, validated
from trackgrep.contents.removal import remember_ids
from trackgrep.methods import Methods, check_usable, methods, run_to_restore, videos_again
from webui.api.cameras import Changed
from webui.api.endpoints import Section
from webui.api.responses import safe_file_name
from webui.services.context import archive, services
from webui.services.jobs import Job

MAX_UPLOAD_BYTES = 8 * 2**30
"""Enforced by `webui.server`, before the body is received."""

# Built-in names only, because `module:Class` would let a request run code.
DetectorName = Literal[*DETECTORS.classes]  # type: ignore[valid-type]
TrackerName = Literal[*TRACKERS.classes]  # type: ignore[valid-type]
_METHOD_DESCRIPTION = (
    "See `GET /methods`. With either named, videos that others have tracked are indexed anew; "
    "with neither, they are left as they are."
)

section = Section("Library")


class Sources(BaseModel):
    """Where new footage may come from."""

    folders: list[str] = Field(description="Those named at start, and the folders in them.")
    most_upload_bytes: int
    is_watching: bool = Field(description="Their new files are indexed as they come.")


class Removal(BaseModel):
    undo: int | None = Field(description="For `POST /undo/{change}`, if it can be indexed again.")


class Start(Input):
    start: datetime | None = Field(
        description="The true time; without an offset, in the camera's zone. Null for undated."
    )


class Indexing(Input):
    camera: str | None = Field(
        None,
        min_length=1,
        max_length=200,
        description="The camera of every video. Without it, videos are grouped by what they show.",
    )
    detector: DetectorName | None = Field(None, description=_METHOD_DESCRIPTION)
    tracker: TrackerName | None = Field(None, description=_METHOD_DESCRIPTION)
    time_format: str | None = Field(
        None,
        min_length=1,
        max_length=200,
        description='How the names give the start, in strftime\'s codes: "%d-%m-%Y %H.%M.%S".',
    )


class MethodsOptions(Input):
    camera: str | None = Field(
        None, min_length=1, max_length=200, description="The camera that they are to be used on."
    )


class IndexRequest(Indexing):
    path: str = Field(max_length=4096, description="A file or folder within an allowed folder.")
    keep_cameras: bool = Field(
        False, description="Leave indexed videos in their cameras, so `camera` takes only new ones."
    )
    keep_removed: bool = Field(True, description="Leave out the videos that have been removed.")


class IndexPreview(BaseModel):
    videos_again: int = Field(description="Those that are due, or are by another method.")


class UploadOptions(Indexing):
    name: str = Field(min_length=1, max_length=255, description="The file's name.")


@section.route("GET", "/status")
def status() -> Status:
    """The cameras and videos, with why any video failed."""
    return archive().status()


@section.route("DELETE", "/videos/<id:video>")
def remove_video(video: int) -> Removal:
    """Forget a video and its tracks. Its file is deleted only if it was uploaded."""
    if all(each.id != video for each in archive().status().videos):
        raise NotFoundError(f"no video with the id {video} in this archive")
    queue = services().jobs
    run = run_to_restore(archive(), video, queue.default_choice)
    if run is None:
        archive().remove(video=video)
        return Removal(undo=None)
    await_ids = remember_ids(archive().store, video)
    archive().remove(video=video)

    def restore() -> None:
        await_ids()
        queue.submit_indexing(**run)

    return Removal(undo=services().changes.add(restore).undo)


@section.route("PUT", "/videos/<id:video>/start")
def set_start(video: int, body: Start) -> Changed:
    """Correct when a video starts. Its tracks keep their ids, and are joined anew to others."""
    with archive().noting_losses() as lost:
        archive().set_start(video, body.start)
    return Changed(lost=lost)


@section.route("GET", "/sources")
def sources() -> Sources:
    """The folders that may be indexed, and the limit on uploads."""
    folders = [display_path(path) for path in services().folders.list_allowed()]
    is_watching = services().jobs.is_watching
    return Sources(folders=folders, most_upload_bytes=MAX_UPLOAD_BYTES, is_watching=is_watching)


@section.route("GET", "/methods")
def list_methods(options: MethodsOptions) -> Methods:
    """The detectors and trackers, each with what stands in the way of using it now."""
    return methods(archive(), options.camera, services().jobs.default_choice)


@section.route("POST", "/jobs", status=202)
def index_folder(body: IndexRequest) -> Job:
    """Index a file or folder of the server in the background."""
    return services().jobs.submit_indexing(
        [services().folders.resolve_allowed(body.path)],
        keep_cameras=body.keep_cameras,
        keep_removed=body.keep_removed,
        **_run_options(body),
    )


@section.route("POST", "/jobs/preview")
def preview_indexing(body: IndexRequest) -> IndexPreview:
    """What `POST /jobs` with this body would do to the videos that are indexed already."""
    path, default = services().folders.resolve_allowed(body.path), services().jobs.default_choice
    is_named = body.detector or body.tracker
    choice = default.overridden(body.detector, body.tracker) if is_named else None
    return IndexPreview(videos_again=videos_again(archive(), path, choice))


@section.route("POST", "/jobs/due", status=202)
def index_due() -> Job:
    """Index again, in the background, the videos whose camera's areas to ignore have changed.

    It also fetches the model for those that were tracked by motion alone, and indexes them again.
    """
    jobs = services().jobs
    return jobs.submit_indexing(None, **jobs.default_choice.run_options())


@section.route("POST", "/uploads", status=202, consumes="application/octet-stream")
def index_upload(options: UploadOptions) -> Job:
    """Keep the video in the body, and index it in the background.

    The file stays in the archive's `uploads` folder, unless it cannot be indexed. If the server
    stops first, it is indexed at the next start.
    """
    _run_options(options)  # What cannot be indexed is refused before it is stored.
    name = safe_file_name(PureWindowsPath(options.name).name)
    file = archive().uploads.add(name, request.stream, options.model_dump(exclude={"name"}))
    try:
        return _submit_upload(file, options)
    except ConflictError:
        archive().uploads.delete(file)
        raise


def resume_uploads() -> None:
    """Queue the uploads that were waiting when the server last stopped."""
    for file, asked in archive().uploads.waiting().items():
        try:
            _submit_upload(file, validated(Indexing, asked))
        except TrackgrepError as error:
            services().jobs.list_as_failed("indexing", display_name(file), str(error))


def _submit_upload(file: Path, asked: Indexing) -> Job:
    settle = partial(archive().uploads.settle, file)
    return services().jobs.submit_indexing([file], settle, keep_cameras=True, **_run_options(asked))


@section.route("GET", "/jobs")
def jobs() -> list[Job]:
    """The jobs since the server started, oldest first.

    One runs at a time, at low priority. Of the finished, 200 are listed, and those that went wrong
    stay longest.
    """
    return services().jobs.snapshot()


@section.route("GET", "/jobs/<id:job>")
def job(job: int) -> Job:
    """One job."""
    return services().jobs.get(job)


@section.route("DELETE", "/jobs/<id:job>")
def cancel_job(job: int) -> None:
    """Cancel a job. The videos that an index run has finished stay."""
    services().jobs.cancel(job)


def _run_options(asked: Indexing) -> dict[str, Any]:
    """The arguments for `Archive.index`. Raises if the detector or tracker cannot be used now."""
    default = services().jobs.default_choice
    check_usable(archive(), asked.camera, default.overridden(asked.detector, asked.tracker))
    IndexOptions(time_format=asked.time_format, dry_run=True)  # Refuses a bad one before it waits.
    given = {"camera": asked.camera, "time_format": asked.time_format}
    return given | default.run_options(asked.detector, asked.tracker)
