"""What a recorder's mostly still footage costs to index, and whether skipping loses a track.

python -m benchmarks.stillness FOLDER [cost] [segments] [losses]

Needs TRACKGREP_TEST_DATA. The videos are made in FOLDER, once. Long ones repeat ten encoded
seconds, since the cost is linear in their length.
"""

import itertools
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

import trackgrep
from benchmarks.recorder_footage import FPS, Recorder, at_walking_pace, pets, spliced
from benchmarks.tracking_speed import cpu_seconds, decode
from indexer.camera_motion import stabiliser
from indexer.frames.sampling import with_repeats
from indexer.pipeline import track
from indexer.pipeline.join import join
from indexer.pipeline.settings import Settings
from indexer.pipeline.stillness import check_before_survey
from indexer.pipeline.survey import survey
from trackcore.arrays import Flags, Floats, Ints, Pixels
from trackcore.boxes import iou
from trackcore.footage.frame import Frame
from trackcore.footage.reader import Footage
from trackcore.track import Trajectory

PIECE_SECONDS = 10
PIECES = 360
BUSY_EVERY = 50
RECORDERS = (
    Recorder("h264", 2),
    Recorder("h264", 10),
    Recorder("h265", 2),
    Recorder("h265", 10),
    Recorder("h264", 2, noise_levels=2),
    Recorder("h265", 10, noise_levels=4),
    Recorder("h264", 10, noise_levels=4, kilobits=4000),
    Recorder("h265", 2, noise_levels=2, kilobits=2000),
)
LOSS_RECORDERS = (
    Recorder("h264", 2),
    Recorder("h265", 10),
    Recorder("h264", 4, noise_levels=2, kilobits=1500),
    # No threshold was chosen on these.
    Recorder("h265", 3, noise_levels=1),
    Recorder("h264", 8, kilobits=800),
)
REAL = (
    "scenes-unlabelled/intel-one-by-one.mp4",
    "scenes-unlabelled/night-yard.mp4",
    "scenes-unlabelled/street-cars.mp4",
    "caviar/shopfront/OneLeaveShopReenter1front.mpg",
)


