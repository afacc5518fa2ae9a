"""Deciding, for each readable file, its camera, its start and whether it needs tracking."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from indexer.detect import DETECTORS
from indexer.pipeline.settings import Settings
from indexer.plan.grouping import Grouping
from indexer.plan.names import chapter_of, read_by_format, read_name
from indexer.plan.options import IndexOptions
from indexer.plan.probe import Probe
from indexer.plan.starts import Starts
from indexer.track import TRACKERS
from trackcore.camera import Camera, in_utc
from trackcore.errors import ConflictError, InvalidInputError, TrackgrepError
from trackcore.files import display_name, natural_order
from trackcore.store import cameras, inventory, locations, videos
from trackcore.store.inventory import is_by_motion_alone
from trackcore.store.locations import Location
from trackcore.video import Claim, StartSource, Video

# The most by which a name's time can mislead: a day-long file, in an unknown zone.
_LONGEST_FILE = timedelta(hours=25)
_WIDEST_ZONE = timedelta(hours=14)


@dataclass(slots=True, eq=False)
class Entry:
    """One video of a run, as it is to be stored. A new video or camera has the id 0.

    Attributes:
        stored: the video as the archive had it when the run was planned.
        moved_from: the name of the camera that it is to leave.
        new_claim: the start that a stored video now claims, if that has changed.
        awaits_model: it would be tracked with the default model, if that were at hand.
    """

    video: Video
    camera: Camera
    is_due: bool
    overwrites_import: bool = False
    copies: list[Location] = field(default_factory=list)
    settings: Settings | None = None
    is_camera_given: bool = False
    is_tracked_otherwise: bool = False
    stored: Video | None = None
    has_grown: bool = False
    moved_from: str | None = None
    new_claim: Claim | None = None
    awaits_model: bool = False

    @property
    def path(self) -> Path:
        return self.copies[0].path

    @property
    def claimed_at(self) -> datetime:
        return self.video.claimed_at or videos.NO_CLAIM

    @property
    def fps(self) -> float | None:
        """The frame rate that overrides its timestamps, if one does."""
        return None if self.video.imported else json.loads(self.video.recipe).get("fps")


def plan(db: Connection, probes: list[Probe], options: IndexOptions) -> list[Entry]:
    """One entry for each distinct video, in the order of the probes."""
    copies_of: dict[str, list[Probe]] = {}
    for probe in probes:
        copies_of.setdefault(probe.sha256, []).append(probe)
    if options.start and len(copies_of) > 1:
        raise InvalidInputError(f"--start dates one video, but these are {len(copies_of)}")
    planner = _Planner(db, options)
    stored = {video.sha256: video for video in videos.with_contents(db, copies_of)}
    return [
        planner.dated(planner.entry(copies[0], stored.get(sha256) or copies[0].grown_from), copies)
        for sha256, copies in copies_of.items()
    ]


def plan_due(
    db: Connection, planned: list[Entry], options: IndexOptions, *, only_uploads: bool
) -> list[Entry]:
    """Entries for the videos that are due again and were not found by the run, where they lie.

    A run over all of them also gives the model to those that were tracked by motion alone.
    """
    to_redo = set() if only_uploads else inventory.ids_by_motion_alone(db)
    uploads = locations.in_uploads_folder(db) if only_uploads else None
    due = inventory.due_video_ids(db, None if uploads is None else uploads.values()) | to_redo
    if not (due := due - {each.video.id for each in planned}):
        return []
    planner, places = _Planner(db, options), uploads or locations.of_videos(db, due)
    place_of = {n: place for place, n in places.items() if n in due and place.is_current}
    return [
        replace(planner.as_before(video, video, video.id in to_redo), copies=[place_of[video.id]])
        for video in videos.with_ids(db, sorted(place_of))
    ]


def with_neighbours(db: Connection, entries: list[Entry], count: int) -> list[Entry]:
    """Adds `count` of the archive's videos on each side of those that are due, for backgrounds.

    Each camera's are put in the order of the starts that they claim, and then of their paths.
    """
    due = {(entry.camera, entry.claimed_at) for entry in entries if entry.is_due}
    near = {
        video_id: camera
        for camera, claimed_at in due
        if camera.id
        for video_id in videos.ids_nearest(db, camera.id, claimed_at, count)
    }
    in_run, paths = {entry.video.id for entry in entries}, {entry.path for entry in entries}
    place_of = {
        video_id: place
        for place, video_id in locations.of_videos(db, near.keys() - in_run).items()
        if place.path not in paths and place.path.exists()
    }
    others = [
        Entry(video, near[video.id], is_due=False, copies=[place_of[video.id]])
        for video in videos.with_ids(db, place_of)
        if video.has_footage
    ]
    by_camera: dict[str, list[Entry]] = {}
    for entry in sorted(entries + others, key=lambda entry: natural_order(entry.path)):
        by_camera.setdefault(entry.camera.name, []).append(entry)
    return [e for own in by_camera.values() for e in sorted(own, key=lambda e: e.claimed_at)]


def is_in_range(entry: Entry, options: IndexOptions) -> bool:
    """An undated video may hold any time, and a later chapter may claim its first one's."""
    camera, video = entry.camera, entry.video
    start, end = camera.true_time(video.started_at), camera.true_time(video.ended_at)
    if not (start and end):
        return True
    is_first = chapter_of(video.name).number <= 1
    is_early = options.since and is_first and end <= in_utc(options.since, camera.time_zone)
    is_late = options.until and start >= in_utc(options.until, camera.time_zone)
    return not (is_early or is_late)


