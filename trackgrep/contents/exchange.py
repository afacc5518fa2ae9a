"""Importing tracks from other tools' files, and exporting them."""

import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import IO, Any, TypedDict, Unpack

from sqlalchemy import Connection

from indexer.commit.linking import link_by_source_id
from indexer.formats.arrays import sightings_of_arrays
from indexer.formats.columns import ColumnChoice
from indexer.formats.containers import ArrowTable
from indexer.formats.documents import label_folders
from indexer.formats.files import content_digest
from indexer.formats.fitting import Fitted, ImportSettings, fit, plan_for
from indexer.formats.ground_plan import METRES, Extent, GroundPlan
from indexer.formats.importing import Imported, Importer, TrackSource, camera_for, new_tracks
from indexer.formats.reading import ReadOptions, read_file, read_tables
from indexer.formats.sightings import Sightings, TrackFormat, check_rows
from indexer.formats.writing import WRITERS
from trackcore.camera import Camera, checked_name
from trackcore.errors import InvalidInputError, TrackgrepError
from trackcore.files import StrPath, display_name, display_path, existing, sha256_of
from trackcore.footage.picture import read_picture
from trackcore.footage.reader import Footage
from trackcore.store import cameras, videos
from trackcore.store.database import Store
from trackcore.store.locations import Location
from trackcore.video import State, Video
from trackgrep.checks.outputs import output_draft

Columns = str | Mapping[str, str | int]
"""What a table's columns mean, as `--columns` says it, or as a mapping from meaning to column."""

Sources = list[tuple[TrackSource, Sightings]]

_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".json", ".xml", ".gz", ".bz2", ".zip")


class ImportFacts(TypedDict, total=False):
    """The keywords that every import takes.

    Attributes:
        size: width and height of the picture in whose pixels the tracks are given.
        fps: frames a second, for tracks without `video`.
        start: the time of the first frame; without a zone, in the camera's.
        units: "px", "fractions" of the picture, or "m", "ft", "cm", "mm" or "um" for a plan.
        extent: on a plan, the x or y of the picture's left, top, right and bottom edges.
        video: the footage that the tracks were made from, which gives them clips.
        picture: a JPEG or PNG file to draw on.
        replace: overwrite tracks that were imported earlier for the same file or video.
        split: False keeps each id as one track, whatever its gaps and jumps.
    """

    size: tuple[int, int] | None
    fps: float | None
    start: datetime | None
    units: str | None
    extent: Extent | None
    video: StrPath | None
    picture: StrPath | None
    replace: bool
    split: bool


@dataclass(frozen=True, slots=True)
class Prepared:
    """The videos of one import, fitted to their camera and ready to be stored.

    Attributes:
        units: those in which a plan's grid is numbered.
    """

    videos: list[tuple[TrackSource, Fitted]]
    plan: GroundPlan | None
    units: str


def import_settings(camera: str, **facts: Unpack[ImportFacts]) -> ImportSettings:
    for unknown in facts.keys() - ImportFacts.__optional_keys__:
        raise TypeError(f"an import takes no keyword {unknown!r}")
    footage, view, picture = None, None, facts.get("picture")
    if (video := facts.get("video")) is not None:
        from indexer.commit.placement import View  # Brings numba, which other imports do without.

        file = existing(video)
        with errors_prefixed(display_path(file)):
            footage = Footage.open(file)
            view = View.of(footage)
    return ImportSettings(
        camera=checked_name(camera),
        size=facts.get("size"),
        fps=facts.get("fps"),
        start=facts.get("start"),
        units=facts.get("units"),
        extent=facts.get("extent"),
        footage=footage,
        footage_sha256=sha256_of(footage.path) if footage else None,
        view=view,
        picture=None if picture is None else read_picture(existing(picture)),
        replace=facts.get("replace", False),
        split=facts.get("split", True),
    )


def read_files(
    files: Sequence[Path],
    reader: TrackFormat | None,
    format: str | None,
    columns: Columns | None,
    *,
    temporary: bool = False,
) -> Sources:
    options, sources = ReadOptions(format, ColumnChoice.parse(columns)), Sources()
    for file in files if reader else label_folders(files):
        with errors_prefixed(display_path(file)):
            location, digest = None if temporary else Location.of(file), content_digest(file)
            kind, every = _read_with(reader, file) if reader else read_file(file, options)
            sources += TrackSource.each_of(
                every, name=display_name(file), format=kind, file_digest=digest, location=location
            )
    return sources


def read_frame(frame: object, name: str, columns: Columns | None) -> Sources:
    options = ReadOptions(columns=ColumnChoice.parse(columns))
    with errors_prefixed(name):
        kind, every = read_tables([ArrowTable.of_frame(frame)], options)
        if len(every) > 1:
            raise InvalidInputError(f"it holds {len(every)} videos; add each of them by itself")
    return TrackSource.each_of(every, name=name, format=kind)


def read_arrays(*arrays: Any, name: str) -> Sources:
    rows, digest = sightings_of_arrays(*arrays)
    return TrackSource.each_of([rows], name=name, format="arrays", file_digest=digest)


