"""Looking at the footage again, for what a stored track lacks of its appearance."""

from __future__ import annotations

import itertools
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from retrieval.model.results import Described
from trackcore.appearance import Appearance
from trackcore.arrays import Pixels
from trackcore.errors import ConflictError, FootageError, NotFoundError
from trackcore.footage.reader import Footage
from trackcore.store import embeddings, features, locations, poses, scans, tracks, videos
from trackcore.store.database import Store
from trackcore.track import Track, Trajectory

if TYPE_CHECKING:
    from retrieval.model.query import Query
    from retrieval.search.searcher import Searcher

logger = logging.getLogger(__name__)

FIRST_DESCRIBED = 100
"""A search in words waits for so many of the best matches of its other conditions."""
_CROPS_AT_ONCE = 8

OnProgress = Callable[[float], None]


def describe(
    searcher: Searcher,
    query: Query,
    on_progress: OnProgress,
    on_new_looks: Callable[[], None],
    *,
    every: bool,
) -> Described:
    """`Archive.describe`. `on_new_looks` is called even if the work is stopped part way."""
    count = 0
    if every or not query.text:
        try:
            cameras = searcher.cameras_used_by(query)
            count = add_looks(searcher.catalogue.store, cameras, on_progress)
        finally:
            on_new_looks()
    if query.text:
        among = 0 if every else FIRST_DESCRIBED
        count = max(count, add_embeddings(searcher, query, among, on_progress))
    return Described(tracks=count)


def check_described(searcher: Searcher, query: Query) -> None:
    """Raise unless a query's words have been compared with every match of its other conditions."""
    if left := searcher.undescribed(query, 0):
        raise ConflictError(
            f"text: {len(left):,} of the tracks have not been compared with it yet, so the "
            "list would be incomplete"
        )


def add_looks(store: Store, camera_ids: list[int], on_progress: OnProgress) -> int:
    """Give a look to these cameras' tracks that have none, and say how many got one."""
    with store.reading() as db:
        each = [features.unmeasured(db, camera_id, 0, "look") for camera_id in camera_ids]
    waiting = {video_id: track_ids for own in each for video_id, track_ids in own.items()}
    described = 0
    for found in appearances_by_video(store, waiting, on_progress):
        new = {
            track: replace(track.appearance.filled_from(seen), colours=seen.colours, look=seen.look)
            for track, seen in found.items()
            if not track.appearance.look  # One that crosses videos is described in the first.
        }
        with store.writing() as db:
            described += tracks.set_appearances(db, new)
    return described


def add_embeddings(searcher: Searcher, query: Query, among: int, on_progress: OnProgress) -> int:
    """Make the vectors that a query's words need, the best matches' first. Says for how many.

    Args:
        among: so many of the best matches of its other conditions, or with 0 also all close ones.
    """
    from indexer.appearance.words import WordModel

    assert query.text is not None
    store, first = searcher.catalogue.store, searcher.undescribed(query, among or FIRST_DESCRIBED)
    with store.reading() as db:
        known_to = embeddings.model_of(db, query.text)
    on_progress(0.0)
    if known_to != (model := WordModel()).digest:
        vector = model.of_text(query.text)
        with store.writing() as db:
            embeddings.save_phrase(db, query.text, model.digest, vector)
        first = searcher.undescribed(query, among or FIRST_DESCRIBED)
    waiting = list(dict.fromkeys(first + ([] if among else searcher.undescribed(query, 0))))
    described = 0
    for start in range(0, len(waiting), FIRST_DESCRIBED):
        crops = _crops_of(store, waiting[start : start + FIRST_DESCRIBED])
        while batch := dict(itertools.islice(crops, _CROPS_AT_ONCE)):
            vectors = dict(zip(batch, model.of_pictures(list(batch.values())), strict=True))
            with store.writing() as db:
                embeddings.save_tracks(db, model.digest, vectors)
            described += len(batch)
            on_progress(described / len(waiting))
    return described


def _crops_of(store: Store, track_ids: list[int]) -> Iterator[tuple[Track, Pixels]]:
    """Each track's clearest crop. A video that cannot be read is passed over."""
    from indexer.appearance.words import clearest_crops

    by_video = defaultdict(set)
    with store.reading() as db:
        for track in tracks.with_ids(db, track_ids).values():
            by_video[track.longest_segment.video_id].add(track.id)
        in_video = {video_id: tracks.ids_in_video(db, video_id) for video_id in by_video}
    for video_id, wanted in by_video.items():
        with _passing_over(video_id):
            footage, every, in_frame = _tracks_in_footage(store, video_id, in_video[video_id])
            places = [n for n, track in enumerate(every) if track.id in wanted]
            for n, crop in clearest_crops(footage, [in_frame[n] for n in places], in_frame):
                yield every[places[n]], crop


def appearances_by_video(
    store: Store, waiting: Mapping[int, list[int]], on_progress: OnProgress
) -> Iterator[dict[Track, Appearance]]:
    """The appearance of these tracks of each video. A video that cannot be read is passed over."""
    if not waiting:
        return
    from indexer.appearance.stored_tracks import appearances_in  # Most callers need no decoder.

    total, done = sum(map(len, waiting.values())), 0
    for video_id, track_ids in waiting.items():
        found = {}
        with _passing_over(video_id):
            footage, own, in_frame = _tracks_in_footage(store, video_id, track_ids)
            for count, (number, appearance) in enumerate(appearances_in(footage, in_frame)):
                on_progress((done + count) / total)
                if appearance.look:
                    found[own[number]] = appearance
        done += len(track_ids)
        if found:
            yield found


@contextmanager
def _passing_over(video_id: int) -> Iterator[None]:
    try:
        yield
    except (NotFoundError, FootageError) as error:
        logger.info("video %d cannot be looked at: %s", video_id, error)


def _tracks_in_footage(
    store: Store, video_id: int, track_ids: list[int]
) -> tuple[Footage, list[Track], list[Trajectory]]:
    """A video's footage, those of these tracks that still exist, and their boxes in its frames."""
    with store.reading() as db:
        video = videos.get(db, video_id)
        footage = scans.footage(db, video, locations.file_of(db, video))
        found = [
            track
            for track in tracks.with_ids(db, track_ids).values()
            if any(segment.video_id == video_id for segment in track.segments)
        ]
        camera_poses = poses.of_video(db, video_id)
    return footage, found, [camera_poses.in_frame(t.segment_in(video_id).trajectory) for t in found]
