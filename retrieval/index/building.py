"""Making shards from stored tracks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrieval.index import paths
from retrieval.index.bundle import Bundle
from retrieval.index.grid import Grid, bits_of
from retrieval.index.paths import Paths, offsets_of
from retrieval.index.shard import Shard, Stamp
from trackcore.appearance import COLOURS, MOST_COLOURS
from trackcore.maths.paths import diagonal_scale, mean_sizes
from trackcore.track import Track, Trajectory

FULL_SHARD_POINTS = 36_000_000
"""Bounds the memory of a build, and the work of dropping one track from the index."""
FEWEST_TRACKS_PREFILTERED = 4000
_BATCH_POINTS = 500_000


@dataclass(frozen=True, slots=True)
class _Batch:
    columns: dict[str, NDArray[Any]]
    traces: Paths
    outlines: Paths


@dataclass(frozen=True, slots=True)
class _Codes:
    """The number that stands for each name."""

    routes: dict[str, int]
    classes: dict[str, int]


def build_shards(stamp: Stamp, tracks: Iterable[Track]) -> Iterator[Shard]:
    """Shards that together cover the stamp's ids, from those tracks in the order of their ids."""
    codes = _Codes({}, {})
    batches: list[_Batch] = []
    for group in _groups(tracks):
        if sum(len(b.traces.times) + len(b.outlines.times) for b in batches) >= FULL_SHARD_POINTS:
            last_id = int(batches[-1].columns["ids"][-1])
            yield _shard(replace(stamp, last_id=last_id), batches, codes)
            stamp, batches = replace(stamp, after_id=last_id), []
        batches.append(_batch(group, stamp.aspect, codes))
    yield _shard(stamp, batches, codes)


def _groups(tracks: Iterable[Track]) -> Iterator[list[Track]]:
    """One group or more, of which only a sole one may be empty."""
    group: list[Track] = []
    points = 0
    for track in tracks:
        if points >= _BATCH_POINTS:
            yield group
            group, points = [], 0
        group.append(track)
        points += sum(len(segment.trajectory.times) for segment in track.segments)
    yield group


def _batch(tracks: list[Track], aspect: float, codes: _Codes) -> _Batch:
    trajectories = [track.trajectory for track in tracks]
    nothing = Trajectory(np.empty(0), np.empty((0, 4), np.float32), np.empty(0, np.bool_))
    joined = Trajectory.concatenate([nothing, *trajectories])
    offsets = offsets_of([len(trajectory.times) for trajectory in trajectories])
    counts, scale = np.diff(offsets), diagonal_scale(aspect)
    starts, ends = joined.times[offsets[:-1]], joined.times[offsets[1:] - 1]
    # Feet below the picture's edge count as on it, since nobody can draw beyond the edge.
    samples = np.column_stack(
        [joined.path.clip(0, 1) * scale, joined.times - starts.repeat(counts)]
    )
    outlines = paths.outlines(samples, offsets)
    speeds = paths.lengths(*outlines) / np.where(ends > starts, ends - starts, np.inf)
    columns = {
        "starts": starts,
        "ends": ends,
        "speeds": speeds.astype(np.float32),
        "sizes": mean_sizes(joined.boxes, offsets[:-1], aspect).astype(np.float32),
    }
    return _Batch(
        columns | _identities(tracks, codes) | _appearances(tracks, codes),
        Paths.packed(*paths.traces(samples, offsets)),
        Paths.packed(*outlines),
    )


def _identities(tracks: list[Track], codes: _Codes) -> dict[str, NDArray[Any]]:
    sources = [(track.source_id or "").encode() for track in tracks]
    later = [(track, segment) for track in tracks for segment in track.segments[1:]]
    played = [segment.video_id in dict(track.handovers) for track, segment in later]
    routes = [_code(t.route, codes.routes) for t in tracks]
    return {
        "ids": np.array([track.id for track in tracks], np.int64),
        "video_ids": np.array([track.segments[0].video_id for track in tracks], np.int32),
        "imported_routes": np.array(routes, np.int32),
        "source_text": np.frombuffer(b"".join(sources), np.uint8),
        "source_sizes": np.array([len(source) for source in sources], np.int64),
        "later_ids": np.array([track.id for track, _ in later], np.int64),
        "later_video_ids": np.array([segment.video_id for _, segment in later], np.int32),
        "later_played": np.array(played, np.bool_),
        "later_offsets": np.array([segment.offset_seconds for _, segment in later], np.float64),
    }


def _appearances(tracks: list[Track], codes: _Codes) -> dict[str, NDArray[Any]]:
    colours = np.full((len(tracks), MOST_COLOURS), -1, np.int8)
    for row, track in enumerate(tracks):
        for rank, colour in enumerate(track.appearance.colours):
            colours[row, rank] = COLOURS.index(colour)
    classes = [_code(track.appearance.class_name, codes.classes) for track in tracks]
    return {"colours": colours, "classes": np.array(classes, np.int32)}


def _code(name: str | None, known: dict[str, int]) -> int:
    return known.setdefault(name, len(known)) if name else -1


def _shard(stamp: Stamp, batches: list[_Batch], codes: _Codes) -> Shard:
    arrays = {key: np.concatenate([b.columns[key] for b in batches]) for key in batches[0].columns}
    arrays["source_offsets"] = offsets_of(arrays.pop("source_sizes"))
    arrays["later_rows"] = np.searchsorted(arrays["ids"], arrays.pop("later_ids"))
    arrays["colour_bits"] = np.array(
        [bits_of((arrays["colours"] == n).any(axis=1)) for n in range(len(COLOURS))]
    )
    traces = Paths.concatenate([batch.traces for batch in batches])
    outlines = Paths.concatenate([batch.outlines for batch in batches])
    for form, own in (("trace", traces), ("outline", outlines)):
        arrays |= {f"{form}_{part}": getattr(own, part) for part in ("points", "times", "offsets")}
    arrays["grid"] = Grid.of(diagonal_scale(stamp.aspect), traces, outlines).cells
    indexes = {}
    if len(arrays["ids"]) >= FEWEST_TRACKS_PREFILTERED:
        from retrieval.index import windows  # Small archives need not load FAISS.

        outlines.points.flags.writeable = False
        indexes = windows.build(outlines)
    arrays |= {f"windows_{length}": index for length, index in indexes.items()}
    facts = {
        "stamp": stamp.facts(),
        "imported_names": list(codes.routes),
        "class_names": list(codes.classes),
        "windows": list(indexes),
    }
    return Shard(Bundle(facts, arrays))
