"""Writing a run's outcomes to the store."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from indexer.linking import link, mend
from indexer.run.plan import Entry
from trackcore.errors import ConflictError
from trackcore.files import display_name
from trackcore.store import cameras, locations, scans, tracks, videos
from trackcore.store.locations import Location
from trackcore.video import State, Video

if TYPE_CHECKING:
    from indexer.run.steps import Tracked


def record_tracks(db: Connection, entry: Entry, tracked: Tracked) -> Video:
    footage = tracked.footage
    before = videos.with_content(db, entry.video.sha256)
    if before and before.imported and not entry.overwrites_import:
        raise ConflictError("tracks were imported for it meanwhile; --replace overwrites them")
    camera = (
        cameras.get(db, entry.camera.id) if entry.camera.id else cameras.find(db, entry.camera.name)
    ) or cameras.add(db, entry.camera.name, footage.width, footage.height, entry.camera.time_zone)
    if tracked.picture and camera.id not in cameras.with_pictures(db):
        cameras.set_picture(db, camera.id, tracked.picture)

    reason = _what_is_missing(tracked)
    video = replace(
        entry.video,
        camera_id=camera.id,
        state=State.PARTIAL if reason else State.DONE,
        reason=reason,
        width=footage.width,
        height=footage.height,
        seconds=footage.clock.seconds,
    )
    video = videos.save(db, video, footage.clock)
    scans.save(db, video.id, footage)
    record_locations(db, [(copy, video.id) for copy in entry.copies])
    tracks.replace(db, camera, video.id, tracked.tracks)
    link(db, camera, video)
    if before and before.camera_id and before.camera_id != camera.id:
        mend(db, cameras.get(db, before.camera_id), before)
        cameras.remove_if_unused(db, before.camera_id)
    return video


def record_locations(db: Connection, found: Iterable[tuple[Location, int]]) -> None:
    """Note where videos lie now and their names. One whose only file changed is replaced."""
    affected = set()
    for location, video_id in found:
        affected.add(locations.video_at(db, location.path))
        for old in locations.of_video(db, video_id):
            if not old.path.exists():
                locations.forget(db, old.path)
        locations.save(db, location, video_id)
        if failure := videos.with_content(db, _failure_key(location.path)):
            videos.remove(db, failure.id)
        affected.add(video_id)
    for video in videos.with_ids(db, filter(None, affected)):
        names = [display_name(location.path) for location in locations.of_video(db, video.id)]
        if not (names or video.imported):
            videos.remove(db, video.id)
        elif names and video.has_footage and video.name not in names:
            videos.save(db, replace(video, name=names[0]))


def record_failure(db: Connection, path: Path, reason: str, until_changed: Location | None) -> None:
    """List a file as failed. It is tried again next time or, given its location, once it changes.

    What it held before keeps its tracks and its location, so that it is replaced only by a success.
    """
    key = _failure_key(path)
    video = videos.save(
        db, Video(sha256=key, name=display_name(path), state=State.FAILED, reason=reason)
    )
    if locations.video_at(db, path) in (None, video.id):
        locations.save(db, until_changed or Location(path, -1, 0), video.id)


def _failure_key(path: Path) -> str:
    """A failed file is known by its place: its content may be unreadable, or not unique."""
    return hashlib.sha256(b"failed/" + os.fsencode(path)).hexdigest()


def _what_is_missing(tracked: Tracked) -> str | None:
    footage, problems = tracked.footage, []
    if footage.missing_frames:
        listed = len(footage.clock) + footage.missing_frames
        problems.append(f"cut short: {footage.missing_frames} of its {listed} frames are missing")
    if tracked.damaged_frames:
        problems.append(
            f"damaged: {tracked.damaged_frames} or more of its frames could not be read"
        )
    return "; ".join(problems) or None
