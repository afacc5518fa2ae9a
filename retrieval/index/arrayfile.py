"""The index's file format: named arrays and a JSON header, checksummed and memory-mapped.

A file is a magic word, the CRC-32 of all that follows the CRC, the header's length, the header,
and the arrays, each on a 64-byte boundary.

Checking a large index takes longer than most commands do. So a large file that passes gets a
*receipt* beside it, and is not checked again until it has been touched, or for a week.
"""

import json
import math
import mmap
import os
import struct
import sys
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from trackcore.errors import TrackgrepError
from trackcore.files import atomic_write

# The last byte is the format. Raise it when anything that is stored changes its meaning.
_MAGIC = b"trkgrep\x0b"
_PREAMBLE = struct.Struct("<8sII")
_CHECKED_FROM = 12
_ALIGNMENT = 64
_MOST_OPEN_FILES = 10_240  # As many as macOS allows.

RECEIPT_SUFFIX = ".checked"
_RECEIPT_SECONDS = 7 * 86400
_RECEIPT_FROM_BYTES = 4_000_000
_SETTLED_SECONDS = 3
"""A file's times are coarse, so a change soon after the last one may leave them as they were."""


class UnusableFileError(Exception):
    """The file is damaged, or in another version's format. The caller builds it again."""


@dataclass(frozen=True, slots=True, eq=False)
class ArrayFile:
    """Named arrays with JSON metadata.

    The arrays are read-only, whether built or mapped, so that numba compiles each kernel only once.
    """

    metadata: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def __post_init__(self) -> None:
        for array in self.arrays.values():
            array.flags.writeable = False

    @classmethod
    def read(cls, path: Path) -> Self:
        """Verify the checksum and map the file into memory."""
        _allow_many_open_files()
        with path.open("rb") as file:
            magic, checksum, header_size = _PREAMBLE.unpack(file.read(16).ljust(16))
            if magic != _MAGIC or not _is_sound(file, checksum, Path(f"{path}{RECEIPT_SUFFIX}")):
                raise UnusableFileError(path)
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        position = _PREAMBLE.size + header_size
        header = json.loads(content[_PREAMBLE.size : position])
        arrays = {}
        for name, (dtype, shape) in header["arrays"].items():
            position += -position % _ALIGNMENT
            flat = np.frombuffer(content, dtype, math.prod(shape), position)
            arrays[name] = flat.reshape(shape)
            position += flat.nbytes
        return cls(header["facts"], arrays)

    def write(self, path: Path) -> None:
        """Write the file atomically."""
        layout = {name: (array.dtype.str, array.shape) for name, array in self.arrays.items()}
        header = json.dumps({"facts": self.metadata, "arrays": layout}).encode()
        pieces: list[Any] = [struct.pack("<I", len(header)), header]
        position = _PREAMBLE.size + len(header)
        for array in self.arrays.values():
            padding = bytes(-position % _ALIGNMENT)
            pieces += [padding, np.ascontiguousarray(array).reshape(-1).view(np.uint8)]
            position += len(padding) + array.nbytes
        checksum = 0
        for piece in pieces:
            checksum = zlib.crc32(piece, checksum)
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as draft, draft.open("wb") as file:
            file.writelines([_MAGIC, struct.pack("<I", checksum), *pieces])


@cache
def _allow_many_open_files() -> None:
    """A mapped file stays open, and 200 cameras have more than the usual limit of 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _is_sound(file: BinaryIO, checksum: int, receipt: Path) -> bool:
    now, status = time.time(), os.fstat(file.fileno())
    identity = f"{checksum} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
    with suppress(OSError):
        if receipt.read_bytes() == identity and now - receipt.stat().st_mtime < _RECEIPT_SECONDS:
            return True
    # Read rather than mapped, so that checking does not make all of the file resident.
    file.seek(_CHECKED_FROM)
    found = 0
    while chunk := file.read(1 << 18):
        found = zlib.crc32(chunk, found)
    has_settled = now - max(status.st_mtime, status.st_ctime) >= _SETTLED_SECONDS
    if found == checksum and has_settled and status.st_size >= _RECEIPT_FROM_BYTES:
        with suppress(OSError, TrackgrepError), atomic_write(receipt) as draft:
            draft.write_bytes(identity)
    return found == checksum
