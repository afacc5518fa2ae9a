"""Summary videos, and the moments at which an area changed."""

import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from flask import Response
from pydantic import BaseModel, Field, Json

from trackgrep import Archive, ChangeQuery, Changes, NotFoundError, Query, Summary
from trackgrep.checks.validation import Area, Input
from trackgrep.media.changes import ChangeSearch
from trackgrep.media.summaries import Form, chosen_matches
from webui.api import responses
from webui.api.endpoints import Section
from webui.services.context import archive, services
from webui.services.jobs import Job, JobKind

section = Section("Review")


class SummaryRequest(Input):
    query: Query
    form: Form = Field(
        "synopsis", description="Objects from different times together, or one after another."
    )


class FrameOptions(Input):
    seconds: float = Field(description="From the video's first frame.")
    area: Json[Area] | None = Field(None, description="Corners [x, y] to outline, as JSON.")


class _MadeSummary(BaseModel):
    summary: str
    """The stem of its two files in the cache."""


@section.route("POST", "/summaries", status=202)
def make_summary(body: SummaryRequest) -> Job:
    """Make a summary video of a query's close matches, in the background. It is not redacted."""
    camera = chosen_matches(archive().every_match(body.query, wait=False))[0].camera
    return services().jobs.submit("summary", f"{body.form} of {camera}", partial(_summarise, body))


@section.route("GET", "/jobs/<id:job>/summary.mp4", produces=("video/mp4",))
def summary_video(job: int) -> Response:
    """The video that a job has made. Honours `Range`."""
    return responses.cached_file(_file(job, ".mp4"), "video/mp4", "summary.mp4")


@section.route("GET", "/jobs/<id:job>/summary")
def summary_contents(job: int) -> Summary:
    """Where each object is in that video, and when it truly was there."""
    return Summary.model_validate_json(_file(job, ".json").read_bytes())


@section.route("POST", "/changes", status=202)
def find_changes(body: ChangeQuery) -> Job:
    """Look for when an area changed and stayed changed, in the background."""
    camera = ChangeSearch(archive().searcher, archive().clips, body).camera
    work = partial(_find_changes, body)
    return services().jobs.submit("changes", f"changes in {camera.name}", work)


@section.route("GET", "/jobs/<id:job>/changes")
def found_changes(job: int) -> Changes:
    """The changes that a job has found, and the tracks that were there then."""
    if result := _result(job, "changes"):
        return Changes.model_validate(result)
    raise NotFoundError(f"job {job} is no finished search for changes")


@section.route("GET", "/videos/<id:video>/frame.jpg", produces=("image/jpeg",))
def video_frame(video: int, options: FrameOptions) -> Response:
    """One frame of a video, at 720p at most."""
    jpeg = archive().clips.frame(video, options.seconds, options.area or ())
    return responses.image(jpeg, "image/jpeg")


def _find_changes(
    query: ChangeQuery, job_archive: Archive, on_progress: Callable[[float], None]
) -> Changes:
    return job_archive.changes(query, on_progress=on_progress)


def _summarise(
    asked: SummaryRequest, job_archive: Archive, on_progress: Callable[[float], None]
) -> _MadeSummary:
    """Runs in the job's process."""

    def make(to: Path) -> None:
        made = job_archive.summary(to, asked.query, form=asked.form, on_progress=on_progress)
        contents.append(made.model_dump_json())

    contents: list[str] = []
    cache, key = job_archive.clips.cache, ("summary", secrets.token_hex())
    cache.file(key, ".mp4", make)
    return _MadeSummary(
        summary=cache.file(key, ".json", lambda to: to.write_text(contents[0], "utf-8")).stem
    )


def _result(job_id: int, kind: JobKind) -> dict[str, Any] | None:
    job = services().jobs.get(job_id)
    return job.result if job.kind == kind else None


def _file(job: int, suffix: str) -> Path:
    result = _result(job, "summary")
    if result and (path := archive().clips.cache.find(result["summary"] + suffix)):
        return path
    raise NotFoundError(f"job {job} has no summary, or that has left the cache; make it again")
