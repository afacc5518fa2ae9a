"""What one running server holds, and how a request reaches it."""

from dataclasses import dataclass

from flask import current_app

from trackgrep import Archive
from webui.access import Gate
from webui.folders import Folders
from webui.jobs import Jobs

EXTENSION = "trackgrep"


@dataclass(frozen=True, slots=True)
class Site:
    archive: Archive
    gate: Gate
    folders: Folders
    jobs: Jobs


def site() -> Site:
    return current_app.extensions[EXTENSION]


def archive() -> Archive:
    return site().archive
