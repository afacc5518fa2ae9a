"""The default detector: whatever differs from the scenery."""

from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from indexer import planes
from indexer.areas import mask_of
from indexer.detect.blobs import Blobs, find_blobs, whole_objects
from indexer.detect.foreground import foreground, tolerances
from indexer.detect.light import relit
from indexer.detect.looks import describe
from indexer.detect.people import find_people
from indexer.detect.protocol import Detections, Scene
from indexer.detect.scenery import Scenery, differences
from indexer.detect.stature import Stature, learn_stature
from trackcore.arrays import Floats, Pixels
from trackcore.footage.frame import Frame

BLOCK_SECONDS = 16.0

_SAMPLES = 15
_SWITCH_SHARE = 0.5
_REMEMBERED_FRAMES = 600

Block = list[tuple[float, Pixels]]


class BackgroundDetector:
    """Subtracts a background that is learnt from the frames ahead and from the surveys."""

    def detect(self, frames: Iterable[Frame], scene: Scene) -> Iterator[Detections]:
        size = scene.survey.size
        scenery = Scenery(scene.survey, scene.neighbours)
        wanted = ~mask_of(scene.ignored_areas, *size)
        sightings = deque(_surveyed_blobs(scene, scenery.picture), _REMEMBERED_FRAMES)
        for block in _blocks(frames, size):
            chosen = np.unique(np.linspace(0, len(block) - 1, _SAMPLES).round().astype(int))
            samples = [relit(block[i][1], block[len(block) // 2][1]) for i in chosen]
            scenery.update(planes.median(samples), block[-1][0] - block[0][0])
            tolerance = tolerances(scenery.picture, samples)
            masks = [
                foreground(picture, relit(scenery.picture, picture), tolerance) & wanted
                for _, picture in block
            ]
            blobs = [find_blobs(mask) for mask in masks]
            sightings.extend(blobs[::4])
            stature = learn_stature(sightings, *size)
            for (time, picture), mask, found in zip(block, masks, blobs, strict=True):
                boxes = _objects(mask, found, stature)
                yield Detections(time, boxes / (*size, *size), describe(picture, mask, boxes), mask)


def _objects(mask: Pixels, blobs: Blobs, stature: Stature | None) -> Floats:
    if stature is None:
        return whole_objects(blobs.boxes, blobs.areas)
    people, explained = find_people(mask, blobs, stature)
    rest = whole_objects(blobs.boxes[~explained], blobs.areas[~explained])
    tall = stature.base + stature.slope * rest[:, 3]
    rest = rest[
        (rest[:, 2] - rest[:, 0]) * (rest[:, 3] - rest[:, 1]) > 0.3 * tall**2 * stature.slimness
    ]
    return np.concatenate([people, rest])


def _surveyed_blobs(scene: Scene, scenery: Pixels) -> Iterator[Blobs]:
    for survey in (*scene.neighbours, scene.survey):
        if survey.size != scene.survey.size:
            continue
        usual = planes.median(survey.samples)
        if differences(usual, relit(scenery, usual)).mean() < 0.3:
            tolerance = tolerances(usual, survey.samples)
            for sample in survey.samples:
                yield find_blobs(foreground(sample, relit(usual, sample), tolerance))


def _blocks(frames: Iterable[Frame], size: tuple[int, int]) -> Iterator[Block]:
    """Runs of frames in one light. A short last run is joined to the one before it."""
    block: Block = []
    for frame in frames:
        picture = planes.stack(*frame.yuv(*size))
        if block and _switched(block[-1][1], picture):
            yield block
            block = []
        block.append((frame.time, picture))
        if frame.time - block[0][0] > 1.5 * BLOCK_SECONDS:
            cut = len(block) * 2 // 3
            yield block[:cut]
            del block[:cut]
    if block:
        yield block


def _switched(before: Pixels, after: Pixels) -> bool:
    return bool(
        (cv2.absdiff(before[::8, ::8], after[::8, ::8]) > 14).mean() > _SWITCH_SHARE * 2 / 3
    )
