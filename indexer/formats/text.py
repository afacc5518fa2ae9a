"""Opening track files, which may be gzipped."""

import gzip
import itertools
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from trackcore.errors import InvalidInputError

_HEAD_LINES = 100
_LONGEST_HEAD_LINE = 100_000


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise InvalidInputError(
            'it is not UTF-8 text; save a table as "CSV UTF-8", and give footage to `index`'
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInputError(f"it cannot be unpacked ({error})") from error


def head(path: Path) -> list[str]:
    """The first lines, enough to tell the format by."""
    with open_text(path) as file:
        lines = iter(lambda: file.readline(_LONGEST_HEAD_LINE), "")
        return list(itertools.islice(lines, _HEAD_LINES))
