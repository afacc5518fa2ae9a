from dataclasses import replace

import cv2
import numpy as np
import pytest

from indexer.appearance.colours import tint_of
from indexer.appearance.parameters import AppearanceParameters
from indexer.detect.protocol import Detections
from indexer.frames import planes
from indexer.pipeline.join import join
from indexer.pipeline.settings import Settings
from indexer.pipeline.survey import survey
from indexer.pipeline.track import Chunk, ChunkTracks, plan_chunks, track_chunk
from indexer.run.checkpoints import Checkpoint
from tests.indexer import stage
from tests.indexer.pipeline.test_join import FIRST, SECOND, moving, seen_by
from trackcore.appearance import COLOURS, UNKNOWN, Appearance
from trackcore.errors import InvalidInputError
from trackcore.footage.reader import Footage
from trackcore.footage.writer import write_h264

PAINTS = {
    "black": (15, 15, 15),
    "grey": (110, 110, 110),
    "white": (245, 245, 245),
    "red": (170, 30, 30),
    "orange": (245, 130, 20),
    "yellow": (235, 215, 40),
    "green": (30, 130, 50),
    "blue": (30, 60, 190),
    "purple": (115, 35, 150),
    "pink": (250, 150, 190),
    "brown": (110, 70, 35),
}
WALKERS = [stage.across(0, 4, 0.4, stage.RED), stage.across(0, 4, 0.8, stage.BLUE, backwards=True)]


def described(path, **settings):
    """Each trajectory's appearance, from the top of the picture down."""
    footage = Footage.open(path)
    (chunk,) = plan_chunks(footage)
    found = track_chunk(footage, chunk, [survey(footage)], Settings(**settings))
    pairs = zip(found.trajectories, found.appearances, strict=True)
    return [look for _, look in sorted(pairs, key=lambda pair: pair[0].boxes[:, 1].mean())]


def loose_boxes(time, count):
    """One under the other, each twice as wide as the square that it holds."""
    left, tops = 0.1 + 0.08 * time, (np.arange(count) + 0.1) / count
    return np.column_stack([[left] * count, tops, [left + 0.2] * count, tops + 0.8 / count])


class Boxes:
    """A detector without a mask that reads all the frames before it answers."""

    def __init__(self, names):
        self.names = names

    def detect(self, frames, scene):
        for frame in list(frames):
            classes = self.names if frame.number % 5 else ["mistake"] * len(self.names)
            yield Detections(frame.time, loose_boxes(frame.time, 11), classes=classes)


@pytest.fixture(scope="module")
def squares(tmp_path_factory):
    tiles = np.random.default_rng(0).integers(-25, 25, (33, 20, 1)) + np.array([150, 170, 150])
    ground = tiles.astype(np.uint8).repeat(10, axis=0).repeat(10, axis=1)

    def picture(time):
        canvas = ground.copy()
        for box, paint in zip(loose_boxes(time, 11), PAINTS.values(), strict=True):
            left, top, right, bottom = (
                (box + np.array([0.05, 0, -0.05, 0])) * (200, 330, 200, 330)
            ).astype(int)
            canvas[top:bottom, left:right] = paint
        return canvas

    path = tmp_path_factory.mktemp("squares") / "squares.mp4"
    write_h264(path, ((n / 10, picture(n / 10)) for n in range(80)))
    return path


def test_each_basic_colour_is_named_and_the_ground_in_a_loose_box_is_not(squares):
    looks = described(squares, detector=Boxes([f" Thing {n}" for n in range(11)]))
    assert [look.colours for look in looks] == [(colour,) for colour in COLOURS]
    assert [look.class_name for look in looks] == [f"thing {n}" for n in range(11)]


@pytest.mark.parametrize("names", [["one"], list(range(11))])
def test_a_detector_that_misreads_classes_is_told(squares, names):
    with pytest.raises(InvalidInputError, match="one name for each box"):
        described(squares, detector=Boxes(names))


def test_walkers_on_a_grey_floor_get_their_colours_from_the_default_detector(tmp_path):
    looks = described(stage.film(tmp_path / "a.mp4", WALKERS, 4))
    assert [look.colours[0] for look in looks] == ["red", "blue"]


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.75, 1), (0.6, 1, 0.6)])
def test_grey_and_tinted_infrared_footage_gives_features_but_no_colours(tmp_path, tint):
    def at_night(picture, _):
        return (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None] * tint).astype(np.uint8)

    looks = described(stage.film(tmp_path / "a.mp4", WALKERS, 4, effect=at_night))
    assert [(look.colours, bool(look.features)) for look in looks] == [((), True)] * 2


def test_a_white_car_that_dims_a_grey_road_is_one_white_track(tmp_path):
    random, size = np.random.default_rng(0), (stage.WIDTH, stage.HEIGHT)
    stains = cv2.resize(random.normal(0, 2, (4, 5, 3)), size, interpolation=cv2.INTER_CUBIC)
    asphalt = 128 + stains + cv2.blur(random.normal(0, 9, size[::-1]), (3, 3))[..., None]

    def road(_, time):
        picture, front = asphalt.copy(), round(90 * (time - 20))
        picture[60:130, max(front - 110, 0) : max(front, 0)] = 400
        picture[66:124, max(front - 45, 0) : max(front - 30, 0)] = 60
        exposure = np.interp(time, (20, 21.5, 23, 24.5), (1, 0.33, 0.33, 1))
        return (picture * exposure).clip(0, 250).astype(np.uint8)

    looks = described(
        stage.film(tmp_path / "a.mp4", [], np.arange(0, 26, 0.2), effect=road),
        detector="background",
    )
    assert [look.colours for look in looks] == [("white",)]


@pytest.mark.parametrize("noise", [2, 12])
def test_the_noise_of_a_grey_camera_is_not_taken_for_colour(noise):
    luma = stage.floor()[..., 0]
    u, v = (
        np.random.default_rng(0).normal(128, noise, (2, 48, 64)).repeat(2, 1).repeat(2, 2).round()
    )
    assert tint_of(planes.stack(luma, u, v), AppearanceParameters()) is not None


def test_a_joined_track_looks_like_its_piece_that_went_farthest():
    early, late = moving((92, 0.1), (110, 0.9)), moving((99, 0.9), (125, 0.1), row=0.9)
    first = [Appearance("cart", ("red",)), Appearance("dog", ("grey",), b"1")]
    second = [Appearance("person", ("blue",)), Appearance(None, ("pink",))]
    chunks = [
        replace(seen_by(FIRST, early, late), appearances=first),
        replace(seen_by(SECOND, late, early), appearances=second),
    ]
    assert [track.appearance for track in join(chunks)] == [
        first[0],
        Appearance("person", ("blue",), b"1"),
    ]


@pytest.mark.parametrize("looks", [[], [UNKNOWN, Appearance("vélo", ("red", "black"), b"\0\1\0")]])
def test_appearances_survive_a_checkpoint(tmp_path, looks):
    checkpoint = Checkpoint(tmp_path / "chunk.npz", Chunk(0, 9))
    walks = [moving((0, 0.1), (5, 0.9))] * len(looks)
    checkpoint.save(ChunkTracks(checkpoint.chunk, 1.0, walks, appearances=looks))
    assert checkpoint.load().appearances == looks
