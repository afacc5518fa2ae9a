"""What a bulk run costs beyond the tracking itself.

python -m benchmarks.bulk            # needs TRACKGREP_TEST_DATA
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np

import trackgrep
from trackcore.footage.reader import Footage

FILES = 1000
FILE_SECONDS = 10
FPS = 25
UNCHANGED_FILES = 10_000


def lobby_piece(path: Path) -> Path:
    """`FILE_SECONDS` of a CAVIAR walk, with a key frame every two seconds as recorders write."""
    source = Footage.open(Path(os.environ["TRACKGREP_TEST_DATA"], "caviar/lobby/Walk1_236.mp4"))
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate=FPS, options={"g": str(2 * FPS), "bf": "0"})
        stream.codec_context.width, stream.codec_context.height = source.width, source.height
        for frame in source.read(np.arange(FILE_SECONDS * FPS)):
            picture = frame.rgb(source.width, source.height)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        file.mux(stream.encode())
    return path


def repeated(piece: Path, path: Path, count: int) -> None:
    """Copies the packets. The file's name goes into its title, so that no two are the same."""
    path.parent.mkdir(exist_ok=True)
    with av.open(str(piece)) as source, av.open(str(path), "w") as file:
        file.metadata["title"] = path.name
        stream = file.add_stream_from_template(source.streams.video[0])
        for turn in range(count):
            source.seek(0)
            for packet in itertools.takewhile(lambda p: p.size, source.demux(video=0)):
                packet.pts = packet.dts = packet.pts + int(turn * FILE_SECONDS / packet.time_base)
                packet.stream = stream
                file.mux(packet)


def timed_index(folder: Path, archive: Path) -> tuple[float, float]:
    """Seconds on the clock, and CPU seconds with the workers', of the command."""
    command = [sys.executable, "-m", "trackgrep_cli", "index", folder, "--archive", archive]
    before = os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def coordinator_share(folder: Path, archive: Path) -> float:
    """The coordinator's CPU time as a share of its workers'. It can feed the inverse as many."""
    with trackgrep.Archive(archive, create=True) as opened:
        opened.prepare_search()
        before = os.times()
        opened.index(folder)
        after = os.times()
    return (sum(after[:2]) - sum(before[:2])) / (sum(after[2:4]) - sum(before[2:4]))


def main(files: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        piece = lobby_piece(root / "piece.mp4")
        repeated(piece, root / "one" / "all.mp4", files)
        for number in range(files):
            name = time.strftime(
                "%Y-%m-%d_%H-%M-%S.mp4", time.gmtime(1.7e9 + number * FILE_SECONDS)
            )
            repeated(piece, root / "many" / name, 1)
        timed_index(piece, root / "warm")

        one, many = (timed_index(root / name, root / f"{name}.archive") for name in ("one", "many"))
        print(f"{files * FILE_SECONDS} s in one file: {one[0]:.1f} s, {one[1]:.1f} CPU s")
        print(f"in {files} files: {many[0]:.1f} s, {many[1]:.1f} CPU s ({many[1] / one[1]:.2f}×)")
        for name in ("one", "many"):
            share = coordinator_share(root / name, root / f"{name}.again")
            print(f"workers that one coordinator can feed, {name}: {1 / share:.0f}")

        for number in range(UNCHANGED_FILES - files):
            os.link(piece, root / "many" / f"copy {number}.mp4")
        timed_index(root / "many", root / "many.archive")
        seconds = timed_index(root / "many", root / "many.archive")[0]
        print(f"{UNCHANGED_FILES} unchanged files: {seconds:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else FILES)