def pieces_of(recorder: Recorder, data: Path, folder: Path) -> list[Path]:
    still, busy = (folder / f"{recorder}-{kind}.mp4" for kind in ("still", "busy"))
    if not busy.exists():
        (empty, frames), count = pets(data), PIECE_SECONDS * FPS
        recorder.record(still, itertools.repeat(empty, count))
        recorder.record(busy, itertools.islice(at_walking_pace(frames), count))
    return [busy if number % BUSY_EVERY == BUSY_EVERY // 3 else still for number in range(PIECES)]


def index(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, trackgrep.Archive(folder) as archive:
        assert archive.index(path, workers=0).tracks


def report(label: str, pieces: list[Path], path: Path) -> None:
    def decoding() -> float:
        return sum(pieces.count(piece) * cpu_seconds(decode, piece) for piece in set(pieces))

    before, ours, after = decoding(), cpu_seconds(index, path), decoding()
    bare, seconds = (before + after) / 2, PIECES * PIECE_SECONDS
    kilobits = sum(piece.stat().st_size for piece in pieces) / 125 / seconds
    print(
        f"| {label} | {kilobits:.0f} kbit/s | decoding {bare:.1f} s | indexing {ours:.1f} s "
        f"| {ours / bare:.2f}× | {seconds / ours:.0f} cameras a core |",
        flush=True,
    )


def cost(data: Path, folder: Path) -> None:
    for recorder in RECORDERS:
        pieces = pieces_of(recorder, data, folder)
        report(str(recorder), pieces, spliced(folder / "long.mp4", pieces))


def segments(data: Path, folder: Path) -> None:
    pieces = pieces_of(RECORDERS[0], data, folder)
    for number, piece in enumerate(pieces):
        start = time.gmtime(1.7e9 + number * PIECE_SECONDS)
        spliced(folder / "segments" / time.strftime("%Y-%m-%d_%H-%M-%S.mp4", start), [piece])
    report(f"{RECORDERS[0]} in files of {PIECE_SECONDS} s", pieces, folder / "segments")


def planted(view: Pixels, seed: int) -> Iterator[Pixels]:
    """A view that is empty for 10 s, and then for 10 s has something barely trackable in it.

    In turn that is small, slow, dim, or there for a second. It comes and goes between key frames.
    """
    random, scale = np.random.default_rng(seed), view.shape[1] / 442
    kinds = (5, 60, 12, 6), (8, 40, 2.5, 9), (10, 16, 14, 5), (7, 50, 70, 1.1)
    for side, levels, speed, lasts in kinds:
        start = 10.3 + 2 * random.integers(0, (9.5 - lasts) // 2 + 1)
        corner = random.uniform(0.3, 0.6, 2) * view.shape[1::-1]
        for age in np.arange(20 * FPS) / FPS - start:
            picture = view.copy()
            if 0 <= age <= lasts:
                x, y = (corner + age * speed * scale * np.r_[1, 0.2]).astype(int)
                own = picture[y : y + round(1.6 * side * scale), x : x + round(side * scale)]
                own[:] = max(own.mean() - levels, 0)
            yield picture


def distant(view: Pixels) -> Iterator[Pixels]:
    """Ten seconds of something small that creeps along the top, where clocks are."""
    for number in range(10 * FPS):
        picture, left = view.copy(), view.shape[1] * 2 // 3 + 3 * number // FPS
        picture[10:28, left : left + 9] = 200
        yield picture


def trajectories(path: Path, *, decode_all: bool) -> tuple[list[Trajectory], Floats]:
    """Those of a short video, with the times of the samples that were not decoded."""
    footage, skipped = Footage.open(path), np.empty(0)

    def noting(
        footage: Footage, samples: Ints, is_still: Flags, damaged: set[int]
    ) -> Iterator[Frame]:
        nonlocal skipped
        is_still = is_still & (not decode_all)
        skipped = footage.clock.times_of(samples[is_still])
        return with_repeats(footage, samples, is_still, damaged)

    (chunk,), settings = track.plan_chunks(footage), Settings()
    stillness, keys = check_before_survey(footage, (), settings.parameters, lambda: None)
    with mock.patch.object(stabiliser, "with_repeats", noting):
        surveys = [survey(footage, at_hand=keys)]
        found = track.track_chunk(footage, chunk, surveys, settings, stillness=stillness)
    return [each.trajectory for each in join([found])], skipped


def best_share(true: Trajectory, found: list[Trajectory]) -> float:
    """The share of its detections on which the best of some other tracks lies."""
    seen = true[true.seen]
    shares = (
        np.mean(
            (iou(each.at(seen.times).boxes, seen.boxes) > 0.5)
            & (seen.times >= each.times[0])
            & (seen.times <= each.times[-1])
        )
        for each in found
    )
    return float(max(shares, default=0))


def films(data: Path, folder: Path, recorder: Recorder) -> Iterator[Path]:
    view = cv2.resize(pets(data)[0], (768, 432), interpolation=cv2.INTER_AREA)
    yield recorder.record(folder / f"planted-{recorder}.mp4", planted(view, 0))
    yield recorder.record(
        folder / f"planted-dark-{recorder}.mp4",
        (cv2.convertScaleAbs(p, alpha=0.35) for p in planted(view, 1)),
    )
    yield recorder.record(folder / f"distant-{recorder}.mp4", distant(view))
    for name in REAL:
        footage = Footage.open(data / name)
        path, fps = folder / f"{footage.path.stem}-{recorder}.mp4", 1 / footage.clock.frame_seconds
        yield recorder.record(path, with_pauses(footage, round(fps)), round(fps))


def with_pauses(footage: Footage, fps: int) -> Iterator[Pixels]:
    """The first 25 s of a real video, between 12 s of its first frame and 12 s of its last."""
    size = [side // 8 * 8 for side in footage.fitted(768 * 432)]
    numbers = footage.clock.frames_between(0, 25)
    for frame in footage.read(numbers):
        yield from [frame.rgb(*size)] * (12 * fps if frame.number in (0, numbers[-1]) else 1)


def plain_trajectories(path: Path) -> list[Trajectory]:
    """With no check for stillness at all, and so with no clock overlooked."""
    with mock.patch.object(track._ChunkTracker, "_stillness", return_value=None):
        return trajectories(path, decode_all=True)[0]


def losses(data: Path, folder: Path) -> None:
    """Against decoding every sample, and against analysing a clock's ticks too."""
    for recorder in LOSS_RECORDERS:
        for path in films(data, folder, recorder):
            found, skipped = trajectories(path, decode_all=False)
            true, plain = trajectories(path, decode_all=True)[0], plain_trajectories(path)
            print(
                f"| {path.stem} | {len(skipped)} samples skipped | {len(true)} tracks "
                f"| {sum(best_share(each, found) < 0.9 for each in true)} changed "
                f"| {len(plain)} with no check "
                f"| {sum(best_share(each, found) == 0 for each in plain)} of those lost "
                f"| {sum(best_share(each, plain) == 0 for each in found)} gained |",
                flush=True,
            )


def main() -> None:
    data, folder = Path(os.environ["TRACKGREP_TEST_DATA"]), Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    index(
        data / "caviar/lobby/Walk1_236.mp4"
    )  # Kernels are compiled or loaded once, not per video.
    for measure in (cost, segments, losses):
        if measure.__name__ in sys.argv[2:] or not sys.argv[2:]:
            measure(data, folder)


if __name__ == "__main__":
    main()
