"""Names that people give, and moments as they are written out."""

import unicodedata
from datetime import UTC, datetime

LONGEST_NAME = 200


def is_name(text: str, longest: int = LONGEST_NAME) -> bool:
    """Whether it is valid text on one line, and neither blank nor too long."""
    return (
        len(text) <= longest
        and bool(text.strip())
        and not any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)
    )


def moment_text(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
