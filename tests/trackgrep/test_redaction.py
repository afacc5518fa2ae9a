import base64
import io
import re
import zipfile

import cv2
import numpy as np
import pytest

import trackgrep
from retrieval.clips.redaction import COVER_COLOUR, Redactor, Subject
from tests import painted
from tests.painted import WALKER_COLOUR, WALKERS, decoded, share_of
from trackcore.footage.picture import decode_picture
from trackcore.poses import STILL, Poses
from trackcore.track import Trajectory

NOISE = np.random.default_rng(0).integers(0, 255, (2, 100, 100, 3), np.uint8)
BOX = (0.4, 0.2, 0.6, 0.8)
LEFT_HALF = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]


def standing(box, seen=True):
    times = np.arange(41) / 10
    return Trajectory(times, np.tile(box, (41, 1)), np.broadcast_to(seen, 41))


def depends_on_the_frame(subject, others=(), areas=(), time=2.0, poses=STILL):
    """Where two different frames still differ once they are redacted."""
    redactor = Redactor(areas, subject and Subject(subject, others, NOISE[0]))
    one, other = (redactor.frame(frame, time, poses) for frame in NOISE)
    return (one != other).any(axis=2)


def extent(mask):
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return left, top, left + width, top + height


def test_nothing_of_a_frame_is_left_outside_the_box():
    assert extent(depends_on_the_frame(standing(BOX))) == (40, 20, 60, 80)


def test_nothing_shows_before_the_track_or_where_its_box_is_a_guess():
    lost = standing(BOX, seen=np.abs(np.arange(41) - 20) > 5)
    blinking = standing(BOX, seen=np.arange(41) != 20)

    assert not depends_on_the_frame(standing(BOX), time=-0.1).any()
    assert not depends_on_the_frame(lost).any()
    assert depends_on_the_frame(blinking).any()


@pytest.mark.parametrize(("feet", "left"), [(0.79, 45), (0.9, 50)])
def test_others_are_hidden_inside_the_box_and_wholly_if_they_are_in_front(feet, left):
    shown = depends_on_the_frame(standing(BOX), [standing((0.3, 0.1, 0.5, feet))])
    assert extent(shown[:79]) == (left, 20, 60, 79)


@pytest.mark.parametrize("time", [-0.0004, 4.0004])
def test_others_are_hidden_in_their_first_and_last_frames_though_times_are_rounded(time):
    shown = depends_on_the_frame(standing(BOX), [standing((0.3, 0.1, 0.5, 0.9))], time=time)
    assert extent(shown) == (50, 20, 60, 80)


def test_the_box_and_the_areas_follow_a_moving_camera():
    panned = Poses.of([0], [np.array([[1, 0, 0.2], [0, 1, 0], [0, 0, 1]])])
    areas = [LEFT_HALF, LEFT_HALF]

    assert extent(depends_on_the_frame(standing(BOX), poses=panned)) == (20, 20, 40, 80)
    assert extent(depends_on_the_frame(None, areas=areas, poses=panned)) == (31, 0, 100, 100)


def test_an_area_at_the_edge_of_the_picture_stays_covered_when_the_camera_shakes():
    shaken = Poses.of([0], [np.array([[1, 0, -0.05], [0, 1, 0.05], [0, 0, 1]])])
    assert not depends_on_the_frame(None, areas=[LEFT_HALF], poses=shaken)[:, :55].any()


def test_someone_who_stands_in_the_empty_scene_loses_their_detail():
    scene = cv2.resize(NOISE[0], (400, 400), interpolation=cv2.INTER_NEAREST)
    backdrop = Redactor((), Subject(standing(BOX), (), scene)).frame(scene, -1, STILL)
    detail = [cv2.Laplacian(picture, cv2.CV_32F).std() for picture in (scene, backdrop)]
    assert detail[1] < detail[0] / 20


def test_blurring_carries_nothing_out_of_a_covered_area():
    scenes = [np.hstack([each[:, :50], NOISE[0][:, 50:]]) for each in NOISE]
    redactors = [Redactor([LEFT_HALF], Subject(standing(BOX), (), scene)) for scene in scenes]

    assert np.array_equal(*(each.frame(NOISE[0], 2, STILL) for each in redactors))
    assert np.array_equal(*map(redactors[0].camera_picture, scenes))


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    """Only the first walker is tracked."""
    folder, walker = tmp_path_factory.mktemp("hall"), WALKERS[0]
    video = painted.write_video(folder / "hall.mp4", frames=range(160))
    with trackgrep.Archive(folder / "archive") as archive:
        ids = np.ones_like(walker.frames)
        archive.add_tracks(ids, walker.frames + 1, walker.boxes, camera="hall", video=video)
        yield archive


