"""The manual's pages, and the fenced blocks in them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    """A fence such as ```csv tracks.csv names the file that a reader would save it as."""

    language: str
    file: str
    text: str


def blocks(page):
    fenced = r"^```(\w*) ?(\S*)\n(.*?)^```"
    found = re.findall(fenced, (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [Block(*parts) for parts in found]
