"""Making a shard without its removed tracks, which is far quicker than building it again."""

import numpy as np

from retrieval.index.assembly import Batch, Codes, Indexes, assembled, code_of
from retrieval.index.paths import Paths
from retrieval.index.shard import Shard, Stamp
from trackcore.arrays import Flags, Ints

_OF_EACH_TRACK = ("ids", "video_ids", "starts", "ends", "speeds", "sizes", "colours")
_OF_EACH_LATER_SEGMENT = ("later_video_ids", "later_played", "later_offsets")


def thinned(shard: Shard, kept: Flags, stamp: Stamp) -> Shard:
    arrays, codes = shard.bundle.arrays, Codes()
    is_later_kept, source_sizes = kept[shard.later_rows], np.diff(arrays["source_offsets"])
    columns = {
        **{name: arrays[name][kept] for name in _OF_EACH_TRACK},
        **{name: arrays[name][is_later_kept] for name in _OF_EACH_LATER_SEGMENT},
        "later_ids": shard.ids[shard.later_rows[is_later_kept]],
        "source_text": arrays["source_text"][kept.repeat(source_sizes)],
        "source_sizes": source_sizes[kept],
        "imported_routes": _recoded(
            shard.imported_routes[kept], shard.imported_names, codes.routes
        ),
        "classes": _recoded(shard.classes[kept], shard.class_names, codes.classes),
    }

    def prefilter(_: Paths) -> Indexes:
        from retrieval.index import windows  # Small archives need not load FAISS.

        return windows.thinned(shard.indexes, kept)

    batch = Batch(columns, shard.traces.only(kept), shard.outlines.only(kept))
    return assembled(stamp, [batch], codes, prefilter)


def _recoded(numbers: Ints, names: list[str], known: dict[str, int]) -> Ints:
    """A name that no track has any more is dropped."""
    used, places = np.unique(numbers, return_inverse=True)
    new = [code_of(names[n] if n >= 0 else None, known) for n in used]
    return np.array(new, np.int32)[places]