def test_a_clip_shows_its_object_and_nobody_whom_tracking_missed(hall):
    span = {"start": 2, "end": 3, "lead_in": 0, "lead_out": 0}
    hall.clip(1, **span)  # The cache must not hand this one out again.
    frames = decoded(hall.clip(1, **span, hide_others=True))
    for (_, pixels), box in zip(frames, WALKERS[0].boxes.astype(int), strict=False):
        assert share_of(WALKER_COLOUR, pixels[box[1] : box[3], box[0] : box[2]]) > 0.8
        assert share_of(WALKER_COLOUR, pixels[:150, 170:]) == 0
        assert painted.number_of(pixels) == painted.number_of(frames[0][1])


def test_the_pictures_of_a_report_are_redacted_too(hall, tmp_path):
    exhibit = {"track": 1, "trim": (2, 3), "hide_areas": [[(0, 0), (1, 0), (1, 0.9), (0, 0.9)]]}
    trackgrep.write_evidence(hall, tmp_path / "case.zip", [exhibit])
    bundle = zipfile.ZipFile(tmp_path / "case.zip")
    jpeg = re.search(rb"base64,([^\"]+)", bundle.read("report.html"))[1]
    _, frame = decoded(io.BytesIO(bundle.read(bundle.namelist()[0])))[0]

    assert share_of(WALKER_COLOUR, decode_picture(hall.clips.thumbnail(1, 2, 3))) > 0
    assert share_of(WALKER_COLOUR, decode_picture(base64.b64decode(jpeg))) == 0
    assert np.abs(frame[:200].astype(int) - COVER_COLOUR).max() < 5


def test_a_cameras_saved_areas_are_covered_in_every_export_and_follow_its_videos(
    cli, sqlite_archive, tmp_path
):
    archive, walker, both = sqlite_archive, WALKERS[0], tmp_path / "case.zip"
    video = painted.write_video(tmp_path / "hall.mp4", frames=range(60))
    rows = walker.frames < 60
    boxes = walker.frames[rows] + 1, walker.boxes[rows]
    archive.add_tracks(np.ones(rows.sum(), int), *boxes, camera="hall", video=video)
    archive.add_tracks([1, 1], [1, 9], [(9, 9), (90, 90)], camera="lobby", size=(320, 240))
    span = {"start": 2, "end": 2.2, "lead_in": 0, "lead_out": 0}
    archive.clip(1, **span)  # The cache must not hand this one out again.

    cli("camera", "set", "hall", "--hide", "0,0 0.5,0 0.5,1 0,1")
    archive.cameras.merge_with_undo("hall", into="lobby")()
    assert [len(each.hidden_areas) for each in archive.cameras.list()] == [1, 0]
    archive.cameras.merge("hall", into="lobby")
    trackgrep.write_evidence(archive, both, [{"track": 1, "trim": (2, 2.2)}])

    bundle = zipfile.ZipFile(both)
    clips = [archive.clip(1, **span), archive.clip(1, tmp_path / "a.mp4", **span, hide_others=True)]
    for form in ("synopsis", "sequence"):
        clips.append(tmp_path / f"{form}.mp4")
        archive.summary(clips[-1], form=form, video="hall.mp4")
    for clip in (*clips, io.BytesIO(bundle.read(bundle.namelist()[0]))):
        assert np.abs(decoded(clip)[0][1][:120, :140].astype(int) - COVER_COLOUR).max() < 5
    assert b"1 area covered" in bundle.read("report.html")

    cli("places", "save", "door", "--line", "0.6,0 0.6,1")
    archive.report(study := tmp_path / "study.html", camera="lobby")
    in_study = base64.b64decode(re.search(rb"jpeg;base64,([^\"]+)", study.read_bytes())[1])
    for jpeg in (in_study, archive.clips.frame(1, 2)):
        assert np.abs(decode_picture(jpeg)[:, :140].astype(int) - COVER_COLOUR).max() < 5


def test_bare_points_and_bad_areas_are_refused(sqlite_archive, tmp_path):
    video = painted.write_video(tmp_path / "hall.mp4", frames=range(10))
    sqlite_archive.add_tracks([1, 1], [1, 9], [(9, 9), (90, 90)], camera="a", video=video)
    with pytest.raises(trackgrep.InvalidInputError, match="bare points"):
        sqlite_archive.clip(1, hide_others=True)
    with pytest.raises(trackgrep.InvalidInputError, match=r"hide_areas\[0\]: an area needs"):
        sqlite_archive.clip(1, hide_areas=[[(0, 0), (1, 1)]])
