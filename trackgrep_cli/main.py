"""The entry point: gathers the commands, and turns each error into one line and an exit status."""

import io
import sys
from typing import Annotated

import typer

import trackgrep
from trackgrep_cli import (
    camera,
    classes,
    clip,
    count,
    demo,
    evaluate_search,
    evaluate_tracks,
    exchange,
    fetch,
    index,
    places,
    preview,
    routes,
    search,
    serve,
    status,
    train_classifier,
    train_detector,
    unusual,
)
from trackgrep_cli.output import say

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_EVERYDAY = (demo, index, search, unusual, serve, clip, count, preview, exchange, status)
for module in (*_EVERYDAY, camera, classes, places, routes, fetch):
    app.add_typer(module.commands)
_GROUPS = {
    "train": ("Train a classifier or a detector for a camera.", train_classifier, train_detector),
    "evaluate": ("Score tracks or searches against the truth.", evaluate_tracks, evaluate_search),
}
for name, (purpose, *members) in _GROUPS.items():
    group = typer.Typer(no_args_is_help=True, help=purpose)
    for module in members:
        group.add_typer(module.commands)
    app.add_typer(group, name=name)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"trackgrep {version('trackgrep')}")
        raise typer.Exit


@app.callback()
def _trackgrep(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Search recorded video by the path that something took. Start with `trackgrep demo`."""


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 when done, 1 if some or all of the work failed, and 2 on wrong usage."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would give a pipe its local code page.
    try:
        app(arguments, prog_name="trackgrep")
    except trackgrep.TrackgrepError as error:
        say(f"error: {error}")
        sys.exit(2 if isinstance(error, trackgrep.InvalidInputError) else 1)
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
