"""Answers that are files."""

import itertools
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TypeVar

from flask import Response, request, send_file

Chunk = TypeVar("Chunk", bytes, str)

_LONGEST_NAME_BYTES = 200


def cached_file(path: Path, media_type: str, name: str) -> Response:
    """A file of the cache, with Range. Its name tells its content; its time changes with use."""
    response = send_file(path, media_type, download_name=plain_name(name), etag=path.stem)
    del response.headers["Last-Modified"]
    return response


def picture(content: bytes, media_type: str) -> Response:
    response = Response(content, mimetype=media_type)
    response.add_etag()
    response.make_conditional(request)
    return response


def streamed(chunks: Iterator[Chunk], media_type: str, name: str | None = None) -> Response:
    """Sent as it is made. The first chunk is made now, while a failure can still be an error."""
    first = list(itertools.islice(chunks, 1))

    def rest() -> Generator[Chunk, None, None]:
        yield from first
        yield from chunks

    response = Response(rest(), mimetype=media_type)
    if name is not None:
        response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def plain_name(name: str) -> str:
    """A user's text as one file name, changed only where some system forbids it."""
    shortened = name.encode(errors="replace")[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
    return re.sub(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*]', "_", shortened).strip("_. ") or "file"
