"""Folders of numbered pictures, which count as videos."""

import re
from collections import defaultdict
from pathlib import Path

FEWEST_PICTURES = 10
_NUMBERED = re.compile(r"(?!\.)(.*?)(\d+)(\.(?:jpe?g|png|bmp|tiff?|p[gp]m|webp))", re.IGNORECASE)


def numbered_pictures(folder: Path) -> list[Path]:
    """The folder's longest series of pictures whose names differ only in a final number."""
    series = defaultdict(list)
    for name in sorted(path.name for path in folder.iterdir()):
        if parts := _NUMBERED.fullmatch(name):
            series[parts[1], parts[3].lower()].append((int(parts[2]), name))
    longest = max(series.values(), key=len, default=[])
    return [folder / name for _, name in sorted(longest)] if len(longest) >= FEWEST_PICTURES else []


def files_of(video: Path) -> list[Path]:
    """The files that hold a video."""
    return numbered_pictures(video) if video.is_dir() else [video]
