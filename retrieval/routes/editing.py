"""Recording what people say of routes, in terms that outlive today's tracks and clusters."""

from sqlalchemy import Connection

from retrieval.routes.shapes import path_of
from retrieval.view import CameraView
from trackcore.store import anchors, routes
from trackcore.store.routes import Correction, Naming
from trackcore.track import Track

_MOST_EXAMPLES = 40


def merge(db: Connection, view: CameraView, names: list[str], into: str) -> None:
    """Give routes one name, which may be new or another route's."""
    for name in names:
        if name not in view.remarks.names:
            view.routes.label(name)
    for name in {*names, into}:
        _pin(db, view, name)
    for name in names:
        routes.rename(db, view.camera.id, name, into)


def move(db: Connection, view: CameraView, track: Track, name: str | None) -> None:
    if name is not None:
        _pin(db, view, name)
    routes.add_correction(db, view.camera.id, Correction(name, anchors.of_track(db, track)))


def _pin(db: Connection, view: CameraView, name: str) -> None:
    """Store what a name stands for, unless that is stored, or it stands for nothing yet."""
    route_map, namings = view.routes, view.remarks.namings
    if route_map.aliases:
        if route_map.aliases.get(name) == name and all(n.imported_name != name for n in namings):
            routes.add_naming(db, view.camera.id, Naming(name, name, []))
    elif name in route_map.names and name not in view.remarks.names:
        shapes = route_map.shapes[route_map.labels == route_map.label(name)]
        shapes = shapes[:: len(shapes) // _MOST_EXAMPLES + 1]
        examples = (path_of(shapes) / view.scale).clip(0, 1).round(4).tolist()
        routes.add_naming(db, view.camera.id, Naming(name, None, examples))
