"""Still footage is passed over, and whatever could make a track is not."""

import itertools
from functools import partial
from types import SimpleNamespace
from unittest import mock

import av
import cv2
import numpy as np
import pytest

from benchmarks.recorder_footage import FPS, Recorder
from benchmarks.stillness import trajectories
from indexer.frames.fresh_frames import changing_frames, frames_to_check
from indexer.frames.ignored_areas import outside
from indexer.frames.sampling import sample_frames, with_repeats
from indexer.pipeline.parameters import Parameters
from indexer.pipeline.stillness import check_before_survey, find_stillness
from indexer.pipeline.survey import survey
from tests.indexer.stage import across, assert_followed, floor, tracks_in
from trackcore.footage.clock import FrameClock
from trackcore.footage.packets import PacketTable
from trackcore.footage.reader import Footage

QUIET, NOISY = Recorder("h264", 2), Recorder("h264", 2, noise_levels=2, kilobits=1000)
SLOW = partial(pytest.param, marks=pytest.mark.slow)
RECORDERS = QUIET, SLOW(NOISY), SLOW(Recorder("h265", 2))


def pictures(seconds, draw=lambda picture, time: None):
    view = cv2.resize(floor(), (640, 384), interpolation=cv2.INTER_NEAREST)
    for number in range(seconds * FPS):
        draw(picture := view.copy(), number / FPS)
        yield picture


def speck(start, end, levels, pixels_a_second, top=200):
    def draw(picture, time):
        if start <= time <= end:
            left = 200 + int((time - start) * pixels_a_second)
            picture[top : top + 12, left : left + 8] -= levels

    return draw


def still_times(path, areas=()):
    footage = Footage.open(path)
    samples = sample_frames(footage, 0, np.inf, 0.2)
    return footage.clock.times_of(samples), find_stillness(
        footage, samples, areas, Parameters()
    ).is_still


@pytest.mark.parametrize("recorder", RECORDERS, ids=str)
def test_only_what_comes_and_goes_between_key_frames_is_decoded(tmp_path, recorder):
    seconds = 40 if recorder.noise_levels else 10  # In noise, only time proves a clock.
    path = recorder.record(tmp_path / "a.mp4", pictures(seconds, speck(4.5, 5.3, 20, 30)))
    times, is_still = still_times(path)
    assert not is_still[(times > 4.5) & (times < 5.5)].any()
    assert is_still[times > 8.5].all()
    assert recorder.kilobits or is_still[(times > 0.5) & (times < 3)].all()


def test_what_creeps_is_decoded_each_time_that_it_has_moved(tmp_path):
    times, is_still = still_times(QUIET.record(tmp_path / "a.mp4", pictures(8, speck(0, 8, 40, 2))))
    assert np.diff(times[~is_still], append=8).max() < 1.1


@pytest.mark.parametrize("recorder", [QUIET, SLOW(NOISY)], ids=str)
def test_a_distant_walker_beside_the_caption_is_no_clock(tmp_path, recorder):
    path = recorder.record(tmp_path / "a.mp4", pictures(10, speck(0, 10, 60, 2, top=15)))
    stillness, _ = check_before_survey(Footage.open(path), (), Parameters(), lambda: None)
    assert outside(np.array([(214 / 640, 21 / 384)]), stillness.clocks).all()
    assert stillness.is_still.mean() < 0.3


def test_an_ignored_area_does_not_keep_footage_busy(tmp_path):
    path = QUIET.record(tmp_path / "a.mp4", pictures(6, speck(0, 6, 60, 10)))
    assert not still_times(path)[1].any()
    assert still_times(path, [((0, 0), (0.7, 0), (0.7, 0.7), (0, 0.7))])[1].mean() > 0.9


def test_a_clock_that_is_too_large_to_overlook_can_be_ignored(tmp_path):
    def large_clock(picture, time):
        cv2.putText(picture, str(int(time + 1 / 3)), (400, 44), 0, 2, (255, 255, 255), 5)

    path = QUIET.record(tmp_path / "a.mp4", pictures(10, large_clock))
    assert still_times(path)[1].mean() < 0.5
    assert still_times(path, [((0.5, 0), (0.8, 0), (0.8, 0.2), (0.5, 0.2))])[1].mean() > 0.9


def test_a_damaged_frame_is_left_for_the_reader_to_report(tmp_path):
    path = NOISY.record(tmp_path / "a.mp4", pictures(4))
    with av.open(str(path)) as file:
        place = next(itertools.islice(file.demux(video=0), 60, None)).pos
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"\xff" * 8)
    footage, damaged = Footage.open(path), set()
    samples = sample_frames(footage, 0, np.inf, 0.2)
    list(
        with_repeats(
            footage, samples, find_stillness(footage, samples, (), Parameters()).is_still, damaged
        )
    )
    assert 60 in damaged


