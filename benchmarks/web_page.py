"""Timing the page by its own clock, from the user's last movement to what they then see."""

from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Browser

_TIMER = Path(__file__).with_name("web_timer.js").read_text("utf-8")
_WHOLE_PICTURE = [[0.01, 0.01], [0.99, 0.99]]
_PAUSE_MILLISECONDS = 600


class TimedPage:
    def __init__(self, browser: Browser, url: str, token: str) -> None:
        self._page = browser.new_page(viewport={"width": 1440, "height": 900})
        self._url = url
        self._page.goto(f"{url}/?token={token}")

    def open(self, camera: str) -> None:
        self._page.goto("about:blank")
        self._page.goto(f"{self._url}/#/search?camera={quote(camera)}", wait_until="networkidle")

    def draw(self, path: list[list[float]]) -> float:
        """Until the cards of the results have been painted."""
        self._page.get_by_label("Clear", exact=True).dispatch_event("click")
        return self._timed_stroke(path, "results")

    def show_thumbnails(self) -> tuple[int, float]:
        """From asking for every track, until each card in sight has its picture."""
        self._page.get_by_role("button", name="Area", exact=True).click()
        seconds = self._timed_stroke(_WHOLE_PICTURE, "thumbnails")
        return self._page.evaluate("window.thumbnailCount"), seconds

    def play(self, card: int) -> float:
        """Until the second frame of the clip is on the screen."""
        self._page.locator(".card .open").nth(card).scroll_into_view_if_needed()
        self._page.wait_for_timeout(_PAUSE_MILLISECONDS)
        self._page.evaluate(_TIMER, "movement")
        self._page.locator(".card .open").nth(card).click()
        seconds = self._page.evaluate("window.timing")
        self._page.keyboard.press("Escape")
        return seconds

    def _timed_stroke(self, path: list[list[float]], until: str) -> float:
        self._page.wait_for_timeout(_PAUSE_MILLISECONDS)
        box, mouse = self._page.locator(".drawable:visible").bounding_box(), self._page.mouse
        assert box is not None
        for n, (x, y) in enumerate(path[:: len(path) // 12 + 1] + path[-1:]):
            x, y = (min(max(fraction, 0.01), 0.99) for fraction in (x, y))
            mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            if n == 0:
                mouse.down()
        self._page.evaluate(_TIMER, until)
        mouse.up()
        return self._page.evaluate("window.timing")
