"""Turning spans of tracks into the matches that users see."""

from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from retrieval.filters.pairs import Encounters
from retrieval.index.looks import NO_KIND
from retrieval.index.paths import UNIT
from retrieval.index.shard import Shard
from retrieval.index.spans import Spans
from retrieval.model.results import MOST_PARTNERS, Match, MatchPart, Partner
from retrieval.routes.clustering import NO_ROUTE
from retrieval.search.execution import ShardMatches
from retrieval.search.ranking import score_of
from retrieval.snapshot.camera import CameraSnapshot
from trackcore.arrays import Flags, Floats, Ints
from trackcore.look import colours_by_part, colours_in
from trackcore.maths.kernel import kernel
from trackcore.track import parts_between

SHORTEST_EVENT_SECONDS = 2.0
"""A crossing takes no time, so its match is lengthened to show what follows it."""
MOST_PATH_POINTS = 200
_BATCH = 2000


def best_matches(found: list[ShardMatches], first: int, end: int | None) -> Iterator[Match]:
    """Merge the shards' matches by rank, and describe those from `first` to before `end`.

    Ties are in the order of the tracks' ids. Matches are described a batch at a time, so that a
    table of millions can be streamed.
    """
    spans = Spans.concatenate([matches.best for matches in found])
    owners = np.repeat(np.arange(len(found)), [len(matches.best) for matches in found])
    chosen = np.arange(len(spans))
    if end is not None and end < len(spans):
        chosen = np.flatnonzero(spans.values <= np.partition(spans.values, end)[end])
    by_rank = np.lexsort((spans.rows[chosen], owners[chosen], spans.values[chosen]))
    order = chosen[by_rank[first:end]]
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        batch_owners = owners[batch]
        described = {
            owner: _of_shard(found[owner], spans[batch[batch_owners == owner]])
            for owner in set(batch_owners.tolist())
        }
        yield from (next(described[owner]) for owner in batch_owners.tolist())


def _of_shard(found: ShardMatches, ranked: Spans) -> Iterator[Match]:
    execution, shard = found.execution, found.shard
    close = found.close.searchsorted(ranked.rows, "right") > found.close.searchsorted(ranked.rows)
    spans = ranked.valued(np.ones(len(ranked)))
    if execution.query.is_scored:
        spans = ranked.valued(np.array([round(score_of(d), 4) for d in ranked.values.tolist()]))
    if not execution.matchers:
        spans = spans.lengthened(shard, np.inf if execution.query.trip else SHORTEST_EVENT_SECONDS)
    sketch_routes = {m.route for m in execution.matchers if m.reading.is_likeliest} - {NO_ROUTE}
    events = spans if execution.query.trip else ranked
    matches = describe(execution.snapshot, shard, spans, close, sketch_routes, events)
    if not execution.pairing:
        return matches
    return (
        match.model_copy(update={"partners": _partners(execution.snapshot, own)})
        for match, own in zip(matches, execution.pairing.partners(shard, ranked), strict=True)
    )


def _partners(snapshot: CameraSnapshot, encounters: Encounters) -> list[Partner]:
    partners = []
    spans = encounters[["partner", "partner_start", "partner_end"]][:MOST_PARTNERS]
    for track_id, start, end in spans.tolist():
        shard, row = snapshot.locate(track_id)
        (path,) = _paths(shard, np.array([row]), np.array([start]), np.array([end]), snapshot.scale)
        span = {"track_start": round(start, 3), "track_end": round(end, 3)}
        partners.append(Partner(track=track_id, path=path, **span))
    return partners


def timeline_of(cameras: Mapping[int, CameraSnapshot], track_ids: Iterable[int]) -> list[Match]:
    """These tracks, each whole and of its own camera: by time, and then the undated by video."""
    placed = []
    for track_id in dict.fromkeys(track_ids):
        shard, row = (snapshot := cameras[track_id]).locate(track_id)
        whole = Spans.whole(shard, np.array([row])).valued(np.ones(1))
        (match,) = describe(snapshot, shard, whole, np.ones(1, np.bool_))
        placed.append(match)
    dated = sorted((m for m in placed if m.started_at), key=lambda m: m.started_at or 0)
    undated = (match for match in placed if not match.started_at)
    return dated + sorted(undated, key=lambda m: (m.camera, m.parts[0].video_id, m.start))


