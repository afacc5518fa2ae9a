"""The picture that users draw on: making one from a video, and finding one on another."""

import cv2
import numpy as np

from indexer.camera_motion.camera_path import CameraPath
from indexer.camera_motion.features import NO_DETAIL, FrameFeatures
from indexer.camera_motion.homography import displacement
from indexer.camera_motion.mosaic import exposure_gains, find_frame_mask, median_mosaic
from indexer.camera_motion.parameters import CameraMotionParameters
from indexer.frames import planes
from indexer.frames.sampling import decoded, evenly, key_frames
from trackcore.arrays import Floats, Ints, Pixels
from trackcore.footage.picture import PICTURE_PIXELS
from trackcore.footage.reader import Footage
from trackcore.footage.warping import in_fractions, in_pixels, size_of, warped, warped_mask


def camera_picture(
    footage: Footage, camera_path: CameraPath, params: CameraMotionParameters
) -> Pixels:
    """(height, width, 3) RGB: the video's view or panorama, without those who pass through."""
    size = frame_size = footage.fitted(PICTURE_PIXELS)
    if camera_path.is_plain:
        frames = decoded(footage, _frames_cheap_to_decode(footage, params))
        return planes.median([frame.rgb(*size) for frame in frames])
    if camera_path.panorama_size:
        frame_size = footage.fitted(params.panorama_frame_pixels)
        width, height = np.multiply(camera_path.panorama_size, frame_size[0] / footage.width)
        size = round(width), round(height)
    frames = decoded(footage, _frames_along_path(footage, camera_path, params))
    times, pictures = zip(*((frame.time, frame.rgb(*frame_size)) for frame in frames), strict=True)
    poses = list(camera_path.poses.at(np.array(times)))
    small = footage.fitted(params.picture_analysis_pixels)
    lumas = [cv2.cvtColor(cv2.resize(each, small), cv2.COLOR_RGB2GRAY) for each in pictures]
    if camera_path.panorama_size:
        frame_mask = find_frame_mask(lumas, poses, params)
    else:
        frame_mask = np.ones_like(lumas[0])
    gains = exposure_gains(lumas, poses, size, frame_mask, params)
    for picture, gain in zip(pictures, gains, strict=True):
        cv2.convertScaleAbs(picture, picture, gain)
    return median_mosaic(pictures, poses, size, frame_mask, params)[0]


def _frames_cheap_to_decode(footage: Footage, params: CameraMotionParameters) -> Ints:
    """Key frames or, if there are few, also frames that closely follow them."""
    numbers = key_frames(footage)
    if len(numbers) < params.picture_samples:
        budget_pixels = params.picture_decoding_budget * PICTURE_PIXELS
        reach = budget_pixels // (footage.width * footage.height * len(numbers))
        frames = np.arange(len(footage.clock))
        numbers = frames[frames - numbers[np.searchsorted(numbers, frames, "right") - 1] <= reach]
    return evenly(numbers, params.picture_samples)


def _frames_along_path(
    footage: Footage, camera_path: CameraPath, params: CameraMotionParameters
) -> Ints:
    """Frames at even steps of time and, for a panorama, also at even steps of camera motion."""
    numbers = np.flatnonzero(camera_path.is_present(footage.clock.knot_times))
    if not camera_path.panorama_size:
        return evenly(numbers, params.picture_samples)
    poses, count = camera_path.poses, params.panorama_samples
    is_present = camera_path.is_present(poses.times)
    distances = np.abs(np.diff(poses.transforms[is_present], axis=0)).sum(axis=(1, 2)).cumsum()
    stops = np.searchsorted(distances, np.linspace(0, distances.max(initial=0), count))
    by_distance = footage.clock.frames_at(poses.times[is_present][stops])
    return np.union1d(by_distance, evenly(numbers, count))


def transform_between(
    picture: Pixels, other: Pixels, params: CameraMotionParameters
) -> Floats | None:
    """From fractions of one grey or RGB picture to the other's; None if they show two scenes.

    They may have been made at different times or of different parts. What is black shows nothing.
    """
    own = _features(picture, params.matching_pixels, params)
    size = size_of(own.luma)
    stretched = cv2.resize(other, size, interpolation=cv2.INTER_AREA)
    if _features(stretched, own.luma.size, params).is_still_in(own):
        return np.eye(3)
    target = _features(other, params.matching_pixels, params)
    target_size = size_of(target.luma)
    # A second round starts nearer, and so keeps more of the corners.
    found = own.motion_to(target, [own.find_in(target, in_pixels(np.eye(3), size, target_size))])
    if found is None:
        return None
    transform = in_fractions(found, size, target_size)
    if _correlation(own, target, transform) < params.min_match_correlation:
        return None
    apart = displacement(in_pixels(transform, size, size), np.eye(3), size)
    return np.eye(3) if apart < params.same_view_diagonals * np.hypot(*size) else transform


def _features(picture: Pixels, max_pixels: int, params: CameraMotionParameters) -> FrameFeatures:
    """The features of a picture, shrunk if it is larger, with its blank parts masked."""
    luma = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    if (scale := (max_pixels / luma.size) ** 0.5) < 1:
        luma = cv2.resize(luma, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    black = (luma <= params.blank_levels).view(np.uint8)
    blank = cv2.erode(black, None, iterations=params.blank_speck_pixels)
    hidden = cv2.dilate(blank, None, iterations=params.blank_padding_pixels)
    if hidden.any():
        luma = np.where(hidden, np.uint8(np.median(luma)), luma)
    return FrameFeatures(luma, params, hidden)


def _correlation(own: FrameFeatures, target: FrameFeatures, transform: Floats) -> float:
    """The normalised cross-correlation of two detail images, wherever both have detail."""
    size, back = size_of(own.luma), np.linalg.inv(transform)
    overlap = warped_mask(np.ones_like(target.luma), back, size) > 0
    details = own.detail, warped(target.detail, back, size)
    a, b = (detail[overlap] - float(NO_DETAIL) for detail in details)
    a, b = a[(a != 0) & (b != 0)], b[(a != 0) & (b != 0)]
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1))
