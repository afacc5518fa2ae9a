"""All that decides which tracks a video gives."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from indexer.detect import DETECTORS
from indexer.track import TRACKERS

if TYPE_CHECKING:
    from indexer.detect.protocol import Detector
    from indexer.track.protocol import Tracker

PIPELINE_VERSION = 1
"""Raised whenever the same settings start to give other tracks, so that videos are indexed anew."""


@dataclass(frozen=True, slots=True)
class Settings:
    """Each part is a built-in name, `module:Class`, or an object that can be pickled."""

    detector: str | Detector = "background"
    tracker: str | Tracker = "nsa-svr"

    def __post_init__(self) -> None:
        DETECTORS.check(self.detector)
        TRACKERS.check(self.tracker)

    def recipe(self) -> str:
        """Canonical JSON. A video that was indexed by another recipe is indexed again."""
        recipe = {
            "detector": DETECTORS.describe(self.detector),
            "tracker": TRACKERS.describe(self.tracker),
            "pipeline": PIPELINE_VERSION,
        }
        return json.dumps(recipe, sort_keys=True)