def may_be_in_range(path: Path, options: IndexOptions, largest_offset: timedelta) -> bool:
    """Judged by the name alone, to spare reading months of files for the sake of an hour."""
    if options.start or not (options.since or options.until):
        return True
    named = read_by_format(path, options.time_format) if options.time_format else None
    if not named:
        reading = read_name(path)
        if not reading or len(reading.moments) != 1:
            return True
        (named,) = reading.moments
    for bound, sign, slack in ((options.since, 1, _LONGEST_FILE), (options.until, -1, timedelta())):
        if bound:
            zones_differ = (bound.tzinfo is None) != (named.tzinfo is None)
            slack += largest_offset + zones_differ * _WIDEST_ZONE
            if sign * (in_utc(bound, "UTC") - in_utc(named, "UTC")) > slack:
                return False
    return True


class _Planner:
    def __init__(self, db: Connection, options: IndexOptions) -> None:
        self._db, self._options = db, options
        self._settings_for = cache(partial(options.settings.for_camera, db))
        self._built_in = cache(partial(Settings, parameters=options.parameters))
        self._recipe_for = cache(self._recipe)
        self._cameras = {camera.name: camera for camera in cameras.every(db)}
        self._by_id = {camera.id: camera for camera in self._cameras.values()}
        named = options.camera and cameras.find_by_any_name(db, options.camera)
        self._given_name = named.name if named else options.camera
        self._grouping: Grouping | None = None
        self._starts = Starts(options.start, options.time_format)

    def entry(self, probe: Probe, known: Video | None) -> Entry:
        options, camera = self._options, self._camera(probe, known)
        if known and known.imported and not options.replace:
            return Entry(known, camera, is_due=False, has_grown=bool(probe.grown_from))
        settings, recipe = self._settings_for(camera), self._recipe_for(camera)
        if known and known.recipe != recipe:
            is_kept = options.keeps(known.recipe, json.loads(recipe))
            would_lose_model = settings.lacks_model and json.loads(known.recipe).get("model")
            if is_kept or would_lose_model:
                grown = replace(known, sha256=probe.sha256, seconds=probe.seconds)
                entry = self.as_before(known, grown if probe.grown_from else known)
                return replace(entry, awaits_model=entry.awaits_model or not is_kept)
        own = self._by_id[known.camera_id or 0] if known else camera
        dated = known and known.rezoned(own.time_zone, camera.time_zone)
        video = replace(
            dated or Video(sha256=probe.sha256, name=display_name(probe.location.path)),
            sha256=probe.sha256,
            camera_id=camera.id,
            seconds=probe.seconds,
            imported=False,
            recipe=recipe,
            first_frame_number=1,
        )
        return Entry(
            video,
            camera,
            is_due=video != known,
            overwrites_import=options.replace,
            settings=settings,
            is_camera_given=options.camera is not None,
            stored=known,
            has_grown=bool(probe.grown_from),
            moved_from=None if own == camera else own.name,
            awaits_model=settings.lacks_model
            and (video != known or not options.keeps_other_methods),
        )

    def dated(self, entry: Entry, copies: list[Probe]) -> Entry:
        """The entry with its files, and with the start that they claim."""
        entry.copies = [probe.location for probe in copies]
        known, zone = entry.stored, entry.camera.time_zone
        if entry.video.imported:
            return entry
        stored = entry.video.claim(zone)
        is_named = stored.moment and stored.source != StartSource.CONTAINER
        if known and is_named and not self._options.start:
            # While it is there, the file that it is named for speaks for it, and no copy does.
            own = [probe for probe in copies if display_name(probe.location.path) == known.name]
            if not own and any(
                place.is_current for place in locations.of_video(self._db, known.id)
            ):
                return entry
            copies = own or copies
        claim = self._starts.of_copies(copies, zone, entry.video if known else None)
        claiming = entry.video.claiming(claim, zone)
        new_claim = claim if known and claiming != entry.video else None
        return replace(entry, video=claiming, new_claim=new_claim)

    def as_before(self, known: Video, video: Video, is_due_for_model: bool = False) -> Entry:
        """A video that keeps its detector and tracker. It is due if it has grown, or by areas."""
        camera, stored = self._by_id[known.camera_id or 0], json.loads(known.recipe)
        entry = Entry(known, camera, is_due=False, stored=known, has_grown=video != known)
        areas = json.loads(json.dumps(camera.ignored_areas))
        is_outdated = entry.has_grown or stored.get("ignored_areas", []) != areas
        if not (is_outdated or is_due_for_model):
            return replace(entry, is_tracked_otherwise=not is_by_motion_alone(stored))
        if not (settings := self._settings_of(stored, camera)):
            awaits = stored.get("detector") == "fused" and self._built_in().lacks_model
            return replace(entry, is_tracked_otherwise=True, awaits_model=awaits)
        entry.awaits_model = settings.lacks_model
        if settings.lacks_model and not is_outdated:
            return entry
        recipe = json.loads(settings.recipe()) | {"fps": stored.get("fps"), "ignored_areas": areas}
        video = replace(video, recipe=json.dumps(recipe, sort_keys=True))
        return replace(entry, video=video, is_due=True, settings=settings)

    def _recipe(self, camera: Camera) -> str:
        recipe = json.loads(self._settings_for(camera).recipe())
        recipe |= {"fps": self._options.fps, "ignored_areas": camera.ignored_areas}
        return json.dumps(recipe, sort_keys=True)

    def _settings_of(self, recipe: dict[str, Any], camera: Camera) -> Settings | None:
        """The settings behind a recipe, if they are the run's own or are built in.

        An archive must not name code to run, and has only a digest of a user's weights. What was
        tracked by motion alone takes any model.
        """
        candidates = [self._options.settings]
        parts = ["detector", "tracker"] + ["model"] * (not is_by_motion_alone(recipe))
        detector, tracker = recipe.get("detector", ""), recipe.get("tracker", "")
        if detector in DETECTORS.classes and tracker in TRACKERS.classes:
            with suppress(TrackgrepError):  # Its extra may not be installed.
                candidates.append(self._built_in(detector, tracker))
        for candidate in candidates:
            with suppress(TrackgrepError):  # Its weights may not be at hand.
                settings = candidate.for_camera(self._db, camera)
                made = json.loads(settings.recipe())
                if all(made.get(part) == recipe.get(part) for part in parts):
                    return settings
        return None

    def _camera(self, probe: Probe, known: Video | None) -> Camera:
        own = known and self._by_id[known.camera_id or 0].name
        name = (own if self._options.keep_cameras else None) or self._given_name or own
        if not name:
            self._grouping = self._grouping or Grouping(self._db)
            name = self._grouping.camera_for(probe.location.path, probe.view)
        zone = self._options.time_zone
        camera = self._cameras.get(name) or Camera(0, name, 0, 0, zone or "UTC")
        if zone and zone != camera.time_zone:
            raise ConflictError(
                f'the camera "{name}" is in {camera.time_zone}, not {zone}; '
                "change that with `trackgrep camera set --time-zone`"
            )
        return camera
