"""Frame AUC of the unusual on the 36 test clips of UCSD Ped1, indexed as one camera.

    TRACKGREP_TEST_DATA=DIR python -m benchmarks.unusual [ARCHIVE]

A frame's score is that of the best match whose span holds it. The labels only score the result.
An ARCHIVE that has the clips already is used again.
"""

import argparse
import csv
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_auc_score

import trackgrep
from benchmarks.search_sets import data_folder

CLIPS, FRAMES, FPS = 36, 200, 10
TOP = 40
HALVES = {"odd clips": slice(0, None, 2), "even clips": slice(1, None, 2), "all": slice(None)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("archive", nargs="?", type=Path)
    given, footage = parser.parse_args().archive, data_folder() / "ucsd-ped1"
    truth = anomalous_frames(footage / "anomalous_frames.csv")
    with TemporaryDirectory() as folder, trackgrep.Archive(given or folder) as archive:
        archive.index(footage, camera="ped1")
        rankings = rankings_of(archive)
    print(f"{'':22}", *(f"{half:>10}" for half in HALVES), f"  anomalous of the top {TOP}")
    for name, matches in rankings.items():
        scores = frame_scores(matches)
        aucs = [roc_auc_score(truth[own].ravel(), scores[own].ravel()) for own in HALVES.values()]
        right = sum(truth[frames_of(match)].mean() > 0.5 for match in matches[:TOP])
        print(f"{name:22}", *(f"{auc:10.3f}" for auc in aucs), f"{right:4}")


def rankings_of(archive: trackgrep.Archive) -> dict[str, list[trackgrep.Match]]:
    return {
        "unusual": archive.unusual(limit=10_000).matches,
        "unusual, fast alone": archive.unusual(aspect="fast", limit=10_000).matches,
        "baseline: mean speed": sorted(
            archive.every_match(), key=lambda match: -mean_speed(archive.track(match.track))
        ),
    }


def mean_speed(track: trackgrep.Track) -> float:
    """From its first place to its last, which no jitter lengthens."""
    path, times = track.trajectory.path, track.trajectory.times
    return float(np.linalg.norm(path[-1] - path[0]) / max(times[-1] - times[0], 1 / FPS))


def anomalous_frames(file: Path) -> np.ndarray:
    """(clips, frames). The file counts both from 1."""
    truth = np.zeros((CLIPS, FRAMES), bool)
    for row in csv.DictReader(file.read_text("utf-8").splitlines()):
        truth[int(row["clip"]) - 1, int(row["first"]) - 1 : int(row["last"])] = True
    return truth


def frame_scores(ranking: Iterable[trackgrep.Match]) -> np.ndarray:
    scores = np.zeros((CLIPS, FRAMES))
    for rank, match in enumerate(ranking, 1):
        scores[frames_of(match)] = np.maximum(scores[frames_of(match)], 1 / rank)
    return scores


def frames_of(match: trackgrep.Match) -> tuple[int, slice]:
    clip = int(Path(match.video).stem.removeprefix("video")) - 1
    return clip, slice(round(match.start * FPS), round(match.end * FPS) + 1)


if __name__ == "__main__":
    main()
