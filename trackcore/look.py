"""An object's *look*: the colours of its parts, and a descriptor by which to find it again.

Archives hold looks, so a change to their layout or meaning needs a migration that clears them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackcore.appearance import COLOURS, Appearance

TOP, BOTTOM, DETAIL = range(3)
PARTS = {"top": TOP, "bottom": BOTTOM, "detail": DETAIL, "body": TOP}
"""Each part's row of `strengths`. What is not upright, such as a car, has a body and no more."""
NAMED = 128
"""A part is said to have a colour from this strength on. A lower one is a colour in doubt."""
DESCRIPTOR_LENGTH = 96

LOOK = np.dtype(
    [
        ("is_upright", np.bool_),
        ("strengths", np.uint8, (3, len(COLOURS))),  # All 0 in footage without colour.
        ("descriptor", np.uint8, DESCRIPTOR_LENGTH),  # All 0 if there is none.
    ]
)
Looks = NDArray[Any]
"""An array of `LOOK`."""

USUAL_DESCRIPTOR = 255 * np.sqrt(np.tile([*[1 / 6] * 6, *[0.02, 0.14, 0.68, 0.14, 0.02] * 2], 6))
"""Of something with every lightness and little colour. A camera's mean starts from here."""

_STRENGTHS_IN_ORDER = ((TOP, 220), (TOP, 180), (DETAIL, 160))


def colours_by_part(look: Looks) -> dict[str, list[str]]:
    """The named colours of each part that has any, the likeliest first."""
    names = ("top" if look["is_upright"] else "body", "bottom", "detail")
    ranked = (
        sorted((-strength, n) for n, strength in enumerate(own) if strength >= NAMED)
        for own in look["strengths"].tolist()
    )
    pairs = zip(names, ranked, strict=True)
    return {name: [COLOURS[n] for _, n in own] for name, own in pairs if own}


def main_colours(look: Looks) -> tuple[str, ...]:
    """Each named colour once: those of the top or the body, of the bottom, and of the detail."""
    return colours_in(colours_by_part(look))


def colours_in(by_part: dict[str, list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for own in by_part.values() for name in own))


def descriptor_distance(look: bytes, other: bytes) -> float:
    """How far apart the descriptors of two packed looks lie, with each value from 0 to 1."""
    own, others = (np.frombuffer(each, LOOK)["descriptor"] / 255 for each in (look, other))
    return float(np.linalg.norm(own - others))


def packed_look(appearance: Appearance) -> bytes | None:
    """Its look. For a track that was stored with colours alone, that is one with no parts."""
    if appearance.look or not appearance.colours:
        return appearance.look
    look = np.zeros((), LOOK)
    for colour, (part, strength) in zip(appearance.colours, _STRENGTHS_IN_ORDER, strict=False):
        look["strengths"][part, COLOURS.index(colour)] = strength
    return look.tobytes()
