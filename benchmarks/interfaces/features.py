"""Each feature, as it is asked for on the command line, in Python and over HTTP."""

import json
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import trackgrep
from benchmarks.interfaces.station import CAMERA, FOOTAGE_CAMERA, paths
from benchmarks.serving import Server

_NEW_CAMERA = "hall"
_SKETCHES = paths(np.random.default_rng(1000), 100)[:, ::4].round(3).tolist()
_KIOSK = [(0.25, 0.45), (0.35, 0.45), (0.35, 0.55), (0.25, 0.55)]
_OPTIONS = {"like_track": "like", "dwell_seconds": "dwell", "classes": "class"}


@dataclass(frozen=True)
class Trial:
    """One asking of a feature. `archive` is open in this process, and `number` counts from 0."""

    archive: trackgrep.Archive
    server: Server
    number: int

    @property
    def folder(self) -> Path:
        return self.archive.folder.parent

    @property
    def track(self) -> int:
        """One that has footage."""
        return self.archive.search(camera=FOOTAGE_CAMERA, offset=self.number).matches[0].track

    def camera_id(self, name: str) -> int:
        return self.archive.cameras.get(name).id


@dataclass(frozen=True)
class Ways:
    """The command's arguments and the two calls, where that interface has the feature."""

    command: list[Any] | None = None
    python: Callable[[], object] | None = None
    http: Callable[[], object] | None = None


@dataclass(frozen=True)
class Feature:
    """`ways` prepares a trial, off the clock.

    Attributes:
        reads_all: its input is the whole archive, so its time may grow as the archive does.
        trials: how often it is asked in Python and over HTTP.
    """

    name: str
    ways: Callable[[Trial], Ways]
    reads_all: bool = False
    trials: int = 3


def _asking(
    command: str | None, method: str, endpoint: str, **fields: Any
) -> Callable[[Trial], Ways]:
    """A question about the concourse. With `sketch=True` each trial has another sketch."""

    def ways(trial: Trial) -> Ways:
        asked = {"camera": CAMERA} | fields
        if asked.pop("sketch", False):
            asked["path"] = _SKETCHES[trial.number]
        return Ways(
            command and [command, *_as_options(asked)],
            lambda: getattr(trial.archive, method)(**asked),
            lambda: trial.server.ask("POST", endpoint, asked),
        )

    return ways


def _search(name: str, *, reads_all: bool = True, trials: int = 7, **fields: Any) -> Feature:
    return Feature(name, _asking("search", "search", "search", **fields), reads_all, trials)


def _as_options(fields: dict[str, Any]) -> list[str]:
    words = []
    for name, value in fields.items():
        words.append(f"--{_OPTIONS.get(name, name).replace('_', '-')}")
        if isinstance(value, list):
            words.append(" ".join(f"{x},{y}" for x, y in value))
        elif isinstance(value, tuple):
            words += value
        elif value is not True:
            words.append(str(value))
    return words


def _status(trial: Trial) -> Ways:
    return Ways(["status"], trial.archive.status, lambda: trial.server.ask("GET", "status"))


def _routes(trial: Trial) -> Ways:
    path = f"cameras/{trial.camera_id(CAMERA)}/routes"
    return Ways(
        ["routes", "list", "--camera", CAMERA],
        lambda: trial.archive.routes.list(CAMERA),
        lambda: trial.server.ask("GET", path),
    )


def _thumbnail(trial: Trial) -> Ways:
    track = _uncached(trial)
    return Ways(
        python=lambda: trial.archive.clips.thumbnail(track),
        http=lambda: trial.server.ask("GET", f"tracks/{track}/thumbnail.jpg"),
    )


def _clip(trial: Trial) -> Ways:
    track, output = _uncached(trial), trial.folder / "clip.mp4"
    return Ways(
        ["clip", track, "-o", output],
        lambda: trial.archive.clip(track, output),
        lambda: trial.server.ask("GET", f"tracks/{track}/clip.mp4"),
    )


def _export(trial: Trial) -> Ways:
    output, day = trial.folder / "export.csv", "2026-09-02 06"
    return Ways(
        ["export", "--video", day, "-o", output], lambda: trial.archive.export(output, video=day)
    )


def _import(trial: Trial) -> Ways:
    _forget_additions(trial.archive)
    table = trial.folder / "new.csv"
    return Ways(
        ["import", table, "--camera", CAMERA], lambda: trial.archive.import_tracks(table, CAMERA)
    )


def _remove(trial: Trial) -> Ways:
    oldest = trial.archive.status().videos[0].id
    return Ways(
        ["remove", "--video", oldest],
        lambda: trial.archive.remove(video=oldest),
        lambda: trial.server.ask("DELETE", f"videos/{oldest}"),
    )


def _index(trial: Trial) -> Ways:
    _forget_additions(trial.archive)
    video = trial.folder / "footage" / "new.mp4"

    def as_a_job() -> None:
        job = json.loads(
            trial.server.ask("POST", "jobs", {"path": str(video), "camera": _NEW_CAMERA})
        )
        while job["state"] in ("waiting", "running"):
            time.sleep(0.05)
            job = json.loads(trial.server.ask("GET", f"jobs/{job['id']}"))
        assert job["state"] == "done", job

    return Ways(
        ["index", video, "--camera", _NEW_CAMERA],
        lambda: trial.archive.index(video, camera=_NEW_CAMERA),
        as_a_job,
    )


def _forget_additions(archive: trackgrep.Archive) -> None:
    for video in archive.status().videos:
        if video.name.startswith("new."):
            archive.remove(video=video.id)


def _uncached(trial: Trial) -> int:
    shutil.rmtree(trial.archive.folder / "cache", ignore_errors=True)
    return trial.track


SKETCH = _search("a sketch", reads_all=False, trials=50, sketch=True)
FEATURES = (
    Feature("status", _status),
    SKETCH,
    _search("like a track", reads_all=False, like_track=7),
    _search("a sketch, exact", sketch=True, exact=True),
    _search("a sketch, anywhere", sketch=True, anywhere=True),
    _search("a sketch, in two days", reads_all=False, sketch=True, until="2026-09-03"),
    _search("a sketch, of one class", sketch=True, classes=("cyclist",)),
    _search("a dwell", area=_KIOSK, dwell_seconds=30),
    _search("a line", line="west"),
    _search("speed and size", min_speed=0.03, min_size=0.05),
    Feature("histogram", _asking(None, "histogram", "histogram", sketch=True), reads_all=True),
    Feature("counts", _asking("count", "count", "counts"), reads_all=True),
    Feature("routes", _routes, reads_all=True),
    Feature("the unusual", _asking("unusual", "unusual", "unusual"), reads_all=True),
    Feature("thumbnail", _thumbnail, trials=7),
    Feature("clip", _clip),
    Feature("export 5,000 tracks", _export),
    Feature("import 1,000 tracks", _import),
    Feature("remove the oldest 500 tracks", _remove),
    Feature("index 10 s of video", _index, trials=2),
)
