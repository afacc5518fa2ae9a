"""The share of indexing's CPU time that goes on colours and features.

python -m benchmarks.colours            # needs TRACKGREP_TEST_DATA
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from indexer.appearance.gallery import CropCollector, Gallery
from indexer.pipeline.settings import Settings
from indexer.pipeline.survey import survey
from indexer.pipeline.track import plan_chunks, track_chunk
from trackcore.footage.reader import Footage

CLIPS = (
    "caviar/lobby/Walk1_236.mp4",
    "caviar/corridor/OneLeaveShop1cor.mpg",
    "pets/PETS09-S2L1.avi",
    "masks/highway.mp4",
    "ucsd-ped1/video19.avi",
)


def seconds_of(path: Path) -> tuple[float, float]:
    """Of looking at objects, and of all that indexing does to the footage."""
    spent = []

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            began = time.process_time()
            result = method(*arguments)
            spent.append(time.process_time() - began)
            return result

        return call

    methods = {name: timed(getattr(CropCollector, name)) for name in ("_picture", "collect")}
    began = time.process_time()
    with (
        patch.multiple(CropCollector, **methods),
        patch.object(Gallery, "describe", timed(Gallery.describe)),
    ):
        footage = Footage.open(path)
        surveys = [survey(footage)]
        for chunk in plan_chunks(footage):
            track_chunk(footage, chunk, surveys, Settings())
    return sum(spent), time.process_time() - began


def main() -> None:
    data = Path(os.environ["TRACKGREP_TEST_DATA"])
    seconds_of(data / CLIPS[1])  # Loads the kernels.
    for clip in CLIPS:
        looking, whole = seconds_of(data / clip)
        print(f"{clip}: {looking:.3f} of {whole:.2f} s, {looking / whole:.1%}")


if __name__ == "__main__":
    main()
