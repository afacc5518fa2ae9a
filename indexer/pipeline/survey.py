"""Step one of indexing: a video's background and camera motion, from a few of its frames."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from indexer.background.blobs import Blobs, contours_of
from indexer.background.lighting import in_one_light
from indexer.background.model import estimate_background, motion_mask_of
from indexer.background.noise import has_flakes
from indexer.background.parameters import BackgroundParameters
from indexer.background.subtraction import Subtractor
from indexer.camera_motion.camera_path import CameraPath, Motion
from indexer.camera_motion.canvas import Canvas, build_canvas
from indexer.camera_motion.features import FrameFeatures
from indexer.camera_motion.registration import register_samples, register_through_snow
from indexer.camera_motion.stabiliser import Stabiliser, UnforeseenMotionError
from indexer.detect.protocol import Survey
from indexer.frames import planes
from indexer.frames.parameters import SamplingParameters
from indexer.frames.sampling import decoded, evenly, key_frames, sample_frames
from indexer.frames.visibility import worth_surveying
from indexer.pipeline.parameters import Parameters
from trackcore.arrays import Ints, Pixels
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage

_Video = TypeVar("_Video")


def survey(
    footage: Footage,
    params: Parameters = Parameters(),
    *,
    thorough: bool = False,
    on_frame: Callable[[], None] = lambda: None,
    at_hand: Sequence[Frame] = (),
) -> Survey:
    """Unless `thorough`, or they show that the camera turns, only a few key frames are decoded.

    So for a still camera this costs little beside tracking, however long the video is.

    Args:
        at_hand: frames, in order, that have been decoded already.
    """
    sampling, motion = params.sampling, params.camera_motion
    size, times, pictures = footage.fitted(sampling.analysed_pixels), [], []
    for frame in decoded(footage, _surveyed_frames(footage, thorough, sampling), at_hand):
        times.append(frame.time)
        pictures.append(planes.stack(*frame.yuv(*size)))
        on_frame()
    shown = worth_surveying([planes.split(each)[0] for each in pictures], params.visibility)
    times, pictures = [times[index] for index in shown], [pictures[index] for index in shown]
    features = [FrameFeatures(planes.split(picture)[0], motion) for picture in pictures]
    is_snowing = has_flakes(pictures, params.background)
    registration = register_through_snow(features, motion) if is_snowing else None
    registration = registration or register_samples(features, motion)
    stays = registration.motion in (Motion.STILL, Motion.SHAKING)
    is_one_view = stays and len(registration.poses) == len(times)
    is_blank = len(times) < sampling.few_survey_frames and not any(f.has_corners for f in features)
    if not thorough and (is_blank or not is_one_view):
        return survey(footage, params, thorough=True, on_frame=on_frame)
    canvas, samples = build_canvas(
        footage, registration, times, pictures, thorough, sampling.survey_frames, motion
    )
    return _survey_of(canvas, samples, params.background)


def neighbourhood(videos: Sequence[_Video], at: int, count: int) -> list[_Video]:
    """One of a camera's videos, which are in order, and then `count` neighbours, nearest first."""
    first = max(min(at - count // 2, len(videos) - count - 1), 0)
    around = range(first, min(first + count + 1, len(videos)))
    return [videos[other] for other in sorted(around, key=lambda other: abs(other - at))]


def anywhere_in_motion(own: Survey) -> Survey:
    """For a video whose neighbours are only seconds away, so that what they lack has just come.

    Someone who stands quite still throughout it is then in the foreground, as in one long video.
    """
    return replace(own, motion_mask=np.ones_like(own.motion_mask))


def follow_camera(footage: Footage, params: Parameters = Parameters()) -> tuple[Survey, CameraPath]:
    """The survey and the camera's path, for a video that is not to be tracked.

    They are those of indexing, except that a long video whose survey shows no motion is not read.
    """
    seen = survey(footage, params)
    is_short = footage.clock.seconds <= params.chunks.undivided_seconds
    if not (is_short or len(seen.canvas.poses)):
        return seen, CameraPath(seen.canvas.motion)
    numbers = sample_frames(footage, 0, np.inf, params.sampling.usual_seconds)
    try:
        return seen, _camera_path(footage, seen, numbers, raise_if_unforeseen=is_short)
    except UnforeseenMotionError:
        seen = survey(footage, params, thorough=True)
        return seen, _camera_path(footage, seen, numbers, raise_if_unforeseen=False)


def _surveyed_frames(footage: Footage, thorough: bool, params: SamplingParameters) -> Ints:
    numbers = key_frames(footage)
    if thorough and len(numbers) < params.enough_key_frames:
        numbers = sample_frames(footage, 0, footage.clock.seconds, params.fast_seconds)
    return evenly(numbers, params.thorough_survey_frames if thorough else params.survey_frames)


def _survey_of(canvas: Canvas, samples: list[Pixels], params: BackgroundParameters) -> Survey:
    samples = in_one_light(samples, params)
    background = estimate_background(samples, params)
    masks = map(Subtractor(background, samples, params).foreground, samples)
    blobs = [Blobs.within(contours_of(mask, params), params).lone(params) for mask in masks]
    moving = motion_mask_of(samples, background, params)
    return Survey(background, moving, Blobs.concatenate(blobs), canvas)


def _camera_path(
    footage: Footage, seen: Survey, numbers: Ints, *, raise_if_unforeseen: bool
) -> CameraPath:
    stabiliser = Stabiliser(
        footage, seen.canvas, seen.background, raise_if_unforeseen=raise_if_unforeseen
    )
    if not seen.roams:
        deque(stabiliser.frames(numbers), maxlen=0)
    return stabiliser.camera_path
