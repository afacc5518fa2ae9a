"""The main flows in Firefox, through Marionette: Playwright drives only a build of its own."""

import shutil
import socket
import zipfile
from base64 import b64encode
from contextlib import suppress

import pytest
from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette

from tests import painted
from tests.painted import EASTWARDS
from tests.webui.page.gestures import PLAY_FILE, READ_NUMBER
from tests.webui.serving import running_server, wait_for


class Page:
    """What a user does on the page. Each step waits until it can be done."""

    def __init__(self, browser, downloads):
        self.browser, self._downloads = browser, downloads

    def run(self, function, *arguments):
        script = f"return ({function})(...arguments)"
        return self.browser.execute_script(script, arguments, sandbox=None)

    def find(self, selector, text=""):
        return _retried(lambda: self.run(_FIND, selector, text))

    def click(self, selector, text=""):
        _retried(lambda: self.find(selector, text).click() or True)

    def drag(self, *points):
        box = self.find(".drawable").rect
        first, *rest = (
            (round(box["x"] + x * box["width"]), round(box["y"] + y * box["height"]))
            for x, y in points
        )
        mouse = self.browser.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*first).pointer_down()
        for point in rest:
            mouse.pointer_move(*point, duration=100)
        mouse.pointer_up().perform()

    def download(self, text):
        before = set(self._downloads.iterdir())
        self.click("button", text)

        def finished():
            new = set(self._downloads.iterdir()) - before
            return len(new) == 1 and [f for f in new if f.suffix != ".part" and f.stat().st_size]

        return wait_for(finished)[0]


def _retried(step):
    """Waits for a step's result. The page may redraw an element between any two commands."""

    def attempt():
        with suppress(MarionetteException):
            return step()

    return wait_for(attempt)


_FIND = """(selector, text) => [...document.querySelectorAll(selector)]
  .find((each) => each.checkVisibility() && each.textContent.includes(text)) ?? null"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
    if program is None:
        pytest.skip("Firefox is not on PATH")
    downloads, work = tmp_path_factory.mktemp("downloads"), tmp_path_factory.mktemp("firefox")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    preferences = {
        "browser.download.dir": str(downloads),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
    }
    options = {"headless": True, "prefs": preferences, "workspace": str(work)}
    browser = Marionette(bin=program, port=port, gecko_log=str(work / "log"), **options)
    try:
        browser.start_session({"strictFileInteractability": False})
        browser.set_window_rect(width=1400, height=1000)
        yield Page(browser, downloads)
    finally:
        profile = browser.instance.profile
        browser.cleanup()
        profile.cleanup()


@pytest.fixture
def page(firefox, sqlite_archive, footage):
    with running_server(sqlite_archive, [footage]) as server:
        firefox.browser.navigate(server.page_url(server.services.access.token))
        yield firefox
        firefox.browser.navigate("about:blank")


def test_a_drawing_finds_a_clip_that_plays_and_so_do_its_downloads(hall, page):
    page.drag(*EASTWARDS)
    page.find("h2", "2 close matches")
    page.click('.card[data-track="1"] .open')
    video = page.find("video")
    wait_for(lambda: page.run("(video) => video.currentTime > 2", video))
    assert page.run(READ_NUMBER, video, painted.BITS) > 50
    page.find(".playing .stroke")

    page.click("summary", "Download")
    for choice in ("With the box and trail", "Without them", "not re-encoded"):
        width, seconds = page.run(PLAY_FILE, b64encode(page.download(choice).read_bytes()).decode())
        assert (width, seconds > 6) == (painted.WIDTH, True)


def test_a_count_leads_to_its_cards_and_they_are_exported(hall, page):
    page.click("nav button", "Counts")
    page.click(".counts button", "Line")
    page.drag((0.4, 0.95), (0.4, 0.6))
    page.find("dialog input").send_keys("gate")
    page.click("dialog button", "Save")
    page.click("td.total a", "2")
    page.find("h2", "2 matches")
    page.click("summary", "Export")
    page.click("button", "The 2 clips shown")
    names = zipfile.ZipFile(page.download("Download zip")).namelist()
    assert sum(name.endswith(".mp4") for name in names) == 2


def test_an_upload_is_indexed_and_can_be_searched(page, hall_video):
    panel = page.find(".drop", "Videos on this computer")
    panel.find_element("css selector", "input").send_keys(str(hall_video))
    page.drag(*EASTWARDS)
    page.find(".cards.close .card")
