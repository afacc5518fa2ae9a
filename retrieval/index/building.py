"""Building shards from stored tracks, and purging removed tracks from a shard."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrieval.index import paths
from retrieval.index.arrayfile import ArrayFile
from retrieval.index.grid import Grid
from retrieval.index.paths import Paths, offsets_of
from retrieval.index.shard import FORM_KEYS, Indexes, Shard, ShardVersion
from trackcore.arrays import Flags, Floats, Ints
from trackcore.boxes import areas, beyond_picture, centres, diagonal_scale, extents, in_diagonals
from trackcore.look import LOOK, packed_look
from trackcore.track import Track, Trajectory

FULL_SHARD_POINTS = 36_000_000
"""About half a million tracks. Bounds the memory of a build, and the work of dropping a track."""
_BATCH_POINTS = 500_000
_EDGE_DIAGONALS = 0.01
"""A track that begins or ends with its box so near the picture's edge came or went over that."""
_UPRIGHT_RATIO = 1.2

FEWEST_TRACKS_PREFILTERED = 4000
"""A smaller shard gets no FAISS index, since scanning it is as quick."""
_OF_EACH_TRACK = (
    *("serials", "ids", "video_ids", "starts", "ends", "speeds", "sizes", "breadths"),
    *("doorways", "widths", "uncut"),
)
_OF_EACH_LATER_SEGMENT = ("later_video_ids", "later_played", "later_offsets")


@dataclass(frozen=True, slots=True)
class _Batch:
    """The columns of some tracks, ready to be concatenated with another batch's."""

    columns: dict[str, NDArray[Any]]
    traces: Paths
    resampled: Paths


@dataclass(frozen=True, slots=True)
class _NameCodes:
    """The dictionary encoding of a shard's route names and class names."""

    routes: dict[str, int] = field(default_factory=dict)
    classes: dict[str, int] = field(default_factory=dict)


def build_shards(version: ShardVersion, tracks: Iterable[Track]) -> Iterator[Shard]:
    """Build shards that cover the version's range of serials, from its tracks in rising order."""
    codes = _NameCodes()
    batches: list[_Batch] = []
    for group in _groups(tracks):
        if sum(len(b.traces.times) + len(b.resampled.times) for b in batches) >= FULL_SHARD_POINTS:
            last_serial = int(batches[-1].columns["serials"][-1])
            yield _assembled(replace(version, last_serial=last_serial), batches, codes, _prefilter)
            version, batches = replace(version, after_serial=last_serial), []
        batches.append(_batch(group, version.aspect, codes))
    yield _assembled(version, batches, codes, _prefilter)


def _groups(tracks: Iterable[Track]) -> Iterator[list[Track]]:
    """Split the tracks into groups of bounded size. With no tracks, there is one empty group."""
    group: list[Track] = []
    points = 0
    for track in tracks:
        if points >= _BATCH_POINTS:
            yield group
            group, points = [], 0
        group.append(track)
        points += sum(len(segment.trajectory.times) for segment in track.segments)
    yield group


def _batch(tracks: list[Track], aspect: float, codes: _NameCodes) -> _Batch:
    trajectories = [track.trajectory for track in tracks]
    nothing = Trajectory(np.empty(0), np.empty((0, 4), np.float32), np.empty(0, np.bool_))
    joined = Trajectory.concatenate([nothing, *trajectories])
    offsets = offsets_of([len(trajectory.times) for trajectory in trajectories])
    counts, scale = np.diff(offsets), diagonal_scale(aspect)
    starts, ends = joined.times[offsets[:-1]], joined.times[offsets[1:] - 1]
    # Nobody can draw beyond the edge, so the feet of a box that shows count as on it.
    beyond = beyond_picture(joined.boxes)
    inset = np.where(beyond.any(axis=1, keepdims=True), 0, paths.RIM)
    points = np.clip(joined.path * scale, inset, scale - inset)
    samples = np.column_stack([points, joined.times - starts.repeat(counts)])
    shown = _ends_of_visible_steps(beyond, offsets)
    resampled = paths.resample(samples[shown], offsets_of(shown)[offsets])
    speeds = paths.lengths(*resampled) / np.where(ends > starts, ends - starts, np.inf)
    visible = in_diagonals(joined.boxes.clip(0, 1), aspect)
    sides = np.abs(extents(visible))
    widths, heights = np.add.reduceat(sides, offsets[:-1]).T
    columns = {
        "starts": starts,
        "ends": ends,
        "speeds": speeds.astype(np.float32),
        "sizes": _mean_sizes(in_diagonals(joined.boxes, aspect), offsets).astype(np.float32),
        "breadths": (widths / np.maximum(heights, paths.UNIT)).astype(np.float32),
        "heights": paths.in_units(_at_samples(sides[:, 1], samples, offsets, *resampled)),
        "doorways": _doorways(visible[np.column_stack([offsets[:-1], offsets[1:] - 1])], scale),
        "widths": (widths / counts).astype(np.float32),
        "uncut": _uncut_columns(visible, offsets, scale[0]).astype(np.float32),
    }
    return _Batch(
        columns | _identities(tracks, codes) | _appearances(tracks, codes),
        Paths.packed(*paths.simplify(samples, offsets)),
        Paths.packed(*resampled),
    )


