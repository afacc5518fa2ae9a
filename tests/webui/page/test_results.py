import zipfile
from datetime import timedelta

from playwright.sync_api import expect

from tests import painted
from tests.painted import EASTWARDS
from tests.webui.page.gestures import (
    card,
    downloaded,
    drag,
    expect_close,
    name_it,
    open_menu,
    press,
)


def test_hovering_shows_the_track_on_the_picture(page):
    drag(page, *EASTWARDS)
    card(page, 1).hover()
    expect(page.locator(".above .track")).to_have_count(1)
    page.mouse.move(0, 0)
    expect(page.locator(".above .track")).to_have_count(0)


def test_a_wrong_mark_and_more_like_this(page):
    drag(page, *EASTWARDS)
    card(page, 2).get_by_label("Mark as wrong").click()
    expect_close(page, 1)
    card(page, 1).get_by_label("Mark as right").click()
    expect(page.get_by_text("2 marked")).to_be_visible()
    card(page, 4).get_by_label("More like this").click()
    expect(page.get_by_text("Like track 4")).to_be_visible()
    expect(card(page, 1).locator("xpath=..")).to_have_class("cards others")
    expect(page.locator(".shapes .corridor")).to_have_count(1)


def test_the_histogram_shows_gaps_and_narrows_when_brushed(hall, visit):
    painted.add_walkers(hall, started_at=painted.MORNING + timedelta(minutes=5), shift=0.1)
    page = visit()
    drag(page, *EASTWARDS)
    expect_close(page, 1, 2, 6, 7)
    expect(page.locator(".bars .gap").first).to_be_attached()
    box = page.locator(".bars").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 5)
    page.mouse.up()
    expect_close(page, 6, 7)
    page.go_back()
    expect_close(page, 1, 2, 6, 7)
    page.locator(".bars .gap").nth(9).click()
    expect(page.get_by_role("heading", name="No footage to search")).to_be_visible()


def test_a_search_can_be_saved_opened_and_deleted(page):
    drag(page, *EASTWARDS)
    open_menu(page, "Saved")
    press(page, "Save this search…")
    name_it(page, "<b>east</b>")
    press(page, "Clear")
    open_menu(page, "Saved")
    press(page, "<b>east</b> hall")
    expect_close(page, 1, 2)
    open_menu(page, "Saved")
    press(page, "Delete <b>east</b>")
    expect(page.get_by_text("Nothing is saved yet.")).to_be_visible()


def test_chosen_matches_are_exported(page):
    drag(page, *EASTWARDS)
    card(page, 2).get_by_role("checkbox").check()
    open_menu(page, "Export 1")
    press(page, "The 1 chosen clip, with a report…")
    names = zipfile.ZipFile(downloaded(page, "Download zip")).namelist()
    assert names == ["clips/001-track-2.mp4", "matches.csv", "report.html"]
    open_menu(page, "Export 1")
    assert len(downloaded(page, "Every close match").read_text("utf-8").splitlines()) == 3


def test_routes_are_named_corrected_and_searched_by(sqlite_archive, visit):
    painted.add_crowd(sqlite_archive)
    page = visit()
    page.locator(".routes").get_by_label("Rename").first.click()
    name_it(page, "<i>main</i>")
    open_menu(page, "Show")
    press(page, "Common routes")
    expect(page.locator(".beneath .route")).to_have_count(2)
    page.locator(".routes .plain", has_text="<i>main</i>").click()
    expect(page.get_by_role("heading", name="40 matches")).to_be_visible()
    press(page, "Show more")
    expect(page.locator(".card")).to_have_count(40)
    page.locator(".card .open").first.click()
    open_menu(page, "Route")
    press(page, "No route")
    expect(page.get_by_role("heading", name="39 matches")).to_be_visible()


def test_each_count_leads_to_its_clips(page):
    press(page, "Counts")
    for name, corners in {
        "west": [(0.02, 0.7), (0.2, 0.9)],
        "east": [(0.8, 0.7), (0.98, 0.9)],
    }.items():
        drag(page, *corners)
        name_it(page, name)
    page.get_by_role("link", name="west → east, in all: 2").click()
    expect_close(page, 1, 2)
    page.go_back()
    page.get_by_role("combobox", name="Interval").select_option("10")
    page.get_by_role("link", name="east → west, 2 Mar 2026, 09:00:00 to 09:00:10: 1").click()
    expect_close(page, 3)


def test_wrong_way_crossings_are_counted(page):
    press(page, "Counts")
    page.get_by_role("group", name="Draw").get_by_text("Line").click()
    drag(page, (0.4, 0.95), (0.4, 0.6))
    name_it(page, "gate")
    page.get_by_label("Permitted way across gate").select_option("left_to_right")
    assert "gate" in downloaded(page, "CSV").read_text("utf-8")
    page.get_by_role("link", name="Across gate ← the wrong way, in all: 1").click()
    expect_close(page, 3)
    page.go_back()
    press(page, "Delete gate")
    expect(page.get_by_text("No places yet")).to_be_visible()
