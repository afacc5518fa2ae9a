"""Each of a camera's routes, with its typical path and its tracks over time."""

import numpy as np

from retrieval.counting.axis import Axis
from retrieval.index.grid import rows_of
from retrieval.query import Filters
from retrieval.routes.finding import NO_ROUTE
from retrieval.routes.models import LostCorrection, Route, RouteList
from retrieval.routes.shapes import distances, path_of
from retrieval.spans import Spans
from retrieval.view import CameraView
from trackcore.arrays import Floats

_MOST_INTERVALS = 48


def route_list(view: CameraView) -> RouteList:
    axis = Axis.of([view.timeline], Filters(), most=_MOST_INTERVALS)
    each = [np.empty((2, 0), np.int64)]
    for section in view.sections:
        shard, rows = section.shard, rows_of(section.alive)
        places = axis.places(view.timeline, shard, Spans.whole(shard, rows))
        each.append(np.stack([view.routes.of_tracks(shard, rows), places]))
    labels, places = np.concatenate(each, axis=1)
    given_names = view.remarks.names | set(view.routes.aliases.values())
    numbers = {name: number for number, name in enumerate(view.routes.names)}
    routes = []
    for name in sorted({*numbers, *given_names}):
        own = places[labels == numbers.get(name, len(numbers))]
        routes.append(
            Route(
                name=name,
                named=name in given_names,
                path=_typical_path(view, numbers.get(name, len(numbers)), name),
                tracks=len(own),
                counts=axis.counts(own),
            )
        )
    return RouteList(
        camera=view.camera.name,
        routes=sorted(routes, key=lambda route: -route.tracks),
        tracks_on_no_route=int((labels == NO_ROUTE).sum()),
        dated=axis.dated,
        intervals=axis.intervals(),
        lost_corrections=_lost_corrections(view),
    )


def _typical_path(view: CameraView, label: int, name: str) -> list[tuple[float, float]]:
    shapes = view.routes.shapes[view.routes.labels == label]
    if len(shapes):
        path = (path_of(_centre(shapes)) / view.scale).clip(0, 1).round(4).tolist()
    else:
        examples = [n.examples[0] for n in view.remarks.namings if n.name == name and n.examples]
        path = examples[0] if examples else []
    return [(x, y) for x, y in path]


def _centre(shapes: Floats) -> Floats:
    """The mean of the half nearest the medoid. A merged route's mean may be where nobody goes."""
    apart = distances(shapes, shapes)
    from_medoid = apart[apart.sum(axis=1).argmin()]
    return shapes[from_medoid <= np.median(from_medoid)].mean(axis=0, dtype=np.float64)


def _lost_corrections(view: CameraView) -> list[LostCorrection]:
    names = {video.sha256: video.name for video in view.timeline.videos.values()}
    return [
        LostCorrection(
            route=lost.name,
            video=names.get(lost.anchor.video_sha256),
            seconds=lost.anchor.seconds,
            point=(lost.anchor.x, lost.anchor.y),
        )
        for lost in view.remarks.lost
    ]
