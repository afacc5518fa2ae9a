"""What the archive holds, and adding footage to it."""

import os
from pathlib import Path, PureWindowsPath

from flask import request
from pydantic import BaseModel, Field

from trackgrep import ConflictError, NotFoundError, Status
from webui.api.endpoints import Input, Section
from webui.api.files import plain_name
from webui.jobs import Job
from webui.site import archive, site

MOST_UPLOAD_BYTES = 8 * 2**30
"""Enforced by `webui.intake`, before the body is received."""

section = Section("Library")


class Sources(BaseModel):
    """Where new footage may come from."""

    folders: list[str] = Field(description="Those named at start, and the folders in them.")
    most_upload_bytes: int


class ForCamera(Input):
    camera: str | None = Field(
        None,
        min_length=1,
        max_length=200,
        description="The camera of every video. Without it, videos are grouped by what they show.",
    )


class IndexRequest(ForCamera):
    path: str = Field(max_length=4096, description="A file or folder within an allowed folder.")


class UploadOptions(ForCamera):
    name: str = Field(min_length=1, max_length=255, description="The file's name.")


@section.route("GET", "/status")
def status() -> Status:
    """The cameras and videos, with why any video failed."""
    return archive().status()


@section.route("DELETE", "/videos/<id:video>")
def remove_video(video: int) -> None:
    """Forget a video and its tracks. Its file is deleted only if it was uploaded."""
    known = next((each for each in archive().status().videos if each.id == video), None)
    if known is None:
        raise NotFoundError(f"no video with the id {video} in this archive")
    archive().remove(video=video)
    for file in known.files:
        site().folders.drop_upload(Path(file))


@section.route("GET", "/sources")
def sources() -> Sources:
    """The folders that may be indexed, and the limit on uploads."""
    folders = [os.fsencode(path).decode(errors="replace") for path in site().folders.choices()]
    return Sources(folders=folders, most_upload_bytes=MOST_UPLOAD_BYTES)


@section.route("POST", "/jobs", status=202)
def index_folder(body: IndexRequest) -> Job:
    """Index a file or folder of the server in the background."""
    return site().jobs.start([site().folders.checked(body.path)], body.camera)


@section.route("POST", "/uploads", status=202, consumes="application/octet-stream")
def index_upload(options: UploadOptions) -> Job:
    """Keep the video in the body, and index it in the background.

    The file stays in the archive's `uploads` folder, unless it cannot be indexed.
    """
    own, folders = archive(), site().folders
    name = plain_name(PureWindowsPath(options.name).name)
    file = folders.save_upload(name, request.stream)

    def drop_if_unused() -> None:
        used = {Path(f) for video in own.status().videos if video.camera for f in video.files}
        if file not in used:
            folders.drop_upload(file)

    try:
        return site().jobs.start([file], options.camera, then=drop_if_unused)
    except ConflictError:
        folders.drop_upload(file)
        raise


@section.route("GET", "/jobs")
def jobs() -> list[Job]:
    """The index runs since the server started, oldest first."""
    return site().jobs.every()


@section.route("GET", "/jobs/<id:job>")
def job(job: int) -> Job:
    """One index run."""
    return site().jobs.get(job)


@section.route("DELETE", "/jobs/<id:job>")
def cancel_job(job: int) -> None:
    """Cancel an index run. The videos that it has finished stay."""
    site().jobs.cancel(job)
