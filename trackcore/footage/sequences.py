"""Folders of numbered pictures, which count as videos."""

import re
from collections import defaultdict
from pathlib import Path

FEWEST_PICTURES = 10
_NUMBERED = re.compile(r"(?!\.)(.*?)(\d+)(\.(?:jpe?g|png|bmp|tiff?|p[gp]m|webp))", re.IGNORECASE)


def numbered_pictures(folder: Path) -> list[Path]:
    """The folder's longest series of pictures whose names differ only in a final number."""
    series = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if name := _NUMBERED.fullmatch(path.name):
            series[name[1], name[3].lower()].append((int(name[2]), path))
    longest = max(series.values(), key=len, default=[])
    return [path for _, path in sorted(longest)] if len(longest) >= FEWEST_PICTURES else []


def files_of(video: Path) -> list[Path]:
    """The files that hold a video."""
    return numbered_pictures(video) if video.is_dir() else [video]
