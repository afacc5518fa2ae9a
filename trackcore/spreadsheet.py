"""Keeping users' text from being run as a formula when a CSV file is opened."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def escaped(text: str) -> str:
    """The text as a CSV cell that a spreadsheet shows rather than evaluates."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(cell: str) -> str:
    """The inverse of `escaped`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
