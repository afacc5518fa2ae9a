"""`trackgrep evaluate search`."""

from pathlib import Path
from typing import Annotated

import typer

import trackgrep
from trackgrep_cli.options import DEFAULT_ARCHIVE, ArchiveOption, CameraOption, DbOption, JsonOption
from trackgrep_cli.output import print_json, print_table

commands = typer.Typer()


@commands.command()
def search(
    sketches: Annotated[
        Path, typer.Argument(help='JSON lines, each a "path" and its right "track" or "route".')
    ],
    routes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of track,route; by default, as imported."),
    ] = None,
    k: Annotated[int, typer.Option("-k", help="How many first matches hit@k looks at.")] = 10,
    camera: CameraOption = None,
    as_json: JsonOption = False,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    db: DbOption = None,
) -> None:
    """Score search against sketches whose right answers are known."""
    with trackgrep.Archive(archive, db=db) as opened:
        scores = opened.evaluate_search(sketches, routes=routes, camera=camera, k=k)
    if as_json:
        print_json(scores)
        return
    measures = {
        "mAP": scores.mean_average_precision,
        f"hit@{k}": scores.hit_at_k,
        "on_route precision": scores.precision,
        "on_route recall": scores.recall,
        "on_route F": scores.f,
        "abstained": scores.abstained,
    }
    rows = [(name, f"{value:.3f}") for name, value in measures.items() if value is not None]
    print_table(["measure", "mean"], [("sketches", scores.sketches), *rows])
