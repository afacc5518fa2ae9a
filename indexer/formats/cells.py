"""Delimited text as spreadsheets and scripts save it: rows, columns and numbers."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import numpy as np

from indexer.formats.text import head, open_text
from trackcore.arrays import Floats
from trackcore.errors import InvalidInputError

_DELIMITERS = ",;\t| "
_BATCH_ROWS = 20_000
_ABSENT = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_SPACES = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3})")
_GROUPED = {mark: re.compile(rf"-?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([.,]\d*)?") for mark in ".,"}


@dataclass(frozen=True, slots=True)
class Layout:
    """One reading of a line near the top of a file, which may be its header or its first row."""

    line: int
    delimiter: str
    cells: list[str]


def layouts(path: Path) -> Iterator[Layout]:
    """Each of the first lines, split by each delimiter that it holds."""
    for line, text in enumerate(head(path), 1):
        for delimiter in _DELIMITERS:
            if len(cells := next(_reader([text.strip("\r\n")], delimiter), [])) > 1:
                yield Layout(line, delimiter, cells)


@dataclass(frozen=True, slots=True)
class Batch:
    """Some rows of a file, by column, with the line of each for messages."""

    lines: Sequence[int]
    columns: Sequence[Sequence[str]]
    may_group_by_point: bool
    """Where semicolons or tabs separate cells, 1.200 may mean twelve hundred."""

    def refuse(self, row: int, column: int, name: str, problem: str) -> NoReturn:
        cell = self.columns[column][row][:40]
        raise InvalidInputError(f"line {self.lines[row]}: {name} is {cell!r}, {problem}")

    def numbers(self, columns: dict[str, int]) -> dict[str, Floats]:
        """The named columns as numbers, NaN where a cell is empty."""
        with suppress(ValueError):
            values = {name: np.array(self.columns[at], float) for name, at in columns.items()}
            if not (self.may_group_by_point and any(map(_could_be_thousands, values.values()))):
                return values
        decimal = _decimal_mark(cell for at in columns.values() for cell in self.columns[at])
        return {name: self._local_numbers(at, name, decimal) for name, at in columns.items()}

    def _local_numbers(self, column: int, name: str, decimal: str | None) -> Floats:
        values = np.empty(len(self.lines))
        groupings = {",": ".", ".": ",", None: ",." if self.may_group_by_point else ","}[decimal]
        is_mixed = decimal is None and any(
            cell.strip().isdecimal() for cell in self.columns[column]
        )
        for row, cell in enumerate(self.columns[column]):
            text = _SPACES.sub("", cell.strip()).replace("−", "-")
            for mark in (mark for mark in groupings if _GROUPED[mark].fullmatch(text)):
                if decimal is None and mark == "." and not is_mixed:
                    continue  # The whole column has three decimals.
                if decimal is None and name != "frame":
                    problem = f'where "{mark}" may mark decimals or thousands'
                    self.refuse(row, column, name, f"{problem}; save it without thousands marks")
                text = text.replace(mark, "")
            try:
                values[row] = np.nan if text.lower() in _ABSENT else float(text.replace(",", "."))
            except ValueError:
                self.refuse(row, column, name, "which is not a number")
        return values


def batches(path: Path, layout: Layout, *, has_header: bool) -> Iterator[Batch]:
    """The rows from a layout's line on, without empty rows, comments or repeats of the header."""
    header = layout.cells if has_header else None
    with open_text(path) as file:
        reader = _reader(itertools.islice(file, layout.line - 1, None), layout.delimiter)
        numbered = enumerate(reader, layout.line)
        try:
            while block := list(itertools.islice(numbered, _BATCH_ROWS)):
                if rows := [
                    (line, cells)
                    for line, cells in block
                    if cells != header and _is_data(cells, line, len(layout.cells))
                ]:
                    lines, cells = zip(*rows, strict=True)
                    columns = list(itertools.zip_longest(*cells, fillvalue=""))
                    absent = [("",) * len(lines)] * (len(layout.cells) - len(columns))
                    yield Batch(lines, columns + absent, layout.delimiter in ";\t")
        except csv.Error as error:
            raise InvalidInputError(f"it is not a table ({error})") from error


def _is_data(cells: list[str], line: int, width: int) -> bool:
    if len(cells) == width and cells[0].strip():
        return True
    if not "".join(cells).strip() or cells[0].startswith("#"):
        return False
    if "".join(cells[width:]).strip():
        raise InvalidInputError(f"line {line} has {len(cells)} values, but the table has {width}")
    return True


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _could_be_thousands(values: Floats) -> bool:
    """Whether only small numbers have a fraction, as when 1.200 stands among 980 and 990."""
    fractional = values[values != np.floor(values)]
    return len(fractional) > 0 and bool((np.abs(fractional) < 100).all())


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, from the first number in which it cannot be a thousands mark."""
    for cell in cells:
        if found := re.fullmatch(r"\s*-?([\d.,]*)([.,])(\d+)\s*", cell):
            mark = found[2]
            other = "." if mark == "," else ","
            if other in found[1] or not _GROUPED[mark].fullmatch(cell.strip()):
                return mark
    return None
