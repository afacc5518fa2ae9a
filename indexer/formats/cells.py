"""Delimited text as spreadsheets and scripts save it, in rows and columns."""

import csv
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import numpy as np

from indexer.formats.notation import Notation
from indexer.formats.text import head, open_text
from trackcore.arrays import Floats
from trackcore.errors import InvalidInputError

_DELIMITERS = ",;\t| "
# Few enough that the garbage collector does not keep walking over them.
_BATCH_ROWS = 600
_FIRST_CELL = operator.itemgetter(0)
_NOT_POSITIONS = ("frame", "id", "confidence", "class")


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
    notation: Notation

    def refuse(self, row: int, column: int, name: str, problem: str) -> NoReturn:
        cell = self.columns[column][row][:40]
        raise InvalidInputError(f"line {self.lines[row]}: {name} is {cell!r}, {problem}")

    def numbers(self, columns: dict[str, int]) -> dict[str, Floats]:
        """The named columns as numbers, NaN where a cell is empty."""
        with suppress(ValueError):
            values = {name: np.array(self.columns[at], float) for name, at in columns.items()}
            if not any(map(self.notation.could_misread, values.values())):
                return values
        measures = [self.columns[at] for name, at in columns.items() if name not in _NOT_POSITIONS]
        self.notation.learn(itertools.chain.from_iterable(measures))
        return {name: self._local_numbers(at, name) for name, at in columns.items()}

    def _local_numbers(self, column: int, name: str) -> Floats:
        values = np.empty(len(self.lines))
        for row, cell in enumerate(self.columns[column]):
            try:
                values[row] = self.notation.number(cell, is_whole=name in _NOT_POSITIONS)
            except ValueError as problem:
                self.refuse(row, column, name, str(problem))
        return values


def batches(path: Path, layout: Layout, *, has_header: bool) -> Iterator[Batch]:
    """The rows from a layout's line on, without empty rows, comments or repeats of the header."""
    header, width = layout.cells if has_header else None, len(layout.cells)
    notation = Notation(layout.delimiter)
    with open_text(path) as file:
        reader = _reader(itertools.islice(file, layout.line - 1, None), layout.delimiter)
        for first in itertools.count(layout.line, _BATCH_ROWS):
            try:
                rows = list(itertools.islice(reader, _BATCH_ROWS))
            except csv.Error as error:
                raise InvalidInputError(f"it is not a table ({error})") from error
            if not rows:
                return
            lines: Sequence[int] = range(first, first + len(rows))
            # Most batches have nothing to leave out, and looking at each row takes the longest.
            if set(map(len, rows)) != {width} or header in rows or not all(map(_FIRST_CELL, rows)):
                lines = [
                    n
                    for n in lines
                    if rows[n - first] != header and _is_data(rows[n - first], n, width)
                ]
                rows = [(rows[line - first] + [""] * width)[:width] for line in lines]
            if rows:
                cells = list(itertools.chain.from_iterable(rows))
                columns = [cells[column::width] for column in range(width)]
                yield Batch(lines, columns, notation)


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
