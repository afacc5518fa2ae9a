"""Delivering alerts: each goes to a callback and, from a thread of its own, to a webhook.

A webhook's address is often its only secret. So no message here quotes any part of it, and the
posts are made with urllib, which logs nothing.
"""

import base64
import json
import logging
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPException
from urllib import request
from urllib.error import HTTPError
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit

from requests.utils import DEFAULT_CA_BUNDLE_PATH

from trackcore.errors import InvalidInputError, StorageError
from trackcore.store import alerts
from trackcore.store.database import Store
from trackcore.text import split_address
from trackgrep.alerts.ledger import Alert, Alerts
from trackgrep.media.clips import Clips, Redaction

logger = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 1.0
"""The wait after a post has failed. Each further failure doubles it."""
LONGEST_PAUSE_SECONDS = 300.0
_ANSWER_SECONDS = 10
_CLOSING_SECONDS = 2


@dataclass(frozen=True)
class Alerting:
    """Which saved searches a watch checks, and whom it tells of their new matches.

    Attributes:
        names: of saved searches. A name covers every camera's search of that name.
        on_alert: called with each alert, on the watch's thread.
        webhook: an address to post each to, as JSON with a `thumbnail`, until it answers 2xx.
        page_url: where people reach `trackgrep serve`, for the links.
        is_set: `Alerts.set` has been called for the names. A watch then starts, with a warning,
            even if one has been deleted since.
    """

    names: Sequence[str]
    on_alert: Callable[[Alert], None] = field(default=lambda _: None)
    webhook: str | None = field(default=None, repr=False)
    page_url: str = "http://127.0.0.1:8734"
    is_set: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.names, str):
            object.__setattr__(self, "names", [self.names])
        if not self.names:
            raise InvalidInputError("name a saved search to alert of, with --alert")
        if self.webhook is not None:
            _web_address(self.webhook, "--webhook")
        page = _web_address(self.page_url, "--page-url")
        if page.query or page.fragment or page.username is not None:
            raise InvalidInputError(
                "--page-url is passed on in every link, so give it without a token or a password"
            )

    @contextmanager
    def started(self, ledger: Alerts, clips: Clips, store: Store) -> Iterator[Callable[[], None]]:
        """Set the alerts, and post during the block. Yields the function that checks them."""
        if not self.is_set:
            ledger.set(*self.names)
        poster = _Poster(self, clips, store)

        def check() -> None:
            found = ledger.check(*self.names, page_url=self.page_url, is_to_post=bool(self.webhook))
            poster.wake()
            for alert in found:
                self.on_alert(alert)

        if self.webhook:
            poster.start()
        try:
            yield check
        finally:
            poster.stop()


class _Poster(threading.Thread):
    """Posts what the archive lists as undelivered, so that a restart loses none."""

    def __init__(self, alerting: Alerting, clips: Clips, store: Store) -> None:
        super().__init__(name="webhook", daemon=True)
        self._alerting, self._clips, self._store = alerting, clips, store
        self._woken, self._is_stopped = threading.Event(), False

    def wake(self) -> None:
        """Have it look for an alert that has not been tried yet, even during a pause."""
        self._woken.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()
        if self.is_alive():
            self.join(_CLOSING_SECONDS)

    def run(self) -> None:
        pause, retry_at = 0.0, 0.0
        while not self._is_stopped:
            left = retry_at - time.monotonic()
            try:
                if not self._post_next(only_untried=left > 0):
                    self._woken.wait(left if left > 0 else None)
                elif pause:
                    pause, retry_at = 0.0, 0.0
                    logger.warning("the webhook takes alerts again")
            except (_UndeliveredError, StorageError) as error:
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS) or FIRST_PAUSE_SECONDS
                retry_at = time.monotonic() + pause
                logger.warning("an alert was not posted: %s; trying again in %g s", error, pause)
                self._woken.wait(pause)
            self._woken.clear()

    def _post_next(self, *, only_untried: bool) -> bool:
        """Post the next alert that waits. False if there is none to post now."""
        with self._store.reading() as db:
            row = alerts.next_to_post(db, self._alerting.names)
        if row is None or (only_untried and row.failed_posts):
            return False
        alert = Alert.of(row, self._alerting.page_url)
        body = alert.model_dump(mode="json") | {"thumbnail": self._thumbnail(alert)}
        problem = _post(self._alerting.webhook or "", json.dumps(body).encode(), alert.id)
        with self._store.noting() as db:
            alerts.note_post(db, alert.number, is_delivered=problem is None)
        if problem:
            raise _UndeliveredError(problem)
        return True

    def _thumbnail(self, alert: Alert) -> str | None:
        """A data URL, or None if anything goes wrong, since the alert must still be posted."""
        try:
            span, partners = (alert.track_start, alert.track_end), [p.track for p in alert.partners]
            # It leaves the archive, so it is covered as a clip is.
            redaction = Redaction().for_camera(self._clips.of_track(alert.track, *span).camera)
            jpeg = self._clips.thumbnail(
                alert.track, *span, quick=True, redaction=redaction, partners=partners
            )
        except Exception:
            logger.info("alert %d has no thumbnail", alert.number, exc_info=True)
            return None
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


class _UndeliveredError(Exception):
    pass


class _NoRedirects(request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _post(webhook: str, body: bytes, alert_id: str) -> str | None:
    """Post JSON once, and return what went wrong, if anything."""
    address = urlsplit(webhook)
    headers = {
        "Content-Type": "application/json",
        "Idempotency-Key": alert_id,
        "User-Agent": "trackgrep",
    }
    login, _, host = address.netloc.rpartition("@")
    if login:
        credentials = unquote_to_bytes(login if ":" in login else f"{login}:")
        headers["Authorization"] = f"Basic {base64.b64encode(credentials).decode()}"
    post = request.Request(address._replace(netloc=host).geturl(), body, headers)
    try:
        _opener().open(post, timeout=_ANSWER_SECONDS).close()
    except HTTPError as error:
        error.close()
        note = ", and no redirect is followed" if error.code < 400 else ""
        return f"the webhook answered {error.code}{note}"
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, ssl.SSLCertVerificationError):  # Its message may name the host.
            return "the webhook's certificate is not trusted (SSL_CERT_FILE may name your own)"
        if isinstance(cause, ssl.SSLError):
            return "the webhook's TLS connection failed"
        words = "timed out" if isinstance(cause, TimeoutError) else getattr(cause, "strerror", None)
        return f"the webhook did not answer ({words or 'the connection broke'})"
    return None


@cache
def _opener() -> request.OpenerDirector:
    context = ssl.create_default_context()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)  # On macOS, Python has none of its own.
    return request.build_opener(_NoRedirects, request.HTTPSHandler(context=context))


def _web_address(text: str, option: str) -> SplitResult:
    if text.isascii() and " " not in text and (address := split_address(text, ("http", "https"))):
        return address
    raise InvalidInputError(
        f"{option} takes an address like https://host/path, with spaces and accents percent-encoded"
    )
