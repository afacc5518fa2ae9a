"""`trackgrep index`."""

import typer

commands = typer.Typer()
