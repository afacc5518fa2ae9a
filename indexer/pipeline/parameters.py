"""Every threshold that decides a video's tracks, stage by stage."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from indexer.appearance.parameters import AppearanceParameters
from indexer.camera_motion.parameters import CameraMotionParameters
from indexer.detect.parameters import DetectionParameters
from indexer.frames.parameters import SamplingParameters, VisibilityParameters
from indexer.track.parameters import TrackingParameters

_DETECTORS_OF_STAGE = {
    "fusion": ("fused", "neural", "refinedet"),
    "frame_difference": ("frame-difference",),
    "skh_rkfcm": ("skh-rkfcm",),
    "ontology": ("ontology",),
}
"""The stages that only some detectors use."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ChunkParameters:
    """How a video is divided among workers, and its tracks put together again."""

    chunk_seconds: float = 300.0
    """About the longest chunk, which bounds a worker's memory and what a stopped run loses."""
    undivided_seconds: float = 120.0
    """A shorter video is one chunk, as a second worker would save less than the overlap costs."""
    overlap_seconds: float = 8.0
    """As long as the longest gap that the tracker bridges."""
    break_seconds: float = 5.0
    """A longer gap between frames is a break in the recording, which ends every track."""
    neighbours: int = 6
    """So many of the camera's other videos lend a video their backgrounds."""
    least_iou: float = 0.3
    """Two chunks' trajectories are one object if they overlap more than this on average."""
    resting_sizes: float = 0.3
    """An object is at rest while it stays this near to where it ends."""
    long_rest_seconds: float = 60.0
    """One that ends after so long a rest has become background, and has not left."""
    seam_rest_seconds: float = 2.0
    """At the start of a chunk this rest is enough, as that chunk never saw the object move."""
    longest_rest_seconds: float = 3600.0
    """Whatever leaves from there within this time is that same thing."""
    resuming_sizes: float = 1.5
    """It may be first seen this far away, as it has to move to become foreground."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TravelParameters:
    """What tells a journey from leaves, a burnt-in clock or a patch of sun."""

    least_detections: int = 3
    """Two boxes in a row happen by chance."""
    least_unbroken_detections: int = 5
    """Gusts in a tree can be joined across gaps into a journey, but none of them lasts."""
    sure_diagonals: float = 0.12
    """Whatever gets this far travels. A shorter track has to pass the tests below."""
    least_diagonals: float = 0.015
    """It must get this far, plus `least_sizes`."""
    least_sizes: float = 0.4
    """A large box's jitter alone covers more of the picture."""
    short_track_detections: int = 6
    """It must be detected so often."""
    least_seen_share: float = 0.6
    """And in this share of its frames, since leaves flicker."""
    most_swell_a_second: float = 0.25
    """Its sides may change by this much, as logarithms; a patch of sun swells and shrinks."""
    hop_steps: int = 3
    """A track hops, and is dropped, if its so many longest steps make up `hop_share` of its way."""
    hop_share: float = 0.6
    """A box on a burnt-in clock hops like that, from one digit to the next."""
    sway_extents: float = 2.5
    """A twig's way is longer than so many times its extent; a U-turn's is only twice as long."""
    cut_short_seconds: float = 0.3
    """A track this near to the video's start or end may go on in another file."""
    cut_short_share: float = 0.7
    """It then needs only this share of `sure_diagonals`."""
    straight_share: float = 0.75
    """And it may swell if its ends are this share of its way apart."""
    crossing_sizes: float = 3.0
    """So may any that goes so straight and gets this far: a small box's sides jump by pixels."""
    in_view_seconds: float = 1.0
    """One that gets nowhere is kept as tentative if it is seen this near to the start or end."""
    most_tentative: int = 16
    """The surest so many of a video are kept, since noise at night gives dozens."""


@dataclass(frozen=True, kw_only=True)
class Parameters(DetectionParameters):
    """One frozen dataclass for each stage. Their values are part of a video's recipe."""

    sampling: SamplingParameters = field(default_factory=SamplingParameters)
    visibility: VisibilityParameters = field(default_factory=VisibilityParameters)
    camera_motion: CameraMotionParameters = field(default_factory=CameraMotionParameters)
    tracking: TrackingParameters = field(default_factory=TrackingParameters)
    appearance: AppearanceParameters = field(default_factory=AppearanceParameters)
    chunks: ChunkParameters = field(default_factory=ChunkParameters)
    travel: TravelParameters = field(default_factory=TravelParameters)

    def varied(self, changes: Mapping[str, Any]) -> Self:
        """With other values, by names such as "tracking.gate"."""
        for name, value in changes.items():
            stage, parameter = name.split(".")
            changed = dataclasses.replace(getattr(self, stage), **{parameter: value})
            self = dataclasses.replace(self, **{stage: changed})
        return self

    def digests(self, detector: str) -> dict[str, str]:
        """A short hash of the values of each stage that a run with this detector may use."""
        return {
            stage: digest
            for stage, digest in self._digests.items()
            if detector in _DETECTORS_OF_STAGE.get(stage, (detector,))
        }

    @cached_property
    def _digests(self) -> dict[str, str]:
        return {
            stage: hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:8]
            for stage, values in dataclasses.asdict(self).items()
        }
