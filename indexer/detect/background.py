"""The default detector: whatever differs from the scenery."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from indexer import planes
from indexer.areas import mask_of
from indexer.detect.blobs import Blobs, whole_objects
from indexer.detect.blocks import Moment, blocks_of
from indexer.detect.foreground import Subtractor
from indexer.detect.light import in_one_light, relit
from indexer.detect.looks import describe
from indexer.detect.objects import Objects
from indexer.detect.people import People, beside_people
from indexer.detect.protocol import Detections, Scene
from indexer.detect.scenery import Scenery, is_same_view
from indexer.detect.stature import Stature, learn_stature
from indexer.keyframes import evenly
from trackcore.arrays import Floats, Pixels
from trackcore.footage.frame import Frame

_SAMPLES = 15
_EXAMPLE_FRAMES = 25
_REMEMBERED_EXAMPLES = 12


class BackgroundDetector:
    """Subtracts a background that is learnt from the frames ahead and from the surveys."""

    def detect(self, frames: Iterable[Frame], scene: Scene) -> Iterator[Detections]:
        view = _View(scene)
        for block in blocks_of(frames, scene.survey.size):
            yield from view.detect(block)


class _View:
    """All that has been learnt of a camera's view in the course of one chunk."""

    def __init__(self, scene: Scene) -> None:
        own, self._size = scene.survey, scene.survey.size
        others = [planes.resized(each.scenery, *self._size) for each in scene.neighbours]
        self._scenery = Scenery(own.scenery, own.stirs, others)
        self._watched = ~mask_of(scene.ignored_areas, *self._size)
        figures = [
            each.figures
            for each in scene.neighbours
            if each.size == own.size and is_same_view(own.scenery, relit(each.scenery, own.scenery))
        ]
        self._examples = deque([*figures, own.figures], _REMEMBERED_EXAMPLES)
        self._stature: Stature | None = None
        self._people, self._objects = People(), Objects()

    def detect(self, block: list[Moment]) -> Iterator[Detections]:
        samples = in_one_light([block[i].picture for i in evenly(np.arange(len(block)), _SAMPLES)])
        self._scenery.update(samples, block[-1].time - block[0].time)
        subtractor = Subtractor(self._scenery.picture, samples)
        masks = {
            index: subtractor.foreground(moment.picture) & self._watched
            for index, moment in enumerate(block)
            if index == 0 or moment.picture is not block[index - 1].picture
        }
        blobs = {index: Blobs.of(mask) for index, mask in masks.items()}
        self._learn_from([blobs[i] for i in evenly(np.array(list(blobs)), _EXAMPLE_FRAMES)])

        found = Detections(0.0, np.empty((0, 4)))
        for index, (time, picture) in enumerate(block):
            if index in masks:
                boxes = self._boxes(time, picture, masks[index], blobs[index])
                looks = describe(picture, masks[index], boxes)
                found = Detections(time, boxes / (self._size * 2), looks, masks[index])
            else:
                self._objects.stand_still()
                found = replace(found, time=time)
            yield found

    def _learn_from(self, frames: list[Blobs]) -> None:
        self._examples.append(Blobs.concatenate([blobs.without_fragments() for blobs in frames]))
        learnt = learn_stature(Blobs.concatenate(self._examples), *self._size)
        self._stature = learnt or self._stature

    def _boxes(self, time: float, picture: Pixels, mask: Pixels, blobs: Blobs) -> Floats:
        expected, settled = self._objects.expect(time)
        if self._stature is None:
            return self._objects.separate(picture, mask, whole_objects(blobs, expected))
        people, rest = self._people.find(mask, blobs, self._stature, settled)
        others = beside_people(whole_objects(rest, expected), self._stature)
        return np.concatenate([people, self._objects.separate(picture, mask, others)])
