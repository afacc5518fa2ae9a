"""Refusing a large body by its headers.

waitress writes a whole body to disk before the application sees the request. With one limit, high
enough for uploads, anyone who could reach the port could fill the disk without the token.
"""

import copy
import json

from flask import Request
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask
from waitress.utilities import Error, RequestEntityTooLarge

from webui.access import Gate
from webui.api.cameras import MOST_PICTURE_BYTES
from webui.api.endpoints import PREFIX
from webui.api.library import MOST_UPLOAD_BYTES
from webui.errors import error_body

_TOO_LARGE = (
    f"the body is too large: the limit is {MOST_UPLOAD_BYTES >> 30} GiB for an upload with the"
    f" token, and at most {MOST_PICTURE_BYTES >> 20} MiB for anything else"
)


class _JsonError:
    """One of waitress's own refusals, in the shape of ours."""

    def __init__(self, error: Error) -> None:
        self._error = error

    def to_response(self, _ident: str) -> tuple[str, list[tuple[str, str]], bytes]:
        error = self._error
        message = _TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.body
        body = json.dumps(error_body(message, error.code)).encode()
        return f"{error.code} {error.reason}", [("Content-Type", "application/json")], body


class _ErrorTask(ErrorTask):  # type: ignore[misc]
    def execute(self) -> None:
        self.request.error = _JsonError(self.request.error)
        super().execute()


def channel_for(gate: Gate) -> type:
    """A class of connection, for the `channel_class` of a waitress server."""

    class Parser(HTTPRequestParser):  # type: ignore[misc]
        adj: Adjustments

        def parse_header(self, header: bytes) -> None:
            super().parse_header(header)
            request = Request({f"HTTP_{name}": value for name, value in self.headers.items()})
            is_upload = self.path == f"{PREFIX}/uploads" and gate.admits(request)
            most_bytes = MOST_UPLOAD_BYTES if is_upload else MOST_PICTURE_BYTES
            self.adj = copy.copy(self.adj)
            self.adj.max_request_body_size = most_bytes + 1

    class Channel(HTTPChannel):  # type: ignore[misc]
        parser_class = Parser
        error_task_class = _ErrorTask

    return Channel
