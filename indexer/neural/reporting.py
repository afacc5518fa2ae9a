"""A network's findings, as the tracker wants them."""

import numpy as np

from indexer import planes
from indexer.detect.looks import describe
from indexer.detect.protocol import Detections
from indexer.neural.findings import Findings
from trackcore.arrays import Pixels


def as_detections(time: float, found: Findings, picture: Pixels) -> Detections:
    """The picture, in the form of `indexer.planes`, gives the looks."""
    everywhere = np.ones_like(planes.split(picture)[0])
    boxes = found.boxes.clip(-1, 2)
    looks = describe(picture, everywhere, boxes * np.tile(everywhere.shape[::-1], 2))
    classes = found.classes.tolist()
    return Detections(time, boxes, looks, classes=classes if all(classes) else None)
