"""Which recording a file holds, when its bytes are new to the archive.

Two files are one recording if the shorter's bytes are the beginning of the longer's. Some
recorders also rewrite a header when they close a file. So where the archive's file is gone, it is
enough that the sizes of their packets agree, which are as good as a fingerprint of the pictures.

A file that is only the beginning of an indexed recording is named in the report, and left out.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from indexer.plan.probe import Probe
from trackcore.arrays import Ints
from trackcore.errors import FootageError
from trackcore.files import files_of, sha256_of
from trackcore.footage.reader import Footage
from trackcore.store import locations, removals, scans, videos
from trackcore.store.locations import Location
from trackcore.store.removals import Removal
from trackcore.video import Video

_FEWEST_DISTINCT_SIZES = 12
"""Fewer prove nothing: in some codecs every packet is as large as the next."""
_LOOKAHEAD_PACKETS = 64
"""An encoder looks this far ahead, so a longer export of one recording may differ in as many."""
_HEAD_BYTES = 65_536


@dataclass(slots=True)
class Identified:
    """A run's files, sorted out.

    Attributes:
        recordings: those to plan. One that continues a stored video has that as `grown_from`.
        shorter_copies: those that are only the beginning of another.
        removed: those of a video that was removed.
    """

    recordings: list[Probe] = field(default_factory=list)
    shorter_copies: list[Probe] = field(default_factory=list)
    removed: list[Probe] = field(default_factory=list)


def identify(db: Connection, probes: Sequence[Probe], removals_after: int) -> Identified:
    """`removals_after` is the id of the last removal that does not keep its file out."""
    identifier, sorted_out = _Identifier(db, probes, removals_after), Identified()
    # The longest first, so that each file meets those that it may be the beginning of.
    for probe in sorted(probes, key=lambda probe: -probe.location.size):
        identifier.sort_into(sorted_out, probe)
    return sorted_out


class _Identifier:
    def __init__(self, db: Connection, probes: Sequence[Probe], removals_after: int) -> None:
        self._db = db
        self._stored = videos.stored_contents(db, (probe.sha256 for probe in probes))
        new = [probe for probe in probes if probe.sha256 not in self._stored]
        first_sizes = {size for probe in new for size in probe.opening[:1]}
        removed = removals.like(db, removals_after, (probe.sha256 for probe in new), first_sizes)
        self._removed = {removal.sha256 for removal in removed}
        self._removals: dict[int | None, list[Removal]] = defaultdict(list)
        for removal in removed:
            self._removals[removal.first_packet_bytes].append(removal)
        self._new: dict[int, list[Probe]] = defaultdict(list)
        self._grown_into: dict[str, str] = {}
        self._sha256_of = cache(sha256_of)

    def sort_into(self, sorted_out: Identified, probe: Probe) -> None:
        if probe.sha256 in self._stored:
            is_outgrown = probe.sha256 in self._grown_into
            (sorted_out.shorter_copies if is_outgrown else sorted_out.recordings).append(probe)
            return
        versions = self._stored_versions(probe)
        longer = self._new[probe.opening[0]] if probe.opening else []
        if not versions and self._was_removed(probe):
            sorted_out.removed.append(probe)
        elif any(count > probe.packet_count for _, count in versions) or any(
            self._begins(probe.sha256, probe.location, other.location) for other in longer
        ):
            sorted_out.shorter_copies.append(probe)
        else:
            longer.append(probe)
            free = [
                v for v, _ in versions if self._grown_into.get(v.sha256) in (None, probe.sha256)
            ]
            for video in free[:1]:
                self._grown_into[video.sha256] = probe.sha256
                probe = replace(probe, grown_from=video)
            sorted_out.recordings.append(probe)

    def _was_removed(self, probe: Probe) -> bool:
        own = probe.location
        return probe.sha256 in self._removed or any(
            (old := removal.location) is not None
            and (
                old.path == own.path
                or self._begins(removal.sha256, old, own)
                or self._begins(probe.sha256, own, old)
            )
            for removal in (self._removals[probe.opening[0]] if probe.opening else ())
        )

    def _stored_versions(self, probe: Probe) -> list[tuple[Video, int]]:
        """The stored videos of a file's recording with their numbers of packets, longest first."""
        if not probe.opening:
            return []
        opening, at_path = (
            np.array(probe.opening),
            locations.video_at(self._db, probe.location.path),
        )
        ids = {*scans.beginning_with(self._db, probe.opening[0]), *filter(None, [at_path])}
        versions = [
            (video, len(sizes))
            for video in videos.with_ids(self._db, sorted(ids))
            if len(sizes := scans.packet_sizes(self._db, video.id))
            # The last packet of either may have been cut short.
            and _common_beginning(sizes, opening) >= min(len(sizes), len(opening)) - 1
            and self._is_version(video, sizes, probe)
        ]
        return sorted(versions, key=lambda version: -version[1])

    def _is_version(self, video: Video, sizes: Ints, probe: Probe) -> bool:
        own, places = probe.location, locations.of_video(self._db, video.id)
        if any(self._begins(video.sha256, place, own) for place in places):
            return True
        if intact := [place for place in places if place.is_current]:
            return self._begins(probe.sha256, own, intact[0])
        shared = min(len(sizes), probe.packet_count)
        if _is_varied(sizes[:shared]):
            with suppress(FootageError, OSError):
                agreed = _common_beginning(sizes, Footage.open(own.path).packets.sizes)
                least = max(shared - _LOOKAHEAD_PACKETS, shared // 2)
                return agreed >= least and _is_varied(sizes[:agreed])
        return False

    def _begins(self, sha256: str, shorter: Location, longer: Location) -> bool:
        """Whether a file begins with the content that has this hash, and once lay at `shorter`."""
        with suppress(OSError):
            return (
                shorter.size < longer.size
                # Where it still lies there, a look at both heads spares most of the hashing.
                and (not shorter.is_current or _head(longer.path).startswith(_head(shorter.path)))
                and self._sha256_of(longer.path, shorter.size) == sha256
            )
        return False


def _common_beginning(sizes: Ints, others: Ints) -> int:
    """For how many packets the two lists agree."""
    shared = min(len(sizes), len(others))
    return int(np.flatnonzero(sizes[:shared] != others[:shared]).min(initial=shared))


def _is_varied(sizes: Ints) -> bool:
    return len(np.unique(sizes)) >= _FEWEST_DISTINCT_SIZES


def _head(path: Path) -> bytes:
    with next(iter(files_of(path)), path).open("rb") as file:
        return file.read(_HEAD_BYTES)
