import itertools
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.camera_motion.camera_path import CameraPath
from indexer.camera_motion.parameters import CameraMotionParameters
from indexer.camera_motion.picture import camera_picture
from indexer.detect.protocol import Detections
from indexer.frames.sampling import sample_frames
from indexer.pipeline.parameters import ChunkParameters
from indexer.pipeline.settings import Settings
from indexer.pipeline.survey import survey
from indexer.pipeline.track import Chunk, plan_chunks, track_chunk
from tests.indexer.stage import Walker, across, assert_followed, film, floor, tracks_in
from tests.painted import write_video
from trackcore.errors import InvalidInputError
from trackcore.footage.clock import FrameClock
from trackcore.footage.packets import PacketTable
from trackcore.footage.reader import Footage

WALKER = across(1, 9)


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    return Footage.open(film(tmp_path_factory.mktemp("walk") / "walk.mp4", [WALKER], 10))


def timed(times, key_every=250):
    numbers = np.arange(len(times))
    packets = PacketTable(numbers, numbers, numbers, numbers % key_every == 0)
    return SimpleNamespace(clock=FrameClock.of_times(times), packets=packets)


@given(st.integers(1, 200_000), st.integers(1, 1000))
def test_chunks_cover_the_video_and_overlap(frames, key_every):
    video = timed(np.arange(frames) / 25, key_every)
    chunks = plan_chunks(video, ChunkParameters(chunk_seconds=200, overlap_seconds=5))
    assert (chunks[0].start, chunks[-1].end) == (0, pytest.approx(video.clock.seconds))
    assert len(chunks) == 1 or len(chunks) % 2 == 0
    for earlier, later in itertools.pairwise(chunks):
        assert earlier.end - later.start == pytest.approx(5)
        assert later.start - earlier.start <= 220


def test_chunks_start_at_key_frames():
    assert [chunk.start for chunk in plan_chunks(timed(np.arange(0, 1093, 0.04)))] == [
        0,
        270,
        540,
        810,
    ]


def test_a_jump_of_a_year_adds_no_chunks():
    assert len(plan_chunks(timed(np.r_[0:10:0.04, 3e7 : 3e7 + 10 : 0.04]))) <= 3


def test_the_same_input_gives_the_same_tracks_after_a_trip_to_a_worker(footage):
    task = footage, Chunk(0, 10), [survey(footage)], Settings()
    (here,), (there,) = (
        track_chunk(*t).trajectories for t in (task, pickle.loads(pickle.dumps(task)))
    )
    assert np.array_equal(here.boxes, there.boxes)


def test_progress_rises_to_one(footage):
    shares = []
    track_chunk(footage, Chunk(0, 10), [survey(footage)], Settings(), on_progress=shares.append)
    assert len(shares) > 1
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_chunk_between_two_frames_is_empty(footage):
    assert track_chunk(footage, Chunk(1.01, 1.02), [survey(footage)], Settings()).trajectories == []


def test_neighbours_of_another_size_are_harmless(footage, tmp_path):
    assert_followed([WALKER], tracks_in(footage.path, [write_video(tmp_path / "other.mp4")]))


def test_a_detector_that_gives_only_boxes_is_tracked_and_kept_out_of_ignored_areas(footage):
    class Two:
        def detect(self, frames, scene):
            for frame in frames:
                x = frame.time / 11
                yield Detections(frame.time, [[x, 0.1, x + 0.1, 0.3], [x, 0.6, x + 0.1, 0.9]])

    (lower,) = tracks_in(
        footage.path, ignored_areas=[((0, 0), (1, 0), (1, 0.5), (0, 0.5))], detector=Two()
    )
    assert lower.path[:, 1] == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("box", [[10, 20, 40, 90], [0.1, 0.1, 0.2, 0.3, 0.9], [np.nan] * 4])
def test_a_detector_that_gives_pixels_or_scores_is_told(footage, box):
    class Mistaken:
        def detect(self, frames, scene):
            return (Detections(frame.time, np.array([box] * 4)) for frame in frames)

    with pytest.raises(InvalidInputError, match="in fractions of the picture"):
        tracks_in(footage.path, detector=Mistaken())


def test_sampled_frames_are_those_that_others_are_predicted_from(tmp_path):
    footage = Footage.open(write_video(tmp_path / "b-frames.mpg", "mpeg2video"))
    numbers = sample_frames(footage, 2, 8, 0.2)[1:-1]
    assert np.diff(footage.clock.times_of(numbers)).mean() == pytest.approx(0.2, abs=0.02)
    assert {frame.decoded.pict_type for frame in footage.read(numbers)} == {1, 2}  # I and P


def test_the_camera_picture_leaves_out_those_who_pass(tmp_path):
    walker = Walker(((0, 0.1, 0.7), (10, 0.9, 0.7)))
    picture = camera_picture(
        Footage.open(film(tmp_path / "walk.mp4", [walker], 10)),
        CameraPath(),
        CameraMotionParameters(),
    )
    assert np.abs(picture.astype(int) - floor()).max() < 30


@pytest.mark.parametrize("scores", [[0.5], [50, 90], [np.nan, 1]])
def test_a_detector_that_misreads_scores_is_told(footage, scores):
    class Mistaken:
        def detect(self, frames, scene):
            return (Detections(f.time, np.full((2, 4), 0.5), scores=scores) for f in frames)

    with pytest.raises(InvalidInputError, match="one number from 0 to 1 for each box"):
        tracks_in(footage.path, detector=Mistaken())
