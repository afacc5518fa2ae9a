"""Serving the application with waitress."""

import errno
import logging
import socket
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import waitress
from waitress import wasyncore

from trackgrep import Archive, ConflictError, InvalidInputError
from webui.access import Gate, token_for
from webui.app import create_app
from webui.intake import channel_for
from webui.site import EXTENSION, Site

_THREADS = 16
_CONNECTIONS = 256


class Server:
    """Listens from the moment it is made. Port 0 takes any free one."""

    def __init__(
        self,
        archive: Archive,
        host: str,
        port: int,
        footage_folders: Iterable[Path] = (),
        allowed_hosts: Iterable[str] = (),
    ) -> None:
        listener = _listen(host, port)
        self.port: int = listener.getsockname()[1]
        reached_at = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{reached_at}]' if ':' in reached_at else reached_at}:{self.port}"
        gate = Gate(token_for(archive.folder), host, allowed_hosts)
        app = create_app(archive, gate, footage_folders)
        self.site: Site = app.extensions[EXTENSION]
        # It warns whenever a request waits for a thread, which a screen of thumbnails does.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._sockets: dict[int, Any] = {}
        self._server = waitress.create_server(
            app,
            map=self._sockets,
            sockets=[listener],
            threads=_THREADS,
            connection_limit=_CONNECTIONS,
            ident="trackgrep",
        )
        self._server.channel_class = channel_for(gate)

    def address_with(self, token: str) -> str:
        return f"{self.url}/?{urlencode({'token': token})}"

    def run(self) -> None:
        """Serve until interrupted, then stop any index run."""
        try:
            self._server.run()
        finally:
            self.site.jobs.close()

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded.
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ConflictError(f"port {port} is in use; choose another with --port") from error
        raise InvalidInputError(f"cannot listen on {host}, port {port}: {error}") from error
