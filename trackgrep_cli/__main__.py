"""Lets `python -m trackgrep_cli` stand in for `trackgrep`."""

from trackgrep_cli.main import main

main()