def prepare(sources: Sources, settings: ImportSettings, camera: Camera | None) -> Prepared:
    """Empties `sources` as it goes, since their rows can be large."""
    if (settings.footage or settings.start) and len(sources) > 1:
        raise InvalidInputError(
            f"--video and --start are for one video's tracks, but these are of {len(sources)}"
        )
    plan = plan_for([rows for _, rows in sources], settings, camera)
    units = next((u for _, rows in sources if (u := settings.units_of(rows)) in METRES), "m")
    fitted = []
    sources.reverse()
    while sources:
        source, rows = sources.pop()
        with errors_prefixed(source.name):
            fitted.append((source, fit(rows, settings, camera, plan)))
        # The first video makes the camera, whose size then holds for those that give none.
        camera = camera or Camera(0, settings.camera, *fitted[0][1].size)
        camera = replace(camera, is_plan=True) if plan and not camera.id else camera
    return Prepared(fitted, plan, units)


def import_sources(store: Store, sources: Sources, settings: ImportSettings) -> list[Imported]:
    """Import the sources in one transaction, so that an error in one leaves none imported."""
    with store.reading() as db:
        camera = cameras.find_by_any_name(db, settings.camera)
    prepared, described = prepare(sources, settings, camera), None
    if not prepared.videos:
        return []
    first_source, first = prepared.videos[0]
    if settings.footage:  # It is read before the transaction, which would keep others waiting.
        from indexer.appearance.stored_tracks import with_appearances

        with errors_prefixed(first_source.name):
            described = with_appearances(settings.footage, list(new_tracks(first)))
    imported = []
    with store.writing() as db:
        camera = camera_for(db, settings, first, prepared.plan, prepared.units)
        importer = Importer(db, camera, settings)
        for _, of_one_file in itertools.groupby(prepared.videos, lambda part: part[0].file):
            parts = list(of_one_file)
            with errors_prefixed(parts[0][0].name):
                imported += (stored := importer.add_file(parts, described))
            added = [one.video_id for one in stored if one.added]
            if parts[0][1].rows.ids_span_videos and len(added) > 1:
                link_by_source_id(db, importer.camera, [videos.get(db, each) for each in added])
    return imported


def export_to(
    store: Store,
    output: StrPath | IO[Any],
    file_format: str | None,
    camera: str | None,
    video: int | str | None,
    *,
    overwrite: bool,
) -> None:
    """`Archive.export`: to an open file, or to a path, which is written whole or not at all."""
    if not isinstance(output, str | os.PathLike):
        export(store, output, file_format or "csv", camera, video)
        return
    file_format = file_format or format_for(Path(output))
    mode, encoding = ("wb", None) if file_format == "parquet" else ("w", "utf-8")
    with (
        output_draft(store, output, overwrite=overwrite) as draft,
        draft.open(mode, encoding=encoding) as file,
    ):
        export(store, file, file_format, camera, video)


def export(
    store: Store, out: IO[Any], file_format: str, camera: str | None, video: int | str | None
) -> None:
    if file_format not in WRITERS:
        raise InvalidInputError(f'no format "{file_format}"; choose one of: {", ".join(WRITERS)}')
    with store.reading() as db:
        WRITERS[file_format](db, videos_to_export(db, camera, video), out)


def format_for(output: Path) -> str:
    """The format of an export that names none."""
    if (suffix := output.suffix.lower()) in _NOT_WRITTEN:
        raise InvalidInputError(f"an export cannot be {suffix}; name a .csv or .parquet file")
    return "parquet" if suffix == ".parquet" else "csv"


def videos_to_export(db: Connection, camera: str | None, video: int | str | None) -> list[Video]:
    if not cameras.every(db):
        raise cameras.empty_archive_error()
    camera_id = None if camera is None else cameras.choose(db, camera).id
    if video is None:
        usable = (v for v in videos.every(db, camera_id) if v.state != State.FAILED)
        # So that a track's rows are in the order of time, however its files arrived.
        return sorted(usable, key=lambda v: (v.camera_id, v.started_at or videos.NO_CLAIM))
    if (chosen := videos.choose(db, video, camera_id)).state == State.FAILED:
        raise TrackgrepError(f'"{chosen.name}" has no tracks: {chosen.reason}')
    return [chosen]


@contextmanager
def errors_prefixed(name: str) -> Iterator[None]:
    """Puts a file's name before the message of any error in the block."""
    try:
        yield
    except TrackgrepError as error:
        raise type(error)(f"{name}: {error}") from error
    except OSError as error:
        raise InvalidInputError(f"{name}: {error.strerror}") from error


def _read_with(reader: TrackFormat, file: Path) -> tuple[str, list[Sightings]]:
    kind = type(reader).__name__
    if not reader.recognises(file):
        raise InvalidInputError(f"the reader {kind} does not recognise it")
    every = [rows for rows in reader.read(file) if len(rows.frames)]
    if not every:
        raise InvalidInputError("it has no rows")
    for rows in every:
        check_rows(rows.frames, rows.boxes)
    return kind, every
