"""Checking the names and addresses that users give, and formatting times for JSON and CSV."""

import unicodedata
from collections.abc import Container
from datetime import UTC, datetime
from urllib.parse import SplitResult, urlsplit

LONGEST_NAME = 200


def is_name(text: str, longest: int = LONGEST_NAME) -> bool:
    """Whether it is valid text on one line, and neither blank nor too long."""
    return (
        len(text) <= longest
        and bool(text.strip())
        and not any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)
    )


def split_address(text: str, schemes: Container[str]) -> SplitResult | None:
    """The parts of a printable URL with one of these schemes, a host, and no bad port. Else None.

    It raises no error, since urllib's would quote the address, which may hold a secret.
    """
    try:
        parts = urlsplit(text)
        is_valid = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if is_valid and text.isprintable() else None


def moment_text(moment: datetime) -> str:
    """ISO 8601 in UTC, as in 2026-03-02T09:00:00.000Z."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
