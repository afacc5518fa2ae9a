from datetime import timedelta

import av
import numpy as np
import pytest

import trackgrep
from tests.painted import MORNING
from trackcore.footage.picture import read_picture
from trackcore.footage.writer import write_h264
from trackgrep.media import changes, progress

FPS, FILE_SECONDS = 2, 300
AREA = [(0.4, 0.4), (0.6, 0.4), (0.6, 0.6), (0.4, 0.6)]
LEFT, TAKEN = 200, 470
FLOOR = np.random.default_rng(0).integers(100, 180, (10, 10, 3)).repeat(8, 0).repeat(8, 1)


def picture(time):
    """A bag lies in the area for a while. People stop there, and the light fades and jumps."""
    pixels = FLOOR.copy()
    if LEFT <= time < TAKEN:
        pixels[36:44, 36:44] = 20, 20, 90
    if time % 60 < 6 or LEFT - 3 <= time < LEFT + 3:
        pixels[20:50, 32:46] = 200, 40, (time + 3) // 10 * 70 % 255
    return (pixels * (1 - time / 2000) * (0.6 if 330 < time < 400 else 1)).astype(np.uint8)


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    """Track 1 leaves the bag. Track 2 passes elsewhere at the moment that it is taken."""
    folder = tmp_path_factory.mktemp("yard")
    with trackgrep.Archive(folder / "archive") as archive:
        for start, moment, box in ((0, LEFT, (32, 20, 46, 50)), (300, TAKEN, (0, 0, 9, 20))):
            times, video = np.arange(FILE_SECONDS * FPS) / FPS, folder / f"at-{start}.mp4"
            write_h264(video, ((time, picture(start + time)) for time in times))
            frames = (moment - start) * FPS + np.arange(-5, 6)
            facts = {"camera": "yard", "video": video, "start": MORNING + timedelta(seconds=start)}
            archive.add_tracks([start] * 11, frames, [box] * 11, **facts)
        yield archive


def test_only_what_stays_is_a_change(yard):
    found = yard.changes(area=AREA)

    left, taken = found.changes
    spans = [
        [(at.at - MORNING).total_seconds() for at in (c.before, c.after)] for c in found.changes
    ]
    assert LEFT - 6 < spans[0][0] < LEFT < spans[0][1] < LEFT + 6
    assert TAKEN - 1 <= spans[1][0] < TAKEN <= spans[1][1] <= TAKEN + 1
    assert ([each.track for each in left.tracks], taken.tracks) == ([1], [])
    assert found.frames_read < 200
    assert len(yard.changes(area=AREA, since=MORNING + timedelta(seconds=250)).changes) == 1
    assert yard.changes(area=[(0.7, 0.7), (0.9, 0.7), (0.9, 0.9)]).changes == []


def test_the_frame_before_is_from_before_the_taker_stepped_in(sqlite_archive, tmp_path):
    def scene(time):
        """The bag goes at 42 s, behind legs of its own colour."""
        pixels = FLOOR.astype(np.uint8)
        if time < 42:
            pixels[36:44, 36:44] = 20, 20, 90
        if 40 <= time < 46:
            pixels[30:50, 36:44] = 20, 20, 90
        return pixels

    video, times = tmp_path / "taken.mp4", np.arange(80 * FPS) / FPS
    write_h264(video, ((time, scene(time)) for time in times))
    sqlite_archive.add_tracks([1, 1], [1, 2], [(1, 1), (9, 9)], camera="yard", video=video)

    (taken,) = sqlite_archive.changes(area=AREA).changes

    assert 36 <= taken.before.seconds < 40
    assert 46 <= taken.after.seconds <= 47


def test_a_change_near_an_end_is_listed_as_possible(yard):
    found = yard.changes(area=AREA, since=MORNING + timedelta(seconds=TAKEN - 8))

    assert found.changes == []
    assert [change.after.seconds for change in found.possible] == [pytest.approx(170.5, abs=0.5)]


