"""`trackgrep train detector`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import trackgrep
from trackgrep_cli.options import (
    DEFAULT_ARCHIVE,
    ArchiveOption,
    CameraOption,
    DbOption,
    JsonOption,
    without_unset,
)
from trackgrep_cli.output import counted, print_json, say, shell_words
from trackgrep_cli.progress import share_bar

commands = typer.Typer()

_POOR_AP50 = 0.5


@commands.command()
def detector(
    camera: CameraOption = None,
    backbone: Annotated[
        str | None, Option(metavar="NAME", help="compact, or vgg16, which needs a GPU.")
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Else 1500: some minutes.")] = None,
    threads: Annotated[int | None, Option(metavar="N", help="Else one a core, up to 8.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.safetensors", help="Also write a copy here."),
    ] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train the detector refinedet on a camera's imported boxes, or else its confident tracks."""
    given = {"backbone": backbone, "steps": steps, "threads": threads, "output": output}
    with trackgrep.Archive(archive, db=db) as opened, share_bar("training") as on_progress:
        trained = opened.train_detector(camera, on_progress=on_progress, **without_unset(given))
    if as_json:
        print_json(trained)
    else:
        boxes = "imported boxes" if trained.imported else "confident tracks"
        print(
            f"AP50 {trained.ap50:.3f} on the last {counted(trained.held_out_frames, 'frame')}, "
            f"after learning from the {boxes} on {trained.learnt_frames:,} earlier ones."
        )
    if trained.ap50 < _POOR_AP50:
        say("That is too low to rely on. Give it more --steps, or more and better boxes.")
    else:
        chosen = shell_words("--camera", trained.camera, "--detector", "refinedet")
        say(f"To use it: trackgrep index FOOTAGE {chosen}")
