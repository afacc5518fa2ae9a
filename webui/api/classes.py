"""A camera's classes and colours, labels, and training its classifier."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, Field

from trackgrep import Archive, ClassifierReport, ClassList
from trackgrep.checks.validation import Input
from trackgrep.learning.classes import CLASSIFIER_NAMES
from webui.api.cameras import camera_name
from webui.api.endpoints import Section
from webui.services.context import archive, services
from webui.services.jobs import Job

section = Section("Classes")


def _check_built_in(name: str) -> str:
    """`module:Class` would run code, so the API takes names only."""
    if name not in CLASSIFIER_NAMES:
        raise ValueError(f"choose one of: {', '.join(CLASSIFIER_NAMES)}")
    return name


class Label(Input):
    class_name: str = Field(description="Any name. It is kept in lower case.")


class Training(Input):
    classifier: Annotated[str, AfterValidator(_check_built_in)] = Field(
        default=CLASSIFIER_NAMES[0], json_schema_extra={"enum": [*CLASSIFIER_NAMES]}
    )


@section.route("GET", "/cameras/<id:camera>/classes")
def classes(camera: int) -> ClassList:
    """The classes and colours with their counts, and the labels that have lost their track."""
    return archive().classes.list(camera_name(camera))


@section.route("PUT", "/tracks/<id:track>/label")
def label(track: int, body: Label) -> None:
    """Say what a track is. This overrules any detector and classifier."""
    archive().classes.label(track, body.class_name)


@section.route("DELETE", "/tracks/<id:track>/label")
def unlabel(track: int) -> None:
    """Take a track's label back."""
    archive().classes.unlabel(track)


@section.route("DELETE", "/cameras/<id:camera>/lost-labels")
def forget_lost_labels(camera: int) -> None:
    """Delete the labels that have lost their track."""
    archive().classes.forget_lost_labels(camera_name(camera))


@section.route("POST", "/cameras/<id:camera>/classifier", status=202)
def train_classifier(camera: int, body: Training) -> Job:
    """Learn from the camera's labels and classify the rest. The job's `result` is the report."""
    name = camera_name(camera)
    archive().classes.check_trainable(name)
    work = partial(_train, camera, body.classifier)
    return services().jobs.submit("training", f"classes of {name}", work)


@section.route("DELETE", "/cameras/<id:camera>/classifier")
def forget_classifier(camera: int) -> None:
    """Drop the camera's classifier and the classes that it gave. Labels stay."""
    archive().classes.forget_classifier(camera_name(camera))


def _train(
    camera_id: int, classifier: str, job_archive: Archive, on_progress: Callable[[float], None]
) -> ClassifierReport:
    """Runs in the job's process. It takes an id, as the camera may be renamed while it waits."""
    name = job_archive.cameras.with_id(camera_id).name
    return job_archive.classes.train(name, classifier, on_progress=on_progress)
