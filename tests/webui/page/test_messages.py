"""The page's own words, and what it keeps when something goes wrong."""

from dataclasses import asdict

from playwright.sync_api import expect

from tests.painted import EASTWARDS
from tests.webui.page.gestures import (
    call,
    drag,
    expect_close,
    expect_heading,
    go_to,
    open_menu,
    press,
)
from trackgrep import IndexReport


def test_words_and_times(page):
    def in_own_words(message):
        return call(page, "core/messages", f"own.inOwnWords({message!r})")

    assert in_own_words("too few; add some with `trackgrep classes label`") == "Too few."
    assert (
        in_own_words("a--b.mp4 has moved; index it again") == "A--b.mp4 has moved; index it again."
    )
    assert in_own_words("then_area[2]: is outside") == "Area B: is outside."

    clocks_go_back = 1_792_890_000  # 01:00 UTC on 25 October 2026.
    hours = [
        {"start": clocks_go_back + n * 3600, "end": clocks_go_back + (n + 1) * 3600}
        for n in (-1, 0, 1)
    ]
    ticks = f"{hours}.map((hour, _, all) => own.tickLabel(hour.start, all, true, 'Europe/London'))"
    assert call(page, "core/format", ticks) == ["01:00 BST", "01:00 GMT", "02:00"]
    assert call(page, "core/format", "own.formatTime(0, 'localtime')") == "00:00:00"
    spans = "[own.formatSpan(4, 4), own.formatSpan(4, 4.1)]"
    assert call(page, "core/format", spans) == ["brief", "0.1 s"]


def test_no_fourth_colour_can_be_ticked(hall, visit):
    page = visit()
    colours = [{"name": name} for name in ("red", "green", "blue", "black")]
    page.route(
        "**/classes",
        lambda route: route.fulfill(json={"classes": [], "colours": colours, "lost_labels": []}),
    )
    with page.expect_response("**/classes"):
        page.reload()
    open_menu(page, "Filters")
    for name in ("red", "green", "blue"):
        page.get_by_role("checkbox", name=name).check()
    expect(page.get_by_role("checkbox", name="black")).to_be_disabled()


def test_the_drawing_outlasts_a_stopped_server_and_signing_in_again(page, hall):
    page.context.set_offline(True)
    drag(page, *EASTWARDS)
    expect(page.get_by_label("Results")).to_contain_text("The server cannot be reached.")
    page.context.set_offline(False)
    press(page, "Try again")
    expect_close(page, 1, 2)

    page.context.clear_cookies()
    press(page, "Reverse")
    page.get_by_label("Results").get_by_role("button", name="Sign in").click()
    page.get_by_label("Token").fill((hall.folder / "token").read_text("ascii"))
    press(page, "Open")
    expect_close(page, 3)


def test_a_mark_on_a_track_that_is_gone_is_taken_out_and_the_drawing_stays(page):
    go_to(page, "search", path=EASTWARDS, right=[99], since="2026-03-02T09:00:00")
    expect(page.locator(".notice:visible")).to_contain_text("Marked right: no track 99")
    press(page, "Remove this condition")
    expect_close(page, 1, 2)
    chip = page.get_by_role("group", name="From 2 Mar 2026, 09:00:00")
    assert chip.locator("span").first.bounding_box()["height"] < 24  # It has room for one line.


def test_nobody_is_not_said_while_footage_is_being_indexed(page):
    job = {"id": 1, "kind": "indexing", "name": "in", "state": "waiting", "share": None}
    answer = {"json": [job]}
    page.route("**/jobs", lambda route: route.fulfill(**answer))
    go_to(page, "search", path=[(0.1, 0.05), (0.9, 0.05)])
    page.reload()
    expect_heading(page, "No close match in what was searched")
    expect(page.get_by_text("Not searched: what is still being indexed")).to_be_visible()

    answer["status"] = 401
    expect(page.locator(".job")).to_contain_text("You have been signed out. Sign in")
    answer.update(status=200, json=[job | {"state": "cancelled"}])
    expect_heading(page, "Nobody went this way")


def test_a_job_counts_joined_tracks_and_names_the_files_that_gave_trouble(page):
    files = [
        {"file": "/in/a.mp4", "state": "done", "tracks": 12},
        {"file": "/in/b.mp4", "state": "partial", "reason": "cut short", "tracks": 12},
    ]
    report = asdict(IndexReport(tracks=18, suspects=["/in/c.dav"])) | {"indexed": files}
    job = {"id": 1, "kind": "indexing", "name": "in", "state": "done", "report": report}
    page.route("**/jobs", lambda route: route.fulfill(json=[job]))
    go_to(page, "library")
    page.reload()
    expect(page.locator(".job .quiet")).to_have_text(
        "Found 18 tracks in 2 videos. Read only in part: b.mp4 (cut short)."
        " Not readable as video: c.dav."
    )
