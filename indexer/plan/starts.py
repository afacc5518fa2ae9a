"""Deciding what start a video claims. `indexer.commit.dating` checks it against other videos."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path

from indexer.plan.names import Reading, orders_of_dates, read_by_format, read_name
from indexer.plan.probe import Probe
from trackcore.camera import in_utc
from trackcore.errors import FootageError
from trackcore.files import display_name
from trackcore.video import Claim, StartSource, Video

_CLOCKS_AGREE_SECONDS = 600
_BY_FORMAT = (StartSource.FORMAT, StartSource.FORMAT_LOCAL)
_BY_NAME = (StartSource.NAME, StartSource.NAME_LOCAL)


class _Numbers:
    """The bare digits in a folder's names that are otherwise alike."""

    def __init__(self, every: set[int]) -> None:
        self.every, self.lowest, self.highest = every, min(every, default=0), max(every, default=0)
        self.has_no_time = any(number % 100 >= 60 for number in every)
        self.are_round = not any(number % 5 for number in every)


class Starts:
    """Finds the claims of one run's videos. It lists a folder only for a name that is in doubt.

    Args:
        given: the user's start, for a run over one video.
        time_format: the user's layout of names, as `names.Layout.of` takes it.
    """

    def __init__(self, given: datetime | None = None, time_format: str | None = None) -> None:
        self._given, self._time_format = given, time_format
        self._names_in = cache(_names_in)
        self._is_day_first = cache(self._order_of_dates)
        self._numbers = cache(self._numbers_between)

    def of_copies(self, copies: list[Probe], zone: str, known: Video | None) -> Claim:
        """The claim of the first copy that is named for a time or, failing that, of the first."""
        claims = [self.claim(probe, zone, known) for probe in copies]
        return next((c for c in claims if c.source in _BY_FORMAT + _BY_NAME), claims[0])

    def claim(self, probe: Probe, zone: str, known: Video | None) -> Claim:
        """The user's word, else the name's, else the container's.

        The name comes first because an export's container often carries the time of the export.
        A known video keeps its claim unless its name now says otherwise.
        """
        path, stored = probe.location.path, known.claim(zone) if known else Claim()
        if self._given:
            return given_claim(self._given)
        if stored.source and stored.source.is_given:
            return stored
        if self._time_format and (moment := read_by_format(path, self._time_format)):
            return _named(moment, _BY_FORMAT, probe, zone, stored)
        if stored.source in _BY_FORMAT and known and known.name == display_name(path):
            return stored
        reading = read_name(path)
        moments = self._moments(reading, probe) if reading else ()
        if len(moments) == 1:
            return _named(moments[0], _BY_NAME, probe, zone, stored)
        is_misread = reading is not None and stored.source in _BY_NAME
        if stored.moment and not is_misread:
            return stored
        if created_at := _creation_time(path) if is_misread else probe.created_at:
            return Claim(created_at, StartSource.CONTAINER)
        doubt = reading.doubt if reading else None
        return Claim(note=doubt or self._why_undated(moments) or stored.note)

    def _why_undated(self, moments: tuple[datetime, ...]) -> str | None:
        if moments:
            one, other = (f"{moment.day} {moment:%B}" for moment in moments)
            return f"its name could mean {one} or {other}, so it needs a time format or a start"
        return self._time_format and f'its name does not fit the time format "{self._time_format}"'

    def _moments(self, reading: Reading, probe: Probe) -> tuple[datetime, ...]:
        """The reading's moments that the folder's other names leave possible."""
        if reading.digits and self._is_counter(probe, reading.digits):
            return ()
        if len(reading.moments) == 2:
            is_day_first = self._is_day_first(probe.location.path.parent)
            if is_day_first is not None:
                return (reading.moments[not is_day_first],)
        return reading.moments

    def _order_of_dates(self, folder: Path) -> bool | None:
        """Whether the day comes first, if the folder's names show that and all agree."""
        orders = orders_of_dates(self._names_in(folder))
        return orders.pop() if len(orders) == 1 else None

    def _is_counter(self, probe: Probe, digits: slice) -> bool:
        """Whether bare digits, which could be HHMM or HHMMSS, rather count the folder's files."""
        path = probe.location.path
        own, width = int(path.name[digits]), len(path.name[digits])
        numbers = self._numbers(path.parent, path.name[: digits.start], width, path.suffix)
        if numbers.has_no_time:
            return True
        if numbers.every & {own - 1, own + 1}:
            # Times rise by one only where each file lasts a minute, and they do not begin at 1.
            return not (width == 4 and 50 < probe.seconds < 70 and numbers.lowest != 1)
        if max(numbers.highest, own) >= 10 ** (width - 2):
            return False
        # All lie in the day's first hour, as a counter's do. Only round times are believed there.
        return len(numbers.every) < 2 or not numbers.are_round

    def _numbers_between(self, folder: Path, prefix: str, width: int, suffix: str) -> _Numbers:
        alike = re.compile(rf"{re.escape(prefix)}(\d{{{width}}})(?!\d).*{re.escape(suffix)}")
        return _Numbers({int(m[1]) for m in map(alike.fullmatch, self._names_in(folder)) if m})


