"""A synthetic crowd of any size: Grand Central's tracks, randomly warped, a table for each day."""

import shutil
import subprocess
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.distance import cdist
from sqlalchemy import bindparam, select, update

import trackgrep
from benchmarks.search_sets import TrackSet, evenly, freehand
from benchmarks.serving import COMMAND
from trackcore.look import LOOK
from trackcore.store.schema import tracks

FIRST_DAY = datetime.fromisoformat("2026-03-02 08:00")
TRACKS_A_DAY = 5000
BUSY_ROUTES = 5
RARE_PATHS = 100
RARE_FROM = 90_000
"""The ids in the tables of the rare paths start here, and the crowd's are lower."""
_FRAMES_A_DAY = 120_000
_LEAST_DIFFERENCE = 0.05


def rare_paths(crowd: TrackSet) -> list[np.ndarray]:
    """Curves through four to six random places. Hardly anyone walks them, and no two are alike."""
    random = np.random.default_rng(1)
    paths: list[np.ndarray] = []
    while len(paths) < RARE_PATHS:
        stops = random.uniform(0.1, 0.9, (random.integers(4, 7), 2)) * crowd.extent
        curve = CubicSpline(np.arange(len(stops)), stops, bc_type="natural")
        path = evenly(curve(np.linspace(0, len(stops) - 1, 200)), 80).clip(0, crowd.extent)
        gaps = (cdist(path, other) for other in paths)
        if all(min(gap.min(0).max(), gap.min(1).max()) > _LEAST_DIFFERENCE for gap in gaps):
            paths.append(path)
    return paths


def thinned(crowd: TrackSet, points: int) -> TrackSet:
    """The tracks with only so many points each, which take less disk."""
    kept = [np.unique(np.linspace(0, len(own) - 1, points).astype(int)) for own in crowd.tracks]
    return replace(
        crowd,
        tracks=[own[some] for own, some in zip(crowd.tracks, kept, strict=True)],
        frames=[own[some] for own, some in zip(crowd.frames, kept, strict=True)],
    )


def with_busy_routes(crowd: TrackSet, seed: int) -> TrackSet:
    """A crowd in which four tracks of five take one of `BUSY_ROUTES` journeys.

    The sketches are of those, drawn freehand: every other one whole, and the rest in part.
    """
    crowd, random = thinned(crowd, 12), np.random.default_rng(seed)
    reaches = np.array([np.linalg.norm(track[-1] - track[0]) for track in crowd.tracks])
    busy = random.choice(np.flatnonzero(reaches > 0.4), BUSY_ROUTES, replace=False)
    chosen = np.arange(len(reaches))
    chosen = np.where(chosen % 5, random.choice(busy, len(chosen)), chosen)
    sketches = []
    for number in range(200):
        first, end = (random.integers(25), random.integers(55, 80)) if number % 2 else (0, 80)
        path = evenly(crowd.tracks[busy[number % BUSY_ROUTES]], 80)[first:end]
        sketches.append(freehand(path, random).clip(0, crowd.extent))
    tracks, frames = ([own[n] for n in chosen] for own in (crowd.tracks, crowd.frames))
    return replace(crowd, tracks=tracks, frames=frames, sketches=sketches)


def write_tables(
    crowd: TrackSet, folder: Path, count: int, a_day: int = TRACKS_A_DAY
) -> list[Path]:
    """`count` tracks in all, with the rare paths dealt out among the days."""
    folder.mkdir(parents=True, exist_ok=True)
    random, rare = np.random.default_rng(0), list(enumerate(rare_paths(crowd), RARE_FROM))
    days = count // a_day
    files = []
    for day in range(days):
        planted = rare[day::days]
        chosen = random.choice(len(crowd.tracks), a_day - len(planted), replace=False)
        tables = [_warped(crowd, chosen, random)]
        for track, path in planted:
            frames = random.integers(_FRAMES_A_DAY - 2000) + 20 * np.arange(len(path))
            tables.append(np.column_stack([np.full(len(path), track), frames, path]))
        table = np.vstack(tables)
        table[:, 2:] = table[:, 2:].clip(0, crowd.extent) * np.hypot(*crowd.size)
        files.append(folder / f"{FIRST_DAY + timedelta(day):%Y-%m-%d_%H-%M-%S}.csv")
        files[-1].write_bytes(b"track,frame,x,y\n" + _as_text(table))
    return files


def import_tables(files: list[Path], archive: Path, camera: str, size: tuple[int, int]) -> None:
    options = ["--camera", camera, "--size", "{}x{}".format(*size), "--fps", "25", "--no-split"]
    command = [*COMMAND, "import", *files, *options]
    subprocess.run([*command, "--archive", archive], check=True, capture_output=True)


def give_looks(folder: Path) -> None:
    """Give every track a random look, and build the index again."""
    random = np.random.default_rng(0)
    with trackgrep.Archive(folder) as archive, archive.store.writing() as db:
        ids = db.scalars(select(tracks.c.id)).all()
        looks = np.zeros(len(ids), LOOK)
        looks["strengths"] = random.integers(0, 140, looks["strengths"].shape, np.uint8)
        looks["descriptor"] = random.integers(0, 200, looks["descriptor"].shape, np.uint8)
        rows = [{"track": n, "look": look.tobytes()} for n, look in zip(ids, looks, strict=True)]
        db.execute(update(tracks).where(tracks.c.id == bindparam("track")), rows)
    shutil.rmtree(folder / "index")
    with trackgrep.Archive(folder) as archive:
        archive.prepare_search()


def _warped(crowd: TrackSet, chosen: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rows of track, frame, x and y. Each track is shifted, skewed, and bent by a slow wave."""
    own = np.arange(len(chosen)).repeat([len(crowd.tracks[i]) for i in chosen])
    points = np.concatenate([crowd.tracks[i] for i in chosen]) - crowd.extent / 2
    shift, skew, waves, phase = (
        random.normal(0, spread, (len(chosen), *shape))[own]
        for spread, shape in ((0.015, (2,)), (0.03, (2, 2)), (10, (2, 2)), (10, (2,)))
    )
    bend = 0.01 * np.sin(np.einsum("ni,nij->nj", points, waves) + phase)
    points += crowd.extent / 2 + shift + np.einsum("ni,nij->nj", points, skew) + bend
    return np.column_stack(
        [own + 10_000, np.concatenate([crowd.frames[i] for i in chosen]), points]
    )


def _as_text(table: np.ndarray) -> bytes:
    """Whole numbers of fixed width, since `savetxt` takes longer than the import does."""
    columns = []
    for values, digits, end in zip(
        table.round().astype(int).T, (5, 6, 4, 4), b",,,\n", strict=True
    ):
        columns += [values[:, None] // 10 ** np.arange(digits)[::-1] % 10 + ord("0")]
        columns += [np.full((len(values), 1), end)]
    return np.hstack(columns).astype(np.uint8).tobytes()
