"""How search grows, from 10,000 synthetic tracks to a million in one camera.

    TRACKGREP_TEST_DATA=DIR python -m benchmarks.search_scale WORK_FOLDER [SIZE...] [--parts ...]

A size is a number of tracks, with "-busy" if a few routes are to hold most of them. A seed after
that, as in "-busy9", chooses other routes and sketches. Archives that are in WORK_FOLDER already
are used again. Each million takes 3 GB of disk. Memory is read from /proc, so it needs Linux.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

import trackgrep
from benchmarks import search_crowd, search_peers, search_sets
from benchmarks.serving import serving

SIZES = ("10000", "100000", "1000000", "1000000-busy")
PARTS = ("sketches", "filters", "others")
SKETCHES_FOR_EACH_FILTER = 20

Fields = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", nargs="*", default=SIZES)
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for size in options.sizes:
        print(f"\n{size} tracks")
        crowd = search_sets.load("grand-central")
        count, is_busy, seed = size.partition("-busy")
        if is_busy:
            crowd = search_crowd.with_busy_routes(crowd, int(seed or 4))
        if not (folder := options.folder / size).exists():
            build(crowd, folder, int(count))
        print((folder / "built").read_text("utf-8"))
        measure(crowd, folder / "archive", options.parts)


def build(crowd: search_sets.TrackSet, folder: Path, count: int) -> None:
    files = search_crowd.write_tables(crowd, folder / "tables", count)
    began = time.perf_counter()
    search_crowd.import_tables(files, folder / "archive", "crowd", crowd.size)
    seconds = time.perf_counter() - began
    shutil.rmtree(folder / "tables")
    search_crowd.give_looks(folder / "archive")
    index = sum(file.stat().st_size for file in (folder / "archive" / "index").rglob("*"))
    report = f"  import and index: {seconds:.0f} s; index on disk: {index / 1e6:.0f} MB"
    (folder / "built").write_text(report, "utf-8")


def measure(crowd: search_sets.TrackSet, folder: Path, parts: list[str]) -> None:
    queries = [{"path": crowd.path(sketch)} for sketch in crowd.sketches]
    filtered = []
    with trackgrep.Archive(folder) as archive:
        archive.prepare_search()
        quick = timed(archive.search, queries)[1]
        if "sketches" in parts:
            report("search", archive.search, queries)
            exact = report("exact search, with its count", archive.search, queries, exact=True)
            shared = [len(first_ten(a) & first_ten(b)) for a, b in zip(quick, exact, strict=True)]
            print(f"  share of the exact top 10 found: {np.mean(shared) / 10:.4f}")
        if "filters" in parts:
            report("complete count of close matches", archive.histogram, queries[::2])
            filtered = measure_filters(archive, queries[:SKETCHES_FOR_EACH_FILTER])
        if "others" in parts:
            measure_rare_paths(archive, crowd)
            measure_counts(archive)
            measure_by_track(archive, quick)
            seconds = search_peers.dtw_seconds(crowd) * archive.cameras.list()[0].tracks
            print(f"  subsequence DTW, extrapolated: {seconds:.2f} s")
    if "sketches" in parts:
        measure_server(folder, queries, filtered)


def measure_rare_paths(archive: trackgrep.Archive, crowd: search_sets.TrackSet) -> None:
    random = np.random.default_rng(2)
    queries = [
        {"path": crowd.path(search_sets.freehand(path, random))}
        for path in search_crowd.rare_paths(crowd)
    ]
    results = report("rare paths, drawn freehand", archive.search, queries)
    firsts = [int(result.matches[0].source_id) - search_crowd.RARE_FROM for result in results]
    print(f"  ranked first: {np.sum(firsts == np.arange(len(firsts)))} of {len(firsts)}")


def measure_filters(archive: trackgrep.Archive, sketches: list[Fields]) -> list[Fields]:
    """Each filter with a sketch and, where it can stand alone, without. Returns the queries."""
    asked, everything = [], []
    for name, make in random_filters(np.random.default_rng(3)).items():
        groups = {"with a sketch": [query | make() for query in sketches]}
        if name not in ("either way", "whole journey", "anywhere", "second page"):
            groups["alone"] = [make() for _ in sketches]
        for kind, queries in groups.items():
            archive.search(**queries[0])  # The first use of a kernel loads it.
            milliseconds, _ = timed(archive.search, queries)
            show(f"  {name}, {kind}", milliseconds)
            asked += queries[:3]
            everything += milliseconds
    show("all of those filters", everything)
    return asked


def measure_counts(archive: trackgrep.Archive) -> None:
    corners = [(0.15, 0.15), (0.85, 0.15), (0.85, 0.85), (0.15, 0.85)]
    for side, name in enumerate(("north", "east", "south", "west")):
        archive.places.save("crowd", name=name, line=(corners[side], corners[(side + 1) % 4]))
    report("trips between four lines", archive.count, [{}] * 3)


def measure_by_track(archive: trackgrep.Archive, results: list[trackgrep.SearchResult]) -> None:
    """Searches that start from a track, and those for a colour or for any pair."""
    matches = [result.matches[0] for result in results[:100]]
    for field in ("looks_like", "with_track", "following", "met"):
        queries = [{field: match.track} for match in matches]
        archive.search(**queries[0])
        report(field, archive.search, queries)
    for name, fields in {"a colour": {"colours": ["red"]}, "groups": {"pairs": "with"}}.items():
        archive.search(**(query := {"camera": matches[0].camera} | fields))
        report(name, archive.search, [query] * 5)


def random_filters(random: np.random.Generator) -> dict[str, Callable[[], Fields]]:
    def box() -> list[tuple[float, float]]:
        side = random.uniform(0.05, 0.4)
        x, y = random.uniform(0, 1 - side, 2)
        return [(x, y), (x + side, y), (x + side, y + side), (x, y + side)]

    return {
        "a week": lambda: {"since": "2026-03-02", "until": "2026-03-09"},
        "time of day": lambda: {"time_of_day": ("08:10", "08:40")},
        "speed": lambda: {"min_speed": random.uniform(0.01, 0.05)},
        "route": lambda: {"route": f"route {random.integers(1, 20)}"},
        "area": lambda: {"area": box()},
        "dwell": lambda: {"area": box(), "dwell_seconds": 30},
        "area then area": lambda: {"area": box(), "then_area": box()},
        "line": lambda: {"line": random.random((2, 2)).tolist(), "crossing": "left_to_right"},
        "either way": lambda: {"direction": "either"},
        "whole journey": lambda: {"extent": "whole"},
        "anywhere": lambda: {"anywhere": True},
        "second page": lambda: {"offset": 20},
    }


def measure_server(folder: Path, queries: list[Fields], filtered: list[Fields]) -> None:
    began = time.perf_counter()
    with serving(folder) as server:

        def post(**fields: Any) -> bytes:
            return server.ask("POST", "search", fields)

        post(**queries[0])
        print(f"  start of the server to first answer: {time.perf_counter() - began:.1f} s")
        report("search over HTTP, each the first time", post, queries)
        report("search over HTTP, again", post, queries)
        plain = server.megabytes("VmHWM")
        timed(post, filtered)
        peak = server.megabytes("VmHWM")
        print(f"  server's peak resident memory: {plain} MB; after filters, {peak} MB")


def first_ten(result: trackgrep.SearchResult) -> set[int]:
    return {match.track for match in result.matches[:10]}


def timed(ask: Callable[..., Any], queries: Iterable[Fields], **more: Any) -> tuple[list, list]:
    milliseconds, answers = [], []
    for query in queries:
        began = time.perf_counter()
        answers.append(ask(**query | more))
        milliseconds.append(1000 * (time.perf_counter() - began))
    return milliseconds, answers


def report(name: str, ask: Callable[..., Any], queries: list[Fields], **more: Any) -> list:
    milliseconds, answers = timed(ask, queries, **more)
    show(name, milliseconds)
    return answers


def show(name: str, milliseconds: list[float]) -> None:
    median, p95 = np.percentile(milliseconds, [50, 95])
    print(f"  {name}: median {median:.1f} ms, p95 {p95:.1f} ms", flush=True)


if __name__ == "__main__":
    main()
