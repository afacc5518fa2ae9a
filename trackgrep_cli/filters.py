"""The filters that `search` and `count` share, and the reading of their values."""

import re
from typing import Annotated, Any

import typer

import trackgrep
from trackgrep_cli.options import parse_moment, parse_points

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text)


Since = Annotated[str | None, _option("--since", "TIME", 'As "2026-03-02 09:00", camera time.')]
Until = Annotated[str | None, _option("--until", "TIME", "The first moment that is left out.")]
TimeOfDay = Annotated[str | None, _option("--time-of-day", "FROM-TO", "As 22:00-06:00.")]
Video = Annotated[str | None, _option("--video", "VIDEO", "Only this video, by id or name.")]
Seconds = Annotated[str | None, _option("--seconds", "FROM-TO", "Into the video, as 60-90.")]
MinSpeed = Annotated[float | None, _option("--min-speed", "N", "In picture diagonals a second.")]
MaxSpeed = Annotated[float | None, _option("--max-speed", "N", "In picture diagonals a second.")]
MinSize = Annotated[float | None, _option("--min-size", "N", "A box's side, in diagonals.")]
MaxSize = Annotated[float | None, _option("--max-size", "N", "A box's side, in diagonals.")]
Route = Annotated[str | None, _option("--route", "NAME", "Only tracks on this route.")]
Classes = Annotated[
    list[str] | None, _option("--class", "NAME", "Of this class. Repeat it for any of several.")
]
Colours = Annotated[
    list[str] | None,
    typer.Option(
        "--colour", "--color", metavar="NAME", help="In this colour. Repeat it for all of several."
    ),
]


def time_fields(
    since: str | None, until: str | None, time_of_day: str | None, seconds: str | None
) -> dict[str, Any]:
    hours = _pair(time_of_day, "--time-of-day", "22:00-06:00")
    return {
        "since": parse_moment(since, "--since"),
        "until": parse_moment(until, "--until"),
        "time_of_day": hours and [_hour(text) for text in hours],
        "seconds": _pair(seconds, "--seconds", "60-90"),
    }


def parse_place(text: str | None, option: str) -> list[tuple[float, float]] | str | None:
    """Points, or else the name of a saved line or area."""
    is_points = text is not None and re.match(r"\s*[-+.\d]+\s*,", text)
    return parse_points(text or "", option) if is_points else text


def parse_duration(text: str | None, option: str) -> float | None:
    """Seconds, from such as 90, 30s, 15m, 1h or 1d."""
    if text is None:
        return None
    parts = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([a-z]*)\s*", text.lower())
    if not parts or parts[2] not in _SECONDS_IN:
        raise trackgrep.InvalidInputError(
            f'{option}: "{text}" is not a length of time; write it as 30s, 15m, 1h or 1d'
        )
    return float(parts[1]) * _SECONDS_IN[parts[2]]


def _pair(text: str | None, option: str, example: str) -> list[str] | None:
    if text is None:
        return None
    if len(ends := re.split(r"[-–]", text)) != 2:
        raise trackgrep.InvalidInputError(f'{option}: "{text}" is not a range such as {example}')
    return [end.strip() for end in ends]


def _hour(text: str) -> str:
    """As the model reads it: 9 and 9:00 are 09:00, and 24:00 is midnight."""
    hour, _, rest = text.partition(":")
    return f"{'00' if hour == '24' else hour.zfill(2)}:{rest or '00'}"
