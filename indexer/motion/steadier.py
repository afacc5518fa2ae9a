"""Reading a video's frames as a still camera would show them."""

from collections.abc import Callable, Iterator

import numpy as np

from indexer import planes
from indexer.keyframes import choose_keyframes
from indexer.motion.course import Course
from indexer.motion.layout import PAN_DIAGONALS, SHAKE_DIAGONALS, Motion
from indexer.motion.locator import UNMOVED, Locator
from indexer.motion.outlines import displacement
from indexer.motion.stage import StagedFrame
from indexer.survey import Survey
from trackcore.arrays import Floats, Ints
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage
from trackcore.footage.warping import in_fractions
from trackcore.poses import Poses

_POSE_SECONDS = 1 / 30


class UnforeseenMotionError(Exception):
    """The camera does more between its key frames than a survey of those made room for."""


class Steadier:
    """Reads one span of a video, once.

    Args:
        may_object: whether to raise `UnforeseenMotionError`, or else to do the best it can.

    Attributes:
        damaged: the numbers of the frames that could not be read.
    """

    def __init__(self, footage: Footage, survey: Survey, *, may_object: bool = False) -> None:
        self._footage, self._survey, self._stage = footage, survey, survey.stage
        self._may_object = may_object and not survey.stage.is_thorough
        self._locator = Locator(survey.stage, planes.split(survey.scenery)[0])
        self._poses: dict[float, Floats] = {}
        self._absences: dict[float, float] = {}
        self.damaged: set[int] = set()

    @property
    def course(self) -> Course:
        """That of the frames so far."""
        motion, poses = self._stage.motion, Poses.of([*self._poses], [*self._poses.values()])
        size = self._stage.full_size if motion == Motion.PANNING else None
        return Course(motion, size, poses, tuple(self._absences.items()))

    def pose_at(self, time: float) -> Floats:
        """That of a frame that has been handed on."""
        return self._poses.get(time, UNMOVED)

    def frames(
        self, numbers: Ints, on_frame: Callable[[Frame], None] = lambda frame: None
    ) -> Iterator[Frame]:
        """These frames, less any that are not on the picture. Unmoved ones are left untouched.

        Args:
            on_frame: called for each frame that is read, whether or not it is handed on.
        """
        wanted, absent_since = set(numbers.tolist()), None
        for frame in self._footage.read(self._with_those_between(numbers), self.damaged):
            on_frame(frame)
            pose = self._pose(frame)
            if pose is None:
                absent_since = frame.time if absent_since is None else absent_since
                self._absences[absent_since] = frame.time
                continue
            self._poses[frame.time], absent_since = pose, None
            if frame.number in wanted:
                yield (
                    frame
                    if pose is UNMOVED
                    else StagedFrame.of(frame, pose, self._stage, self._survey.scenery)
                )

    def _with_those_between(self, numbers: Ints) -> Ints:
        """A box is drawn on every frame of a clip, so a restless camera is followed in them all."""
        if self._stage.motion not in (Motion.SHAKING, Motion.PANNING) or len(numbers) == 0:
            return numbers
        start, end = self._footage.clock.times_of(numbers[[0, -1]])
        return np.union1d(numbers, choose_keyframes(self._footage, start, end, _POSE_SECONDS))

    def _pose(self, frame: Frame) -> Floats | None:
        if self._survey.roams:
            return UNMOVED
        size = self._stage.frame_size
        place = self._locator.locate(frame.yuv(*size)[0], frame.time)
        if place is UNMOVED:
            return place
        if self._may_object:
            limit = SHAKE_DIAGONALS if self._stage.motion == Motion.STILL else PAN_DIAGONALS
            if place is None or displacement(place, UNMOVED, size) > limit * np.hypot(*size):
                raise UnforeseenMotionError
        return None if place is None else in_fractions(place, size, self._survey.size)
