"""Whole runs on one video, judged by where its exported boxes lie in its own frames."""

import cv2
import numpy as np
import pytest

from indexer.detect.protocol import Detections
from indexer.pipeline.parameters import Parameters
from indexer.pipeline.survey import follow_camera
from indexer.pipeline.track import plan_chunks
from tests import painted
from tests.filming import (
    HEIGHT,
    WIDTH,
    Walk,
    aimed,
    assert_exported,
    film,
    frame_of,
    panning,
    shaking,
    stored,
    turned,
    yard,
)
from trackcore.footage.reader import Footage

SHORT = Walk(0.5, 5.5, (370, 230), (530, 240))
LONG = Walk(0.5, 5.5, (260, 230), (640, 240))
PAN = panning((0, 250), (6, 650))


def clock(picture, time):
    cv2.rectangle(picture, (4, 4), (130, 22), (0, 0, 0), cv2.FILLED)
    return cv2.putText(picture, f"09:00:{time:04.1f}", (8, 19), 0, 0.55, (255, 255, 255), 2)


def fade(picture, time):
    return np.uint8(picture * min(2 * time, 1 - time / 20))


def bare_floor(picture, time):
    """All that there is to see is a trolley, which covers a tenth of it."""
    left, picture[:] = round(25 * time), 140
    picture[60:120, left : left + 70] = yard()[:60, :70]
    return picture


def night_noise(picture, time):
    return (
        np.random.default_rng(round(10 * time))
        .integers(5, 35, picture.shape[:2], np.uint8)[..., None]
        .repeat(3, 2)
    )


def lorry(picture, time):
    """It has the scenery's own texture, and for a while fills the frame."""
    left = round(WIDTH - 150 * (time - 0.5))
    columns = slice(max(left, 0), max(left + 400, 0))
    picture[:, columns] = frame_of(aimed(300 - left), view=1)[:, columns]
    return picture


@pytest.mark.parametrize("keys_apart", [5, 1000])
@pytest.mark.parametrize(
    "effect",
    [
        pytest.param(clock, id="a clock"),
        pytest.param(bare_floor, id="a bare floor"),
        pytest.param(night_noise, id="nothing but noise"),
        pytest.param(lorry, id="a lorry"),
        pytest.param(lambda picture, time: picture // (6 if time > 2 else 1), id="a light switch"),
        pytest.param(lambda picture, time: picture * (time > 1), id="black at first"),
    ],
)
def test_a_still_camera_is_not_taken_for_a_moving_one(tmp_path, effect, keys_apart):
    video = film(
        tmp_path / "a.mp4", lambda _: aimed(), [SHORT], effect=effect, keys_apart=keys_apart
    )

    _, camera_path = follow_camera(Footage.open(video))

    assert (camera_path.motion, len(camera_path.poses), camera_path.absences) == ("still", 0, ())


def test_nor_is_one_that_shows_only_boxes_and_a_flickering_strip(tmp_path):
    _, camera_path = follow_camera(Footage.open(painted.write_video(tmp_path / "a.mp4")))
    assert (camera_path.motion, camera_path.is_plain) == ("still", True)


@pytest.mark.parametrize(
    ("aim", "options"),
    [
        pytest.param(shaking(), {}, id="throughout"),
        pytest.param(shaking(), {"effect": clock, "keys_apart": 1000}, id="with one key frame"),
        pytest.param(shaking(2.1, 2.9), {}, id="between key frames"),
        pytest.param(lambda time: aimed(450 + 11 * (time > 2.45)), {}, id="knocked"),
    ],
)
def test_a_shaking_camera_is_steadied(sqlite_archive, tmp_path, aim, options):
    video = film(tmp_path / "a.mp4", aim, [SHORT], **options)

    sqlite_archive.index(video, workers=0)

    assert_exported(sqlite_archive, video, aim, SHORT)
    camera = sqlite_archive.cameras.get()
    assert (camera.width, camera.height, camera.is_panorama) == (WIDTH, HEIGHT, False)
    walked = stored(sqlite_archive)[0].trajectory
    offsets = walked.path * (WIDTH, HEIGHT) - SHORT.feet(walked.times)
    assert offsets.std(axis=0).max() < 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("aim", "walk", "options"),
    [
        pytest.param(PAN, LONG, {"effect": clock}, id="following, with a clock"),
        pytest.param(PAN, LONG, {"effect": fade, "keys_apart": 1000}, id="fading in"),
        pytest.param(
            panning((2, 400), (4, 520), (5.8, 480)), SHORT, {"keys_apart": 1000}, id="starting late"
        ),
        pytest.param(lambda time: turned(8 * time - 24), LONG, {}, id="turning"),
        pytest.param(lambda time: aimed(zoom=0.7 + time / 9), SHORT, {}, id="zooming"),
    ],
)
def test_a_panning_camera_gets_a_panorama(sqlite_archive, tmp_path, aim, walk, options):
    video = film(tmp_path / "a.mp4", aim, [walk], **options)

    assert sqlite_archive.index(video, workers=0).indexed[0].state == "done"

    assert_exported(sqlite_archive, video, aim, walk)
    camera = sqlite_archive.cameras.get()
    path = stored(sqlite_archive)[0].trajectory.path * (camera.width, camera.height)
    assert camera.is_panorama
    assert np.ptp(path[:, 0]) == pytest.approx(walk.end[0] - walk.start[0], rel=0.2)


