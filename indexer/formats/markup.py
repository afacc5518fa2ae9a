"""What the XML formats share: safe parsing, and boxes given as attributes."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from indexer.formats.rows import boxes_from, is_frame_number, is_pixel
from indexer.formats.sightings import Labels, Sightings
from indexer.formats.text import head, open_text
from trackcore.errors import InvalidInputError


def has_root(path: Path, tag: str) -> bool:
    first_tag = re.search(r"<(\w+)", "".join(head(path)))
    return first_tag is not None and first_tag[1] == tag


def root_of(path: Path) -> Element:
    with open_text(path) as file:
        try:
            return ElementTree.fromstring(file.read().lstrip())
        except (ParseError, DefusedXmlException) as error:
            raise InvalidInputError(f"its XML cannot be read ({error})") from error


def numbers(element: Element, *names: str) -> list[float]:
    try:
        return [float(element.attrib[name]) for name in names]
    except (KeyError, ValueError) as error:
        raise InvalidInputError(
            f"a <{element.tag}> needs the numbers {', '.join(names)}, but has {element.attrib}"
        ) from error


def sightings_of(rows: Sequence[tuple[str, list[float]]], geometry: Sequence[str]) -> Sightings:
    """From each box's id, with its frame (from 0) and the four numbers that `geometry` names."""
    if not rows:
        raise InvalidInputError("it holds no boxes that belong to a track")
    frames, *sides = np.array([values for _, values in rows]).T
    for row in np.flatnonzero(~(is_frame_number(frames) & is_pixel(np.array(sides)).all(0)))[:1]:
        raise InvalidInputError(
            f"track {rows[row][0]} has an impossible frame or box: {rows[row][1]}"
        )
    return Sightings(
        frames=frames.astype(np.int64),
        boxes=boxes_from(dict(zip(geometry, sides, strict=True))),
        ids=Labels.of(track for track, _ in rows),
        first_frame_number=0,
    )
