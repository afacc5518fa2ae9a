from dataclasses import replace

from playwright.sync_api import expect

from tests import painted
from trackgrep import IndexReport
from webui.services.jobs import Job, JobQueue


def test_new_matches_come_by_themselves_and_their_links_play(hall, visit, tmp_path):
    hall.searches.save("east", path=painted.EASTWARDS)
    hall.alerts.set("east")
    page = visit()
    menu = page.locator(".alerts")
    expect(menu).to_be_hidden()

    painted.add_walkers(hall, painted.write_video(tmp_path / "later.mp4", shade=90), shift=1)
    first, _ = hall.alerts.check("east")
    menu.get_by_text("2 new").click()
    expect(menu.get_by_role("button")).to_have_count(2)
    expect(menu.locator("summary")).to_have_text("Alerts")

    page.goto(page.url.partition("/#")[0].rstrip("/") + first.link)
    expect(page.get_by_role("dialog").locator("video")).to_be_visible()
    page.reload()
    expect(page.get_by_role("dialog").locator("video")).to_be_visible()


def test_the_page_follows_each_run_of_a_watch(hall, visit, monkeypatch):
    last_run = [Job(1, "indexing", "footage", "done", report=IndexReport())]
    monkeypatch.setattr(JobQueue, "is_watching", True)
    monkeypatch.setattr(JobQueue, "snapshot", lambda _: last_run)
    page = visit()
    expect(page.get_by_text("1 video,")).to_be_visible()
    for _ in range(2):  # A poll is made only once the last has been dealt with.
        page.wait_for_event("request", lambda request: request.url.endswith("/jobs"))

    painted.add_walkers(hall, shift=1)
    last_run[0] = replace(last_run[0], id=2)

    expect(page.get_by_text("2 videos,")).to_be_visible()