class RedThings:
    """A user's detector, which knows nothing of moving cameras."""

    def detect(self, frames, scene):
        for frame in frames:
            picture = frame.rgb(*frame.size)
            x, y, w, h = cv2.boundingRect(cv2.inRange(picture, (100, 0, 0), (200, 70, 70)))
            boxes = np.divide([(x, y, x + w, y + h)], frame.size * 2)
            yield Detections(frame.time, boxes[: w > 0])


@pytest.mark.slow
@pytest.mark.parametrize("detector", [RedThings(), "frame-difference"], ids=["own", "built in"])
def test_other_detectors_work_unchanged(sqlite_archive, tmp_path, detector):
    video = film(tmp_path / "a.mp4", PAN, [LONG])
    sqlite_archive.index(video, workers=0, detector=detector)
    assert_exported(sqlite_archive, video, PAN, LONG)


@pytest.mark.slow
def test_the_chunks_of_a_long_pan_share_one_panorama(sqlite_archive, tmp_path):
    """They also pass through their checkpoints, as they do when a run is resumed."""
    short = Parameters().varied({"chunks.undivided_seconds": 5, "chunks.overlap_seconds": 2})
    video = film(tmp_path / "a.mp4", PAN, [LONG], 8, view=lambda time: int(time >= 5.8))
    assert len(plan_chunks(Footage.open(video), short.chunks)) == 2

    (report,) = sqlite_archive.index(video, workers=0, parameters=short).indexed

    assert "another view: 2 s, first from 6 s on" in report.reason
    assert_exported(sqlite_archive, video, PAN, LONG)


@pytest.mark.slow
def test_another_shot_is_left_out_and_reported(sqlite_archive, tmp_path):
    walks = [Walk(0.5, 4.5, (370, 230), (530, 240)), Walk(5.5, 7.5, (530, 180), (370, 180))]
    video = film(tmp_path / "a.mp4", lambda _: aimed(), walks, 8, view=lambda time: int(time >= 5))

    (report,) = sqlite_archive.index(video, workers=0).indexed

    assert report.state == "partial"
    assert "3 s, first from 5 s on, do not show the camera's picture" in report.reason
    assert_exported(sqlite_archive, video, lambda _: aimed(), walks[0])


@pytest.mark.slow
@pytest.mark.parametrize("keys_apart", [5, 1000])
def test_a_camera_that_drives_down_a_street_roams(tmp_path, keys_apart):
    down, across = np.mgrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j].astype(np.float32)
    depths, is_road = 1 / np.abs(across), down > np.abs(across) / 2

    def street(_, time):
        along, up = 60 * (depths + 3 * float(time)), 200 + 60 * down * depths
        picture = cv2.remap(yard(), along, up, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        return np.where(is_road[..., None], np.uint8(70), picture)

    video = film(
        tmp_path / "a.mp4", lambda _: aimed(), seconds=3, effect=street, keys_apart=keys_apart
    )

    assert follow_camera(Footage.open(video))[1].motion == "roaming"


def test_a_camera_with_no_one_scene_needs_a_detector_without_scenery(sqlite_archive, tmp_path):
    walk = Walk(0, 1.9, (410, 230), (490, 240))
    video = film(tmp_path / "a.mp4", lambda _: aimed(), [walk], 2, view=lambda time: int(2 * time))

    (failure,) = sqlite_archive.index(video, workers=0, detector="background").failed
    (report,) = sqlite_archive.index(video, workers=0, detector=RedThings()).indexed

    assert "--detector frame-difference" in failure.reason
    assert (report.state, "places in the frame" in report.reason) == ("partial", True)
    assert_exported(sqlite_archive, video, lambda _: aimed(), walk)
