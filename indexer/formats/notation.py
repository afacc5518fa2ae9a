"""Numbers as spreadsheets write them in different countries."""

import re
from collections.abc import Iterable

import numpy as np

from trackcore.arrays import Floats

_ABSENT = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_SPACES = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3})")
_GROUPED = {mark: re.compile(rf"-?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([.,]\d*)?") for mark in ".,"}
_LAST_MARK = re.compile(r"\s*-?([\d.,]*)([.,])(\d+)\s*")


class Notation:
    """One file's way of writing numbers, learnt as it is read. 1,200 alone could be either way."""

    def __init__(self, delimiter: str) -> None:
        # Only where commas are free to mark decimals can a point mark thousands.
        self._point_may_group = delimiter in ";\t"
        self._decimal: str | None = None
        self._has_bare_numbers = False

    def could_misread(self, values: Floats) -> bool:
        """Whether a column that parsed as it stands may hold 1.200 for twelve hundred."""
        if not self._point_may_group or self._decimal == ".":
            return False
        fractional = values[values != np.floor(values)]
        return len(fractional) > 0 and bool((np.abs(fractional) < 100).all())

    def learn(self, positions: Iterable[str]) -> None:
        """Look among positions for a mark that cannot be one of thousands."""
        for cell in () if self._decimal else positions:
            if not (found := _LAST_MARK.fullmatch(cell)):
                self._has_bare_numbers |= cell.strip().isdecimal()
                continue
            whole, mark, fraction = found.groups()
            # No picture is 100,000 pixels wide.
            if len(fraction) != 3 or len(whole) not in (1, 2) or whole.startswith("0"):
                self._decimal = mark
                return

    def number(self, cell: str, *, is_whole: bool) -> float:
        """NaN for an empty cell. `ValueError` says what is wrong with any other."""
        text = _SPACES.sub("", cell.strip()).replace("−", "-")
        if text.lower() in _ABSENT:
            return np.nan
        for mark in self._thousands_marks():
            if _GROUPED[mark].fullmatch(text):
                if self._decimal is None and not is_whole:
                    raise ValueError(
                        f'where "{mark}" may mark decimals or thousands; '
                        "save it without thousands marks"
                    )
                text = text.replace(mark, "")
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise ValueError("which is not a number") from None

    def _thousands_marks(self) -> str:
        if self._decimal:
            return "." if self._decimal == "," else ","
        # If every position has three digits after a point, those are decimals.
        return ",." if self._point_may_group and self._has_bare_numbers else ","