def _ends_of_visible_steps(beyond: Flags, offsets: Ints) -> Flags:
    """Flags the ends of each step that is not wholly past one edge; at least one of each track."""
    is_visible = np.append(~(beyond[:-1] & beyond[1:]).any(axis=1), False)[: len(beyond)]
    is_visible[offsets[1:] - 1] = False
    shown = is_visible | np.roll(is_visible, 1)
    shown[offsets[:-1]] |= ~np.logical_or.reduceat(shown, offsets[:-1])
    return shown


def _mean_sizes(boxes: Floats, offsets: Ints) -> Floats:
    """For each track's boxes, the side of a square as large as their mean."""
    return np.sqrt(np.add.reduceat(np.abs(areas(boxes)), offsets[:-1]) / np.diff(offsets))


def _uncut_columns(boxes: Floats, offsets: Ints, width: float) -> Floats:
    """(n, 2) for each track, the range of its feet's x in which no box touches a side."""
    lefts, rights = boxes[:, 0], boxes[:, 2]
    x = (lefts + rights) / 2
    at_left, at_right = lefts < _EDGE_DIAGONALS, rights > width - _EDGE_DIAGONALS
    least = np.maximum.reduceat(np.where(at_left, x, 0), offsets[:-1])
    most = np.minimum.reduceat(np.where(at_right, x, width), offsets[:-1])
    return np.column_stack([least, most])


def _at_samples(
    values: Floats, samples: Floats, offsets: Ints, resampled: Floats, resampled_offsets: Ints
) -> Floats:
    """Interpolate a value of each of the tracks' points at the times of their resampled paths."""
    lengths = samples[offsets[1:] - 1, 2] + 1
    origins = lengths.cumsum() - lengths
    wanted = resampled[:, 2] + origins.repeat(np.diff(resampled_offsets))
    known = samples[:, 2] + origins.repeat(np.diff(offsets))
    return np.interp(wanted, known, values) if len(known) else wanted


def _doorways(boxes: Floats, scale: Floats) -> Ints:
    """`Shard.doorways`, from (n, 2, 4) each track's first and last box, in diagonals."""
    sides = extents(boxes)
    is_inside = np.minimum(boxes[..., :2], scale - boxes[..., 2:]).min(axis=2) > _EDGE_DIAGONALS
    is_upright = sides[..., 1] > _UPRIGHT_RATIO * sides[..., 0]
    return paths.in_units(centres(boxes) * (is_inside & is_upright)[..., None])


def _identities(tracks: list[Track], codes: _NameCodes) -> dict[str, NDArray[Any]]:
    """The columns that say which track a row is, and which videos it crosses."""
    sources = [(track.source_id or "").encode() for track in tracks]
    later = [(track, segment) for track in tracks for segment in track.segments[1:]]
    played = [segment.video_id in dict(track.handovers) for track, segment in later]
    routes = [_code_of(t.route, codes.routes) for t in tracks]
    return {
        "serials": np.array([track.serial for track in tracks], np.int64),
        "ids": np.array([track.id for track in tracks], np.int64),
        "video_ids": np.array([track.segments[0].video_id for track in tracks], np.int32),
        "imported_routes": np.array(routes, np.int32),
        "source_text": np.frombuffer(b"".join(sources), np.uint8),
        "source_sizes": np.array([len(source) for source in sources], np.int64),
        "later_serials": np.array([track.serial for track, _ in later], np.int64),
        "later_video_ids": np.array([segment.video_id for _, segment in later], np.int32),
        "later_played": np.array(played, np.bool_),
        "later_offsets": np.array([segment.offset_seconds for _, segment in later], np.float64),
    }


