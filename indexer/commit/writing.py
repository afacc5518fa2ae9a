"""Writing a tracked video to the store."""

import re
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from indexer.commit.camera_assignment import assign_camera, placed_tracks
from indexer.commit.dating import date_and_link, redate_around
from indexer.commit.linking import relink_around
from indexer.commit.locations import record_locations
from indexer.commit.placement import Placement, TrackedVideo
from indexer.plan.planner import Entry
from trackcore.camera import Camera
from trackcore.errors import ConflictError
from trackcore.store import cameras, correcting, poses, scans, tentative, videos
from trackcore.store.retiming import retime_anchors
from trackcore.video import State, Video, blind_warning


@dataclass(frozen=True, slots=True)
class Committed:
    """`displaced` are the videos that have lost their last file to this one."""

    video: Video
    camera: Camera
    displaced: list[Video]


def store_tracks(db: Connection, entry: Entry, tracked: TrackedVideo) -> Committed | None:
    """Store a video with its tracks, unless it has been removed since the run was planned."""
    footage = tracked.view.footage
    before = videos.with_content(db, (entry.stored or entry.video).sha256)
    if entry.stored and not before:
        return None
    if before and before.imported and not entry.overwrites_import:
        raise ConflictError("tracks were imported for it meanwhile; --replace overwrites them")
    if before and entry.stored:
        entry = _with_corrections(db, entry, entry.stored, before)
    if before and entry.has_grown:
        videos.replace_content(db, before, entry.video.sha256)
    placement = assign_camera(db, entry, tracked.view)
    camera, reason = placement.camera, _what_is_missing(tracked, placement)
    video = replace(
        entry.video.rezoned(entry.camera.time_zone, camera.time_zone),
        camera_id=camera.id,
        state=State.PARTIAL if reason else State.DONE,
        reason=reason,
        blind_spans=tracked.blind_spans,
        width=footage.width,
        height=footage.height,
        seconds=footage.clock.seconds,
        fps_assumed=footage.fps_assumed,
    )
    if before:
        retime_anchors(db, video.sha256, footage.clock)
    video = videos.save(db, video, footage.clock)
    scans.save(db, video.id, footage)
    poses.save(db, video.id, placement.poses)
    displaced = record_locations(db, [(copy, video.id) for copy in entry.copies])
    correcting.replace_tracks(db, camera, video.id, placed_tracks(tracked, placement))
    tentative.replace(db, video.id, placement.tentative_on_picture(tracked.tentative))
    video = date_and_link(db, camera, videos.get(db, video.id))
    if before and before.camera_id:
        former = cameras.get(db, before.camera_id)
        relink_around(db, former, before)
        redate_around(db, former, before)
        cameras.remove_if_unused(db, before.camera_id)
    return Committed(video, camera, displaced)


def _with_corrections(db: Connection, entry: Entry, planned_from: Video, now: Video) -> Entry:
    """What a person has changed of a video during the run outweighs the plan."""
    own = cameras.get(db, now.camera_id or 0)
    camera = entry.camera if now.camera_id == planned_from.camera_id else own
    video = entry.video.with_start_of(now.rezoned(own.time_zone, camera.time_zone))
    return replace(entry, video=video, camera=camera)


def damaged_frames_of(video: Video) -> int:
    """As `_what_is_missing` has put it."""
    count = re.search(r"damaged: (\d+)", video.reason or "")
    return int(count[1]) if count else 0


def _what_is_missing(tracked: TrackedVideo, placement: Placement) -> str | None:
    view, footage = tracked.view, tracked.view.footage
    problems = [view.camera_path.warning(view.params.camera_motion), placement.warning()]
    problems.append(blind_warning(tracked.blind_spans))
    if footage.missing_frames:
        listed = len(footage.clock) + footage.missing_frames
        problems.append(f"cut short: {footage.missing_frames} of its {listed} frames are missing")
    if tracked.damaged_frames:
        problems.append(
            f"damaged: {tracked.damaged_frames} or more of its frames could not be read"
        )
    return "; ".join(filter(None, problems)) or None