def parts_of(shard: Shard, row: int, start: float, end: float) -> list[MatchPart]:
    """The span of each video between two times on a track's own clock."""
    if len(handovers := shard.handovers(row)) == 1 and 0 <= start <= end:
        return [MatchPart(video_id=handovers[0][0], start=round(start, 3), end=round(end, 3))]
    return [
        MatchPart(video_id=part.video_id, start=round(part.start, 3), end=round(part.end, 3))
        for part in parts_between(handovers, start, end)
    ]


def describe(
    snapshot: CameraSnapshot,
    shard: Shard,
    spans: Spans,
    close: Flags,
    sketch_routes: Container[int] = (),
    events: Spans | None = None,
) -> Iterator[Match]:
    """A `Match` for each of these spans, whose values are their scores.

    Args:
        events: the spans to measure on the ground, if `spans` were lengthened to show them.
    """
    travel = iter(snapshot.speedometer.travel(shard, events or spans).rounded())
    labels = snapshot.routes.of_tracks(shard, spans.rows)
    columns = (spans.rows, shard.ids[spans.rows], spans.starts, spans.ends, spans.values)
    paths = _paths(shard, spans.rows, spans.starts, spans.ends, snapshot.scale)
    classes = snapshot.classes.of_tracks(shard, spans.rows)
    for row, track_id, start, end, score, is_close, label, path, (class_name, source) in zip(
        *(column.tolist() for column in (*columns, close, labels)), paths, classes, strict=True
    ):
        parts = parts_of(shard, row, start, end)
        first = parts[0]
        video = snapshot.timeline.videos[first.video_id]
        metres, speed_kmh = next(travel)
        by_part = colours_by_part(shard.looks[row]) if shard.looks.numbers[row] >= 0 else {}
        yield Match(
            track=track_id,
            source_id=shard.source_id(row),
            camera=snapshot.camera.name,
            video=video.name,
            start=first.start,
            end=first.end if len(parts) == 1 else round(first.start + end - start, 3),
            started_at=snapshot.timeline.moment(first.video_id, first.start),
            parts=parts,
            score=score,
            close=is_close,
            route=snapshot.routes.name(label),
            on_route=label in sketch_routes,
            class_name=class_name,
            class_source=source,
            colours=list(colours_in(by_part)),
            part_colours=by_part if by_part and shard.looks.kinds[row] != NO_KIND else {},
            metres=metres,
            speed_kmh=speed_kmh,
            path=path,
            track_start=round(start, 3),
            track_end=round(end, 3),
            has_footage=video.has_footage,
            partners=[],
        )


def _paths(
    shard: Shard, rows: Ints, starts: Floats, ends: Floats, scale: Floats
) -> Iterator[list[tuple[float, float]]]:
    """The part of each track between two times, in picture fractions.

    A span without length, as where a track ends at a door, is given the way that led up to it.
    """
    starts = np.where(starts < ends, starts, ends - SHORTEST_EVENT_SECONDS)
    traces, begins = shard.traces, shard.starts[rows]
    points = np.empty((len(rows) * MOST_PATH_POINTS, 2))
    offsets = np.zeros(len(rows) + 1, np.int64)
    _slice_traces(
        traces.points,
        traces.times,
        traces.offsets,
        rows,
        starts - begins,
        ends - begins,
        points,
        offsets,
    )
    x, y = np.minimum(points[: offsets[-1]] * UNIT / scale, 1).round(4).T.tolist()
    for first, end in pairwise(offsets.tolist()):
        yield list(zip(x[first:end], y[first:end], strict=True))


@kernel
def _slice_traces(
    points: Ints,
    times: Floats,
    offsets: Ints,
    rows: Ints,
    starts: Floats,
    ends: Floats,
    out: Floats,
    out_offsets: Ints,
) -> None:
    """Cut each trace to a span, interpolating its ends, and thin it to `MOST_PATH_POINTS`."""
    count = 0
    for n, row in enumerate(rows):
        first, last = offsets[row], offsets[row + 1] - 1
        while first < last and times[first + 1] <= starts[n]:
            first += 1
        while first < last and times[last - 1] >= ends[n]:
            last -= 1
        size = min(max(last - first + 1, 2), MOST_PATH_POINTS)
        for k in range(size):
            i = other = first + (last - first) * k // (size - 1)
            share = 0.0
            if first < last and k % (size - 1) == 0:
                other, moment = (i + 1, starts[n]) if k == 0 else (i - 1, ends[n])
                share = min(max((moment - times[i]) / (times[other] - times[i] + 1e-12), 0.0), 1.0)
            for axis in range(2):
                out[count, axis] = (1 - share) * points[i, axis] + share * points[other, axis]
            count += 1
        out_offsets[n + 1] = count
