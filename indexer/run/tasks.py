"""The tasks that workers run. Each is pure, so it may run anywhere and more than once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from indexer.commit.placement import TrackedVideo, View
from indexer.detect.protocol import Survey
from indexer.frames import planes
from indexer.frames.view_signature import VIEW_SIZE, view_signature
from indexer.pipeline.join import blind_spans_of, camera_path_of, join_with_tentative
from indexer.pipeline.parameters import Parameters
from indexer.pipeline.stillness import Stillness, check_before_survey
from indexer.pipeline.survey import survey
from indexer.pipeline.track import ChunkTracks
from indexer.plan.probe import MOST_KEPT_PACKETS, OPENING_PACKETS, Probe
from trackcore.camera import Area
from trackcore.files import sha256_of
from trackcore.footage.clock import FrameClock
from trackcore.footage.container import is_own_video
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage
from trackcore.store.locations import Location
from trackcore.store.tracks import NewTrack

OnProgress = Callable[[float], None]

_VIEW_FRAMES = 3
# A shorter video has one light throughout, so one frame shows its view.
_LIGHT_CHANGES_SECONDS = 60


@dataclass(frozen=True, slots=True, eq=False)
class SurveyedVideo:
    footage: Footage
    survey: Survey
    stillness: Stillness | None


def probe(
    location: Location, fps: float | None, with_view: bool, on_progress: OnProgress
) -> Probe | None:
    """A new file's identity, length and start and, if its camera is to be found, its view.

    None for a clip or a preview, whose walks the archive has from their footage.
    """
    if is_own_video(location.path):
        return None
    scanned = Footage.open(location.path)
    footage = _at_rate(scanned, fps)
    on_progress(0.5)
    view = None
    if with_view:
        count = _VIEW_FRAMES if footage.clock.seconds > _LIGHT_CHANGES_SECONDS else 1
        spread = np.linspace(0, len(footage.clock), count + 2)[1:-1].astype(int)
        keys = footage.packets.frames[footage.packets.key_rows_for(spread)]
        frames = [frame.rgb(*VIEW_SIZE) for frame in footage.read(np.unique(keys.clip(0)))]
        view = view_signature(np.median(frames, axis=0).astype(np.uint8)) if frames else None
    # It may be growing, and the hash has to be that of the size that is stored with it.
    sha256, sizes = sha256_of(location.path, location.size), footage.packets.sizes
    opening = tuple(sizes[:OPENING_PACKETS].tolist())
    found = Probe(
        location, sha256, footage.clock.seconds, footage.created_at, view, opening, len(sizes)
    )
    return replace(found, footage=scanned) if len(sizes) <= MOST_KEPT_PACKETS else found


def survey_video(
    location: Location,
    scanned: Footage | None,
    fps: float | None,
    params: Parameters,
    ignored_areas: Sequence[Area] | None,
    on_progress: OnProgress,
) -> SurveyedVideo:
    """A video's survey and, if that is cheaper now than later, its still samples.

    Args:
        scanned: what `probe` kept. It serves unless the file has changed since.
        ignored_areas: None if its still samples are not wanted.
    """
    if scanned is None or not location.is_current:
        scanned = Footage.open(location.path)
    footage = _at_rate(scanned, fps)
    keep_alive = partial(on_progress, 0.5)
    keep_alive()
    stillness, keys = None, list[Frame]()
    if ignored_areas is not None:
        stillness, keys = check_before_survey(footage, ignored_areas, params, keep_alive)
    seen = survey(footage, params, on_frame=keep_alive, at_hand=keys)
    return SurveyedVideo(footage, seen, stillness)


def join_video(
    video: SurveyedVideo,
    chunks: Sequence[ChunkTracks],
    params: Parameters,
    with_picture: bool,
    on_progress: OnProgress,
) -> TrackedVideo:
    tracks, tentative = (
        [NewTrack(track.trajectory, appearance=track.appearance) for track in each]
        for each in join_with_tentative(chunks, params)
    )
    on_progress(0.5)
    path, luma = camera_path_of(chunks, params.chunks), planes.split(video.survey.background)[0]
    view = View(video.footage, path, luma, params)
    if with_picture or not path.is_plain:
        view = replace(view, ready_jpeg=view.jpeg)
    blind_spans = blind_spans_of(chunks, luma, bool(tracks), params.visibility)
    damaged_frames = sum(chunk.damaged_frames for chunk in chunks)
    return TrackedVideo(view, tracks, tentative, damaged_frames, blind_spans)


def _at_rate(footage: Footage, fps: float | None) -> Footage:
    if fps is None:
        return footage
    clock = FrameClock.of_times(np.arange(len(footage.clock)) / fps)
    return replace(footage, clock=clock, fps_assumed=False)