class Rereading:
    """Tells a watch which earlier names `Starts` may read otherwise once new ones have come."""

    def __init__(self) -> None:
        self._orders: set[tuple[Path, bool]] = set()
        self._before_digits: dict[Path, set[str]] = defaultdict(set)

    def prefixes(self, new: Iterable[Path]) -> set[tuple[Path, str]]:
        """Each folder with such names, and what they begin with."""
        found = set()
        for path in new:
            folder, reading = path.parent, read_name(path) or Reading()
            if (
                reading.is_day_first is not None
                and (folder, reading.is_day_first) not in self._orders
            ):
                self._orders.add((folder, reading.is_day_first))
                found.add((folder, ""))
            if reading.digits:
                self._before_digits[folder].add(path.name[: reading.digits.start])
            found |= {(folder, p) for p in self._before_digits[folder] if path.name.startswith(p)}
        return found


def given_claim(start: datetime | None) -> Claim:
    """The user's word on when a video starts. None says that it is not known."""
    if start is None:
        return Claim(None, StartSource.GIVEN, "its start was cleared")
    in_utc(start, "UTC")  # Refuses what is no time.
    return Claim(start, StartSource.GIVEN if start.tzinfo else StartSource.GIVEN_LOCAL)


def _named(
    moment: datetime, sources: tuple[StartSource, ...], probe: Probe, zone: str, stored: Claim
) -> Claim:
    """`sources` has that of a time with a zone, and then that of a local one."""
    claim = Claim(moment, sources[moment.tzinfo is None])
    if claim == stored:  # It knows which of two equal local times is meant.
        return stored
    return Claim(_settle_repeated_hour(moment, zone, probe), claim.source)


def _settle_repeated_hour(named: datetime, zone: str, probe: Probe) -> datetime:
    """When clocks go back, a local time happens twice. The file's other clocks may say which."""
    first, second = (in_utc(named.replace(fold=fold), zone) for fold in (0, 1))
    clocks = [probe.location.modified_ns / 1e9 - probe.seconds]
    if probe.created_at:
        clocks.append(probe.created_at.timestamp())
    is_second = any(abs(clock - second.timestamp()) < _CLOCKS_AGREE_SECONDS for clock in clocks)
    return named.replace(fold=int(is_second and second > first))


def _creation_time(path: Path) -> datetime | None:
    """For a known file, which a run does not otherwise open."""
    from trackcore.footage.reader import creation_time

    with suppress(FootageError):
        return creation_time(path)
    return None


def _names_in(folder: Path) -> list[str]:
    """A relative path is the bare name of a table, which has no folder."""
    with suppress(OSError):
        return os.listdir(folder) if folder.is_absolute() else []  # noqa: PTH208
    return []