@pytest.mark.slow
def test_the_tracks_are_those_of_decoding_everything(tmp_path):
    walker = across(9, 14)

    def film():
        for number in range(24 * FPS):
            walker.draw(picture := floor(), number / FPS)
            yield picture

    path = QUIET.record(tmp_path / "a.mp4", film())
    (found,), skipped = trajectories(path, decode_all=False)
    (true,), _ = trajectories(path, decode_all=True)
    assert len(skipped) > 50
    assert found.times == pytest.approx(true.times)
    assert found.boxes == pytest.approx(true.boxes)
    assert_followed([walker], [found])


def test_a_user_s_detector_gets_every_frame_decoded(tmp_path):
    repeats = []

    class Counting:
        def detect(self, frames, scene):
            repeats.extend(frame.is_repeat for frame in frames)
            return iter(())

    tracks_in(QUIET.record(tmp_path / "a.mp4", pictures(4)), detector=Counting())
    assert repeats == [False] * 21


def test_a_short_video_s_survey_takes_the_key_frames_that_its_check_decoded(tmp_path):
    footage = Footage.open(QUIET.record(tmp_path / "a.mp4", pictures(6, speck(2.5, 3.3, 60, 30))))
    (is_still, _), keys = check_before_survey(footage, (), Parameters(), lambda: None)
    assert is_still.tolist() == still_times(footage.path)[1].tolist()
    with mock.patch.object(Footage, "read", autospec=True, side_effect=Footage.read) as reading:
        shared = survey(footage, at_hand=keys[::2])
    assert [call.args[1].tolist() for call in reading.call_args_list] == [[50]]
    np.testing.assert_array_equal(shared.background, survey(footage).background)


def stream(sizes, key_every=50):
    numbers = np.arange(len(sizes))
    is_key = numbers % key_every == 0
    packets = PacketTable(numbers, numbers, np.where(is_key, 200_000, sizes), is_key)
    clock = FrameClock.of_times(numbers / FPS)
    return SimpleNamespace(packets=packets, clock=clock, width=1920, height=1080)


@pytest.mark.parametrize("size", [250, 20_000])
def test_steady_packets_prove_nothing_unless_they_are_empty(size):
    assert changing_frames(stream(np.full(200, size)))[0].all()
    assert np.flatnonzero(changing_frames(stream(np.full(200, 69)))[0]).tolist() == [
        0,
        50,
        100,
        150,
    ]


def test_the_shorter_packets_after_a_key_frame_do_not_make_the_usual_ones_fresh():
    sizes = np.full(200, 47)
    sizes[1::50] = sizes[2::50] = 36
    assert changing_frames(stream(sizes))[0].sum() == 4


def test_sharpening_a_key_frame_is_fresh_only_beside_other_changes():
    sizes = np.full(200, 69)
    sizes[2::50], sizes[90] = 900, 300
    fresh = np.flatnonzero(changing_frames(stream(sizes))[0])
    assert fresh.tolist() == [0, 50, 52, 90, 100, 102, 150]


def test_only_brief_changes_of_the_usual_size_once_a_second_are_ticks():
    sizes = np.full(500, 69)
    sizes[10::25], sizes[210], sizes[301:340:5], sizes[435:445] = 300, 3000, 80, 80
    is_fresh, is_tick = changing_frames(stream(sizes))
    assert is_tick[10:200:25].all()
    assert is_fresh[np.r_[210, 301:335:5, 435:445]].all()


@pytest.mark.parametrize("seed", range(20))
def test_no_three_pictures_in_a_row_go_unchecked(seed):
    random = np.random.default_rng(seed)
    sizes = np.where(random.random(600) < random.random() ** 3, 500, 69)
    footage = stream(sizes, random.integers(23, 250))
    samples, is_fresh = np.arange(random.integers(100), 600, 5), changing_frames(footage)[0]
    checked = frames_to_check(footage, samples, is_fresh, 2)
    picture_of = is_fresh.cumsum()
    assert (checked[0], picture_of[checked[-1]]) == (samples[0], picture_of[samples[-1]])
    for before, after in itertools.pairwise(checked):
        between = set(picture_of[samples[(samples > before) & (samples < after)]])
        assert len(between - {picture_of[before], picture_of[after]}) <= 2


def test_empty_groups_of_pictures_are_passed_over_with_their_key_frames():
    footage = stream(np.full(451, 69))
    checked = frames_to_check(footage, np.arange(0, 451, 5), changing_frames(footage)[0], 2)
    assert checked.tolist() == [0, 150, 300, 450]
