"""Where made-up oddities and tracker's glitches rank among the real tracks of the public sets.

TRACKGREP_TEST_DATA=DIR python -m benchmarks.unusual_planted
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial import KDTree

from benchmarks import search_sets
from benchmarks.search_sets import TrackSet

ROUNDS = 5
FASTER = 3

Planted = tuple[np.ndarray, np.ndarray]
"""A track's frames and points."""


def main() -> None:
    print(f"Median rank of each kind, with one of each planted, in {ROUNDS} rounds")
    print(f"{'':14}{'tracks':>7}{'stand out':>10}", *(f"{kind:>10}" for kind in KINDS))
    for name in (*search_sets.ROUTE_SETS, "grand-central"):
        given = search_sets.load(name)
        given = replace(given, frames=[FASTER * frames for frames in given.frames])
        rounds = [ranks(given, np.random.default_rng(seed)) for seed in range(ROUNDS)]
        standing_out, *medians = np.median(rounds, axis=0)
        cells = (f"{rank:10,.0f}" for rank in medians)
        print(f"{name:14}{len(given.tracks):7,}{standing_out:10.0f}", *cells)


def ranks(given: TrackSet, random: np.random.Generator) -> list[int]:
    """How many of the real tracks stand out, and then the rank of each planted one."""
    frames, tracks = zip(*(plant(given, random) for plant in KINDS.values()), strict=True)
    planted = replace(given, frames=[*frames, *given.frames], tracks=[*tracks, *given.tracks])
    with TemporaryDirectory() as folder, planted.archive(Path(folder)) as archive:
        matches = archive.unusual(limit=2000).matches
    order = [match.track for match in matches]
    found = [order.index(n) + 1 if n in order else len(order) for n in range(1, len(KINDS) + 1)]
    return [sum(match.close and match.track > len(KINDS) for match in matches), *found]


def ordinary(given: TrackSet, random: np.random.Generator) -> Planted:
    """One of the half that go farthest."""
    distances = np.array([np.linalg.norm(track[-1] - track[0]) for track in given.tracks])
    chosen = random.choice(np.flatnonzero(distances >= np.median(distances)))
    return given.frames[chosen], given.tracks[chosen]


def reversed_(given: TrackSet, random: np.random.Generator) -> Planted:
    frames, points = ordinary(given, random)
    return frames[-1] - frames[::-1], points[::-1]


def fast(given: TrackSet, random: np.random.Generator) -> Planted:
    frames, points = ordinary(given, random)
    return frames // FASTER, points


def stopping(given: TrackSet, random: np.random.Generator) -> Planted:
    """Stands halfway for twice as long as the journey takes."""
    frames, points = ordinary(given, random)
    is_after = np.arange(len(frames)) > len(frames) // 2
    return frames + is_after * 2 * (frames[-1] - frames[0]), points


def turning_back(given: TrackSet, random: np.random.Generator) -> Planted:
    frames, points = ordinary(given, random)
    places = np.arange(len(points))
    return frames, points[np.minimum(places, places[::-1])]


def off_path(given: TrackSet, random: np.random.Generator) -> Planted:
    """Of 100 straight walks, the one that keeps farthest from the others, at an ordinary pace."""
    frames, points = ordinary(given, random)
    walks = np.linspace(*random.random((2, 100, 2)) * given.extent, len(points), axis=1)
    walks = walks[np.linalg.norm(walks[:, -1] - walks[:, 0], axis=1) > 0.3]
    gaps, _ = KDTree(np.concatenate(given.tracks)).query(walks, [20])
    return frames, walks[np.median(gaps[..., 0], axis=1).argmax()]


def glitch(given: TrackSet, random: np.random.Generator) -> Planted:
    """For one point the tracker takes something else, a tenth of the diagonal away."""
    frames, points = ordinary(given, random)
    angle = random.uniform(0, 2 * np.pi)
    is_wrong = np.arange(len(points))[:, None] == len(points) // 2
    return frames, points + is_wrong * 0.1 * np.array([np.cos(angle), np.sin(angle)])


KINDS: dict[str, Callable[[TrackSet, np.random.Generator], Planted]] = {
    "reversed": reversed_,
    "fast": fast,
    "stopping": stopping,
    "turning": turning_back,
    "off path": off_path,
    "glitch": glitch,
    "ordinary": ordinary,
}

if __name__ == "__main__":
    main()
