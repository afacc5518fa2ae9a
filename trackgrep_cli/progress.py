"""The progress bar of an index run."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trackgrep
from trackgrep_cli.output import clock_time, say

_LOG_EVERY_SECONDS = 30


@contextmanager
def progress_bar() -> Iterator[Callable[["trackgrep.Progress"], None]]:
    """An `on_progress` that draws a bar on a terminal, and writes a line now and then to a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.fields[stage]}"), BarColumn(), TextColumn("{task.description}")
    began: dict[str, float] = {}
    logged = time.monotonic()

    def show(progress: "trackgrep.Progress") -> None:
        nonlocal logged
        now = time.monotonic()
        text = _described(progress, now - began.setdefault(progress.stage, now))
        bar.update(
            task,
            completed=progress.done,
            total=progress.total,
            description=text,
            stage=progress.stage,
        )
        if not console.is_terminal and now - logged > _LOG_EVERY_SECONDS:
            logged = now
            say(f"{progress.stage}: {text}")

    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None, stage="looking")
        yield show


def _described(progress: "trackgrep.Progress", elapsed: float) -> str:
    files = f"{progress.files_done}/{progress.files_total} files"
    if not (progress.done and elapsed):
        return files
    rate = progress.done / elapsed
    speed = f"{rate / 1e6:.0f} MB/s" if progress.stage == "reading" else f"{rate:.0f}× real time"
    left = clock_time((progress.total - progress.done) / rate).rpartition(".")[0]
    return f"{files}, {speed}, {left} left"
