"""Following a camera through a whole video, where that is not done in passing by tracking it."""

import itertools
from collections import deque
from collections.abc import Iterator

import numpy as np

from indexer.chunks import UNDIVIDED_SECONDS
from indexer.detect.protocol import Detector, Scene
from indexer.keyframes import USUAL_SECONDS, choose_keyframes
from indexer.motion.course import Course
from indexer.motion.steadier import Steadier, UnforeseenMotionError
from indexer.survey import Survey, survey
from trackcore.arrays import Ints, Pixels
from trackcore.footage.reader import Footage
from trackcore.footage.warping import footprint


def follow_camera(footage: Footage) -> tuple[Survey, Course]:
    """As indexing would, except that a long video whose survey shows no motion is not read."""
    seen, is_short = survey(footage), footage.clock.seconds <= UNDIVIDED_SECONDS
    if not (is_short or len(seen.stage.poses)):
        return seen, Course(seen.stage.motion)
    try:
        return seen, _course(footage, seen, may_object=is_short)
    except UnforeseenMotionError:
        seen = survey(footage, thorough=True)
        return seen, _course(footage, seen, may_object=False)


def frame_masks(
    footage: Footage, detector: Detector, numbers: Ints
) -> Iterator[tuple[int, Pixels]]:
    """Each frame's number, and a detector's mask of it as it was recorded, to score by.

    A frame that is not on the picture gets an empty one.
    """
    seen, _ = follow_camera(footage)
    steadier = Steadier(footage, seen)
    size, coming = seen.stage.frame_size, iter(numbers.tolist())
    empty = np.zeros(size[::-1], np.uint8)
    for found in detector.detect(steadier.frames(numbers), Scene(seen)):
        assert found.mask is not None
        number = int(footage.clock.frames_at(np.array([found.time]))[0])
        yield from ((absent, empty) for absent in itertools.takewhile(number.__ne__, coming))
        yield number, footprint(found.mask, np.linalg.inv(steadier.pose_at(found.time)), size)
    yield from ((absent, empty) for absent in coming)


def _course(footage: Footage, seen: Survey, may_object: bool) -> Course:
    steadier = Steadier(footage, seen, may_object=may_object)
    if not seen.roams:
        deque(steadier.frames(choose_keyframes(footage, 0, np.inf, USUAL_SECONDS)), maxlen=0)
    return steadier.course
