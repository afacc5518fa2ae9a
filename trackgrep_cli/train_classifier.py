"""`trackgrep train classifier`."""

from __future__ import annotations

from typing import Annotated

import typer

import trackgrep
from trackgrep_cli.options import (
    DEFAULT_ARCHIVE,
    ArchiveOption,
    CameraOption,
    DbOption,
    JsonOption,
    without_unset,
)
from trackgrep_cli.output import counted, print_json, print_table, say
from trackgrep_cli.progress import share_bar

commands = typer.Typer()

_RELIABLE_EXAMPLES = 10


@commands.command()
def classifier(
    camera: CameraOption = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--classifier", metavar="NAME", help="mlp (default), twsvm, knn, tree or module:Class."
        ),
    ] = None,
    as_json: JsonOption = False,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    db: DbOption = None,
) -> None:
    """Learn classes from a camera's labelled tracks, and classify the rest.

    Label at least three tracks in each of two classes first: in the page, or with `trackgrep
    classes`. The accuracy is cross-validated. Tracks that are added later are classified too.
    """
    with trackgrep.Archive(archive, db=db) as opened, share_bar("training") as show:
        chosen = without_unset({"classifier": name})
        report = opened.classes.train(camera, on_progress=show, **chosen)
    if as_json:
        print_json(report)
    else:
        _print_report(report)


def _print_report(report: trackgrep.ClassifierReport) -> None:
    rows = [[each.name, each.examples, f"{each.accuracy:.1%}"] for each in report.classes]
    total = ["all classes", report.examples, f"{report.accuracy:.1%}"]
    print_table(["class", "examples", "accuracy"], [*rows, total])
    say(f"{counted(report.classified, 'track')} classified by {report.classifier}.")
    if report.left_out:
        say(f"Too few examples to learn: {', '.join(report.left_out)}.")
    if report.without_footage:
        say(f"Not classified: {counted(report.without_footage, 'track')} without boxes or footage.")
    if min(each.examples for each in report.classes) < _RELIABLE_EXAMPLES:
        say(f"With under {_RELIABLE_EXAMPLES} examples of a class, its accuracy is a rough guess.")
    if ":" in report.classifier:
        say("Your own classifier is not stored; train it again for tracks that are added later.")
