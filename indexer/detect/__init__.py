"""Detectors: frames in, boxes out. `protocol` says what one must do."""

from indexer.parts import PartTable

DETECTORS = PartTable(
    "detector", "detect", {"background": "indexer.detect.background:BackgroundDetector"}
)
