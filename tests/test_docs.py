"""The manual's commands and code run as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from tests.recordings import record

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "name", ["README.md", "docs/indexing.md", "docs/formats.md", "docs/python.md"]
)
def test_a_page_runs_from_top_to_bottom(cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    record(tmp_path / "footage" / "2026-03-02_09-00-00.mp4")
    table = next(text for kind, text in blocks(ROOT / "docs" / "formats.md") if kind == "csv")
    (tmp_path / "tracks.csv").write_text(table)
    ran = 0

    for kind, text in blocks(ROOT / name):
        if kind == "python":
            exec(text, {})
            ran += 1
        for line in text.splitlines() if kind == "sh" else []:
            program, *arguments = shlex.split(line, comments=True)
            if program == "trackgrep" and arguments != ["serve"]:  # That one never returns.
                outcome = cli(*arguments)
                assert outcome.status == 0, f"{line}: {outcome.err}"
                ran += 1

    assert ran


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []
