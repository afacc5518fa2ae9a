"""The speed and memory of tracking, beside its peers and beside bare decoding.

python -m benchmarks.tracking_speed FOLDER [peer] [decoding] [workers] [memory]

Needs TRACKGREP_TEST_DATA and the ffmpeg program, which makes the long videos in FOLDER, once.
Memory is measured on Linux only.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import av

from benchmarks.serving import COMMAND
from indexer.pipeline.join import join
from indexer.pipeline.settings import Settings
from indexer.pipeline.survey import survey
from indexer.pipeline.track import plan_chunks, track_chunk
from trackcore.footage.reader import Footage

PETS = "pets/PETS09-S2L1.avi"
BUSY = {
    PETS: 10,
    "caviar/corridor/EnterExitCrossingPaths1cor.mpg": 5,
    "scenes-unlabelled/motorway.mp4": 3,
}
"""Busy footage, and the minutes for which each is looped."""


def made(path: Path, *arguments: object) -> Path:
    if not path.exists():
        subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments), path], check=True)
    return path


def looped(source: Path, folder: Path, minutes: int) -> Path:
    path = folder / f"{source.stem}-{minutes}min{source.suffix}"
    return made(path, "-stream_loop", -1, "-i", source, "-c", "copy", "-t", 60 * minutes)


def full_hd(data: Path, folder: Path) -> Path:
    encoding = "-vf", "scale=1920:1080", "-c:v", "libx264", "-crf", 23
    return made(folder / "pets-1080p.mp4", "-i", data / PETS, *encoding)


def track(path: Path) -> None:
    """All three steps for one file, in this process."""
    footage = Footage.open(path)
    surveys = [survey(footage)]
    join([track_chunk(footage, c, surveys, Settings()) for c in plan_chunks(footage)])


def decode(path: Path) -> None:
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _ in container.decode(video=0):
            pass


def cpu_seconds(work: Callable[[Path], object], path: Path) -> float:
    before = time.process_time()
    work(path)
    return time.process_time() - before


def command_seconds(path: Path, workers: int, *more: str) -> tuple[float, float]:
    """Seconds on the clock and CPU seconds of `trackgrep index`, from its start to its end."""
    with tempfile.TemporaryDirectory() as archive:
        options = "--archive", archive, "--workers", str(workers), *more
        before = os.times()
        subprocess.run(
            [*COMMAND, "index", path, *options],
            check=True,
            capture_output=True,
        )
        after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def peer(data: Path, folder: Path) -> None:
    from benchmarks.tracking_peer import mog2_bytetrack, yolox_bytetrack

    for clip, minutes in BUSY.items():
        path = looped(data / clip, folder, minutes)
        frames = len(Footage.open(path).clock)
        for detector, stack in (("fused", yolox_bytetrack), ("background", mog2_bytetrack)):
            theirs = cpu_seconds(stack, path)
            ours = command_seconds(path, 1, "--detector", detector)[1]
            print(
                f"{path.name}, frames a CPU second: {stack.__name__} {frames / theirs:.0f}, "
                f"the command with {detector} {frames / ours:.0f} ({theirs / ours:.1f}×)",
                flush=True,
            )


def decoding(data: Path, folder: Path) -> None:
    for path in (full_hd(data, folder), looped(full_hd(data, folder), folder, 5)):
        bare, ours = cpu_seconds(decode, path), cpu_seconds(track, path)
        whole = command_seconds(path, 1)[1]
        print(
            f"{path.name}, CPU seconds: decoding {bare:.1f}, tracking {ours:.1f} "
            f"({ours / bare:.2f}×), the command {whole:.1f} ({whole / bare:.2f}×)"
        )


def workers(data: Path, folder: Path) -> None:
    path = looped(full_hd(data, folder), folder, 20)
    one, two = (command_seconds(path, count)[0] for count in (1, 2))
    print(f"{path.name}: one worker {one:.1f} s, two {two:.1f} s ({one / two:.2f}×)")


def peak_megabytes(path: Path) -> float:
    track(path)
    status = Path("/proc/self/status").read_text(encoding="ascii")
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def memory(data: Path, folder: Path) -> None:
    for minutes in (1, 10):
        path = looped(full_hd(data, folder), folder, minutes)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            peak = pool.submit(peak_megabytes, path).result()
        print(f"{path.name}: a worker's peak is {peak:.0f} MB")


def main() -> None:
    data, folder = Path(os.environ["TRACKGREP_TEST_DATA"]), Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for clip in (PETS, "masks/highway.mp4"):  # Kernels are compiled or loaded once, not per video.
        track(data / clip)
    for measure in (peer, decoding, workers, memory):
        if measure.__name__ in sys.argv[2:] or not sys.argv[2:]:
            measure(data, folder)


if __name__ == "__main__":
    main()
