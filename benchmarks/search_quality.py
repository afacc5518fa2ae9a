"""How well search ranks, beside its peers and with each of its parts taken out.

    TRACKGREP_TEST_DATA=DIR python -m benchmarks.search_quality [TABLE...]

The tables are ranking, peers, routes and feedback. Each has a column for each set, first with its
given sketches and then with held-out ones.

A given sketch redraws a track through 8 displaced points: all of a track that is not in the set,
or 40 to 70% of one of Grand Central's. The held-out ones are clicks and shaky freehand, from
`search_sets.held_out`. No route labels are used, except for the named routes. `on_route` is scored
over all the camera's tracks, and abstaining scores 0.

Marks gain little on held-out LABOMNI, since three quarters of its gap to 1 are on one route, two
of whose tracks run the opposite way.
"""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import trackgrep
from benchmarks import search_peers
from benchmarks.search_sets import ROUTE_SETS, TrackSet, feedback_scores, held_out, load
from retrieval.search.evaluation import average_precision

HELD_OUT_SEED = 2027
ABLATIONS = {
    "trackgrep": {},
    "  without the prefilter": {"retrieval.index.shard.Shard.prefilter": None},
    "  without SSDM's density term": {"retrieval.matching.ssdm.DENSITY_WEIGHT": 0.0},
    "  without heading": {"retrieval.matching.ssdm.HEADING_WEIGHT": 0.0},
    "  without ENN": {"retrieval.search.ranking.OFF_ROUTE_FACTOR": 1.0},
    "  without ENN or ends": {
        "retrieval.search.ranking.OFF_ROUTE_FACTOR": 1.0,
        "retrieval.matching.ends.END_WEIGHTS": (0.0, 0.0),
    },
}


def main() -> None:
    given = [load(name) for name in (*ROUTE_SETS, "grand-central")]
    sets = given + [held_out(own, HELD_OUT_SEED) for own in given]
    route_sets = [own for own in sets if own.name in ROUTE_SETS]
    tables = {
        "ranking": lambda: ranking_table(sets),
        "peers": lambda: peers_table(sets),
        "routes": lambda: routes_table(route_sets),
        "feedback": lambda: feedback_table(route_sets),
    }
    for name in sys.argv[1:] or tables:
        tables[name]()


def ranking_table(sets: list[TrackSet]) -> None:
    row("mAP, or hit@10 on grand-central", [*(own.name for own in sets), "CPU ms"])
    with ExitStack() as stack:
        archives = [stack.enter_context(archived(own)) for own in sets]
        for name, changes in ABLATIONS.items():
            with changed(changes):
                scores = [our_ranking(*pair) for pair in zip(archives, sets, strict=True)]
            row(name, [*(score for score, _ in scores), f"{scores[3][1]:.1f}"])


def peers_table(sets: list[TrackSet]) -> None:
    for name, prepare in search_peers.RANKERS.items():
        scores = [ranking_score(prepare(own.tracks), own) for own in sets]
        row(name, [*(score for score, _ in scores), f"{scores[3][1]:.1f}"])


def our_ranking(archive: trackgrep.Archive, given: TrackSet) -> tuple[float, float]:
    if given.name in ROUTE_SETS:
        return evaluated(archive, given).mean_average_precision, 0

    def rank(sketch: np.ndarray) -> np.ndarray:
        return np.array([m.track - 1 for m in archive.search(path=given.path(sketch)).matches])

    return ranking_score(rank, given)


def ranking_score(rank: search_peers.Ranker, given: TrackSet) -> tuple[float, float]:
    """The set's measure, and the milliseconds that a sketch takes."""
    scores, began = [], time.process_time()
    for sketch, label in zip(given.sketches, given.sketch_labels, strict=True):
        is_right = given.labels[rank(sketch)] == label
        is_route = given.name in ROUTE_SETS
        scores.append(
            average_precision(is_right, is_right.sum()) if is_route else is_right[:10].any()
        )
    return float(np.mean(scores)), 1000 * (time.process_time() - began) / len(scores)


def routes_table(sets: list[TrackSet]) -> None:
    row("on_route: precision, recall, F", [own.name for own in sets])
    finders = {f"found: {name}": finder for name, finder in search_peers.ROUTE_FINDERS.items()}
    variants = {
        "named": {},
        "named, nearest neighbour for ENN": {"retrieval.routes.routemap.RouteMap.enn": None},
        "found": {},
    }
    variants |= {name: {"retrieval.routes.cache.find_routes": f} for name, f in finders.items()}
    for name, changes in variants.items():
        cells = []
        for own in sets:
            with changed(changes), archived(own, named=name.startswith("named")) as archive:
                scores = evaluated(archive, own)
            cells.append(f"{scores.precision:.3f} {scores.recall:.3f} {scores.f:.3f}")
        row(name, cells)


def feedback_table(sets: list[TrackSet]) -> None:
    row("mAP of the rest", [own.name for own in sets])
    scores = []
    for own in sets:
        with archived(own) as archive:
            scores.append(np.mean(feedback_scores(archive, own), axis=0))
    for name, cells in zip(("before marking", "after"), np.transpose(scores), strict=True):
        row(name, list(cells))
    row("share of the gap closed", [(after - before) / (1 - before) for before, after in scores])


def evaluated(archive: trackgrep.Archive, given: TrackSet) -> trackgrep.SearchScores:
    sketches, routes = archive.folder / "sketches.jsonl", archive.folder / "routes.csv"
    pairs = zip(given.sketches, given.sketch_labels.tolist(), strict=True)
    lines = [json.dumps({"path": given.path(sketch), "route": route}) for sketch, route in pairs]
    sketches.write_text("\n".join(lines), "utf-8")
    labels = "".join(f"{track},{route}\n" for track, route in enumerate(given.labels))
    routes.write_text(f"track,route\n{labels}", "utf-8")
    return archive.evaluate_search(sketches, routes=routes)


@contextmanager
def archived(given: TrackSet, *, named: bool = False) -> Iterator[trackgrep.Archive]:
    with TemporaryDirectory() as folder, given.archive(Path(folder), named=named) as archive:
        yield archive


@contextmanager
def changed(changes: dict[str, object]) -> Iterator[None]:
    with ExitStack() as stack:
        for target, value in changes.items():
            # A property outranks what a cached property has stored already.
            stack.enter_context(patch(target, property(lambda _: None) if value is None else value))
        yield


def row(name: str, cells: list) -> None:
    texts = [cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells]
    print(f"| {name} | {' | '.join(texts)} |", flush=True)


if __name__ == "__main__":
    main()
