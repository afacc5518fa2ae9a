"""What the detectors that work from a mask share. They differ only in how they make it."""

import itertools
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from indexer.background.blobs import Blobs, contours_of, filled
from indexer.background.blocks import Block, Moment, blocks_of, is_switch, watched_cells
from indexer.background.model import is_same_scene
from indexer.detect.descriptors import colour_histograms
from indexer.detect.instances.finder import InstanceFinder
from indexer.detect.protocol import Detections, Scene
from indexer.frames.ignored_areas import mask_of
from indexer.frames.sampling import evenly
from trackcore.arrays import Ints, Pixels
from trackcore.footage.frame import Frame


class MaskDetector(ABC):
    """Reads frames in blocks, and finds people and other objects in a mask of each."""

    needs_scenery = True
    """Whether it needs a background, which a camera that travels does not have."""

    @abstractmethod
    def masks(self, blocks: Iterator[Block], scene: Scene) -> Iterator[Pixels]:
        """A (height, width) mask, 1 on the foreground, for each frame in each block's `changes`."""

    def detect(self, frames: Iterable[Frame], scene: Scene) -> Iterator[Detections]:
        size, params = scene.survey.size, scene.parameters.background
        watched = watched_cells(size, scene.ignored_areas, scene.clocks)
        blocks = _ReadAhead(blocks_of(frames, size, params, watched, scene.pauses))
        reader = _MaskReader(scene)
        for block, masks in blocks.paired_with(self.masks(blocks, scene)):
            yield from reader.detections(block, masks)


class _ReadAhead(Iterator[Block]):
    """Blocks that are held from when `masks` reads them until all their masks have come.

    `itertools.tee` would hold on to dozens of blocks after both readers have passed them.
    """

    def __init__(self, blocks: Iterator[Block]) -> None:
        self._blocks, self._held = blocks, deque[Block]()

    def __next__(self) -> Block:
        self._held.append(next(self._blocks))
        return self._held[-1]

    def paired_with(self, masks: Iterator[Pixels]) -> Iterator[tuple[Block, list[Pixels]]]:
        for first in masks:
            block = self._held.popleft()
            yield block, [first, *itertools.islice(masks, len(block.changes) - 1)]


class _MaskReader:
    """Turns the masks of one chunk into detections."""

    def __init__(self, scene: Scene) -> None:
        own, self._size, self._params = scene.survey, scene.survey.size, scene.parameters
        self._watched = ~mask_of(scene.ignored_areas, *self._size)
        examples = [
            each.blobs
            for each in scene.neighbours
            if each.size == own.size
            and is_same_scene(own.background, each.background, self._params.background)
        ]
        self._finder = InstanceFinder(self._size, [*examples, own.blobs], self._params.instances)
        self._last: Moment | None = None
        self._light_switches = 0

    def detections(self, block: Block, masks: list[Pixels]) -> Iterator[Detections]:
        """The detections of each moment of a block. One with no change repeats the last."""
        params = self._params.background
        if self._last is not None and is_switch(self._last, block.moments[0], params):
            self._light_switches += 1
        self._last = block.moments[-1]
        masks = [mask & self._watched for mask in masks]
        contours = [contours_of(mask, params) for mask in masks]
        blobs = [Blobs.within(each, params) for each in contours]
        examples = evenly(np.arange(len(blobs)), self._params.instances.example_frames)
        self._finder.learn(Blobs.concatenate([blobs[i].lone(params) for i in examples]))

        changes = dict(zip(block.changes, zip(masks, contours, blobs, strict=True), strict=True))
        found = Detections(0.0, np.empty((0, 4)))
        for moment in block.moments:
            if moment in changes:
                found = self._found_in(moment, *changes[moment])
            else:
                self._finder.stand_still()
                found = replace(found, time=moment.time)
            yield found

    def _found_in(
        self, moment: Moment, mask: Pixels, contours: list[Ints], blobs: Blobs
    ) -> Detections:
        boxes = self._finder.boxes(moment.time, moment.picture, mask, blobs) / (self._size * 2)
        descriptors = colour_histograms(moment.picture, mask, boxes)
        # Filled in any earlier, the mask would lose the gaps that tell people apart.
        whole = filled(contours, mask, self._params.background)
        return Detections(moment.time, boxes, descriptors, whole, lighting=self._light_switches)
