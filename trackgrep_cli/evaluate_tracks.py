"""`trackgrep evaluate tracks`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import trackgrep
from trackgrep_cli.options import DEFAULT_ARCHIVE, ArchiveOption, DbOption, JsonOption
from trackgrep_cli.output import print_json, print_table

commands = typer.Typer()


@commands.command()
def tracks(
    truth: Annotated[Path, typer.Argument(help="True boxes, as a MOT, CVML or CVAT file.")],
    video: Annotated[str | None, Option(help="Its id or name; else named like TRUTH.")] = None,
    camera: Annotated[str | None, Option(metavar="NAME", help="The video's camera.")] = None,
    skip_frames: Annotated[
        int, Option(metavar="N", help="Frames of the truth before the video's first.")
    ] = 0,
    everyone: Annotated[
        bool, Option("--everyone", help="Score those who stay in one place too.")
    ] = False,
    as_json: JsonOption = False,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    db: DbOption = None,
) -> None:
    """Score a video's tracks against ground truth."""
    with trackgrep.Archive(archive, db=db) as opened:
        scores = trackgrep.evaluate_tracks(
            opened, truth, video=video, camera=camera, skip_frames=skip_frames, everyone=everyone
        )
    if as_json:
        print_json(scores)
        return
    rows = [
        ("HOTA", f"{scores.hota:.3f}"),
        ("MOTA", f"{scores.mota:.3f}"),
        ("MOTP", f"{scores.motp:.3f}"),
        ("IDF1", f"{scores.idf1:.3f}"),
        ("detection error rate", f"{scores.detection_error_rate:.3f}"),
        ("movers followed", f"{scores.followed} of {scores.movers}"),
        ("travelling tracks of nobody", f"{scores.nobodys_tracks} of {scores.travelling_tracks}"),
    ]
    print_table(["measure", "value"], rows)