def test_a_bag_is_found_under_shake_and_dappled_shade_and_behind_traffic(sqlite_archive, tmp_path):
    random, video = np.random.default_rng(0), tmp_path / "road.mp4"

    def road(time):
        shade = random.choice([0.55, 1], (20, 20, 1), p=[0.3, 0.7]).repeat(4, 0).repeat(4, 1)
        pixels = FLOOR * shade
        if 40 <= time < 80:
            pixels[34:46, 34:46] = 20
        if time % 7 == 5:  # A van of the bag's colour.
            pixels[20:60] = random.integers(10, 30, (40, 80, 3))
        return np.roll(pixels, random.integers(-1, 2, 2), (0, 1)).astype(np.uint8)

    with av.open(str(video), "w") as file:  # All are key frames, which are quick to reach.
        stream = file.add_stream("libx264", FPS, {"g": "1"}, width=80, height=80)
        for time in np.arange(120 * FPS) / FPS:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(road(time), "rgb24")))
        file.mux(stream.encode())
    sqlite_archive.add_tracks([1, 1], [1, 2], [(1, 1), (9, 9)], camera="road", video=video)

    found = sqlite_archive.changes(area=AREA)

    assert [each.after.seconds for each in found.changes] == pytest.approx([40, 80], abs=1.5)


@pytest.mark.parametrize(("left", "taken"), [(1010, 1035), (1290, 1400), (2390, 2450)])
def test_a_short_stay_in_long_footage_is_found_between_its_visitors(
    sqlite_archive, tmp_path, monkeypatch, left, taken
):
    monkeypatch.setattr(changes, "_MOST_WINDOWS", 6)  # Ten minutes apart.
    with_bag, video = FLOOR.copy(), tmp_path / "hour.mp4"
    with_bag[36:44, 36:44] = 20, 20, 90
    hour = (with_bag if left <= time < taken else FLOOR for time in range(0, 3600, 2))
    write_h264(video, ((2 * i, each.astype(np.uint8)) for i, each in enumerate(hour)))
    frames = np.add.outer([left // 2, taken // 2], [0, 1, 2]).ravel()
    ids, boxes = np.repeat([1, 2], 3), [(32, 20, 46, 50)] * 6
    sqlite_archive.add_tracks(ids, frames, boxes, camera="yard", video=video, start=MORNING)

    found = sqlite_archive.changes(area=AREA, since=MORNING + timedelta(seconds=100))

    assert [each.after.seconds for each in found.changes] == pytest.approx([left, taken], abs=2)
    assert [[passer.track for passer in each.tracks] for each in found.changes] == [[1], [2]]


def test_a_search_reports_progress_and_stops_if_that_raises(yard, monkeypatch):
    monkeypatch.setattr(progress, "_EVERY_SECONDS", -1)
    shares = []

    def stop_half_way(share):
        shares.append(share)
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        yard.changes(area=AREA, on_progress=stop_half_way)

    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == pytest.approx((0, 0.5), abs=0.05)


def test_the_answer_owns_up_to_a_time_in_which_nothing_stayed(yard):
    assert yard.changes(area=AREA, stay_seconds=400).spacing_seconds > TAKEN - LEFT


def test_the_command_writes_before_and_after(cli, yard, tmp_path):
    area, options = (
        "0.4,0.4 0.6,0.4 0.6,0.6 0.4,0.6",
        ["--archive", yard.folder, "--video", "at-300"],
    )

    outcome = cli("changes", "--area", area, "--pictures", tmp_path, *options)

    assert "1 lasting change in 5:00" in outcome.out
    after, before = (read_picture(path)[40, 40] for path in sorted(tmp_path.glob("1-*-at-300-*")))
    assert before[0] < 40 < after[0]
    assert (
        "no footage at hand"
        in cli("changes", "--area", area, "--since", "2030-01-01", *options).err
    )
