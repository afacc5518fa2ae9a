"""Turning imported detections, which have no ids, into tracks."""

import numpy as np

from indexer.detect.protocol import Detections
from indexer.formats.sightings import Sightings
from indexer.settings import Settings
from indexer.track import TRACKERS
from trackcore.errors import InvalidInputError
from trackcore.footage.clock import FrameClock
from trackcore.store.tracks import NewTrack


def tracked(rows: Sightings, size: tuple[int, int], clock: FrameClock) -> list[NewTrack]:
    """By the default tracker. A frame with no row counts as not analysed, rather than as empty."""
    if not (rows.boxes[:, 2:] > rows.boxes[:, :2]).all():
        raise InvalidInputError(
            "it has several objects in a frame but no track column; add one, or give each object "
            "a box (left,top,width,height) so that they can be tracked"
        )
    order = np.argsort(rows.frames, kind="stable")
    frames, firsts = np.unique(rows.frames[order], return_index=True)
    boxes = np.split(rows.boxes[order] / np.tile(size, 2), firsts[1:])
    found = [Detections(*each) for each in zip(clock.times_of(frames).tolist(), boxes, strict=True)]
    trajectories = TRACKERS.build(Settings().tracker).track(found, size[0] / size[1])
    return [NewTrack(one) for one in sorted(trajectories, key=lambda one: one.times[0])]
