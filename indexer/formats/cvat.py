"""The "CVAT for video" XML export."""

from dataclasses import replace
from pathlib import Path

from indexer.formats.markup import has_root, numbers, root_of, sightings_of
from indexer.formats.sightings import Labels, Sightings


class Cvat:
    """Frames count from 0. A box marked `outside` only says that its object has left."""

    def recognises(self, path: Path) -> bool:
        return has_root(path, "annotations")

    def read(self, path: Path) -> list[Sightings]:
        root = root_of(path)
        boxes = [
            (track, box)
            for track in root.iterfind("track")
            for box in track.iterfind("box")
            if box.get("outside") != "1"
        ]
        rows = [
            (track.get("id", ""), numbers(box, "frame", "xtl", "ytl", "xbr", "ybr"))
            for track, box in boxes
        ]
        sightings = replace(
            sightings_of(rows, ("left", "top", "right", "bottom")),
            classes=Labels.of(track.get("label", "") for track, _ in boxes),
        )
        width, height = (root.findtext(f".//original_size/{s}", "") for s in ("width", "height"))
        if width.isdecimal() and height.isdecimal():
            sightings = replace(sightings, size=(int(width), int(height)))
        return [sightings]