def _appearances(tracks: list[Track], codes: _NameCodes) -> dict[str, NDArray[Any]]:
    looks = [packed_look(track.appearance) for track in tracks]
    classes = [_code_of(track.appearance.class_name, codes.classes) for track in tracks]
    return {
        "has_look": np.array([look is not None for look in looks], np.bool_),
        "looks": np.frombuffer(b"".join(filter(None, looks)), np.uint8).reshape(-1, LOOK.itemsize),
        "classes": np.array(classes, np.int32),
    }


def _prefilter(resampled: Paths) -> Indexes:
    from retrieval.index.prefilter import build_indexes  # Small archives need not load FAISS.

    return build_indexes(resampled)


def _code_of(name: str | None, known: dict[str, int]) -> int:
    """A name's number, which is added to `known` if it is new; -1 for no name."""
    return known.setdefault(name, len(known)) if name else -1


def _assembled(
    version: ShardVersion,
    batches: list[_Batch],
    codes: _NameCodes,
    prefilter: Callable[[Paths], Indexes],
    grid: Grid | None = None,
) -> Shard:
    """Join batches into a shard. `prefilter` makes its FAISS indexes, if it is large enough."""
    arrays = {key: np.concatenate([b.columns[key] for b in batches]) for key in batches[0].columns}
    arrays["source_offsets"] = offsets_of(arrays.pop("source_sizes"))
    arrays["later_rows"] = np.searchsorted(arrays["serials"], arrays.pop("later_serials"))
    has_look = arrays.pop("has_look")
    arrays["look_numbers"] = np.where(has_look, has_look.cumsum() - 1, -1).astype(np.int32)
    traces = Paths.concatenate([batch.traces for batch in batches])
    resampled = Paths.concatenate([batch.resampled for batch in batches])
    for form, own in zip(FORM_KEYS, (traces, resampled), strict=True):
        arrays |= {f"{form}_{part}": getattr(own, part) for part in ("points", "times", "offsets")}
    arrays["end_points"] = resampled.end_points(np.arange(len(arrays["ids"])))
    doorways = (Paths.of_points(arrays["doorways"][:, end]) for end in (0, 1))
    grid = grid or Grid.of(diagonal_scale(version.aspect), traces, resampled, *doorways)
    arrays["grid"] = grid.cells
    resampled.points.flags.writeable = False
    indexes = prefilter(resampled) if len(arrays["ids"]) >= FEWEST_TRACKS_PREFILTERED else {}
    arrays |= {f"windows_{length}": index for length, index in indexes.items()}
    metadata = {
        "stamp": version.metadata(),
        "imported_names": list(codes.routes),
        "class_names": list(codes.classes),
        "windows": list(indexes),
    }
    return Shard(ArrayFile(metadata, arrays))


def purged(shard: Shard, kept: Flags, version: ShardVersion) -> Shard:
    """A copy of the shard with only the `kept` rows, which is far quicker than a new build."""
    arrays, codes = shard.file.arrays, _NameCodes()
    has_look = shard.looks.numbers >= 0
    is_later_kept, source_sizes = kept[shard.later_rows], np.diff(arrays["source_offsets"])
    columns = {
        **{name: arrays[name][kept] for name in _OF_EACH_TRACK},
        **{name: arrays[name][is_later_kept] for name in _OF_EACH_LATER_SEGMENT},
        "has_look": has_look[kept],
        "looks": arrays["looks"][kept[has_look]],
        "heights": shard.heights[kept.repeat(np.diff(shard.resampled.offsets))],
        "later_serials": shard.serials[shard.later_rows[is_later_kept]],
        "source_text": arrays["source_text"][kept.repeat(source_sizes)],
        "source_sizes": source_sizes[kept],
        "imported_routes": _recoded(
            shard.imported_routes[kept], shard.imported_names, codes.routes
        ),
        "classes": _recoded(shard.classes[kept], shard.class_names, codes.classes),
    }

    def prefilter(_: Paths) -> Indexes:
        from retrieval.index.prefilter import purge_indexes  # Small archives need not load FAISS.

        return purge_indexes(shard.indexes, kept)

    batch = _Batch(columns, shard.traces.only(kept), shard.resampled.only(kept))
    return _assembled(version, [batch], codes, prefilter, shard.grid.only(kept))


def _recoded(numbers: Ints, names: list[str], known: dict[str, int]) -> Ints:
    """Encode a column of names again, dropping those that no track has any more."""
    used, indices = np.unique(numbers, return_inverse=True)
    new = [_code_of(names[n] if n >= 0 else None, known) for n in used]
    return np.array(new, np.int32)[indices]
