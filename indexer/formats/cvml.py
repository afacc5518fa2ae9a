"""CVML, the XML of CAVIAR's ground truth."""

from pathlib import Path

from indexer.formats.markup import has_root, numbers, root_of, sightings_of
from indexer.formats.sightings import Sightings


class Cvml:
    """Frames count from 0 and boxes give their centre. The boxes of groups are left out."""

    def recognises(self, path: Path) -> bool:
        return has_root(path, "dataset")

    def read(self, path: Path) -> list[Sightings]:
        rows = [
            (found.get("id", ""), numbers(frame, "number") + numbers(box, "xc", "yc", "w", "h"))
            for frame in root_of(path).iter("frame")
            for found in frame.iterfind("objectlist/object")
            for box in found.iterfind("box")
        ]
        return [sightings_of(rows, ("xc", "yc", "width", "height"))]
