"""What recorders put in the names of files and folders: the time, the chapter and the channel.

- A zone in a name holds: Z, UTC, GMT+1, -0500, and abbreviations with one meaning, such as PST and
  CEST. In 20260302_0900-1000, the end is that of a span, and is no zone.
- AM and PM follow the time, after any space or separator. If one stands elsewhere in the name and
  would change the hour, the name gives no time, unless a time format spells out that part of it.
- A Unix time is believed only if it lies in the past.
- A user's time format is sought anywhere in the name. Names that it does not fit are read by the
  `LAYOUTS`.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from trackcore.camera import FIRST_YEAR, LAST_YEAR
from trackcore.errors import InvalidInputError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Only abbreviations that mean one zone, and no word. CST, BST and IST each mean several.
_ZONE_HOURS = {
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11},
}
_ZONE_WORDS = rf"(?:Z|UTC|GMT|(?-i:{'|'.join(_ZONE_HOURS)}))(?![a-z])"
_NAMED_OFFSET = r"(?:UTC|GMT) ?[-+]\d\d?(?:[:._]?\d\d)?"
_HALF = r"[ap](?:\. ?)?m(?![a-z])"
"""AM or PM, also as "p.m." and as Spanish "p. m."."""
_BEFORE_HALF = r"[-_.,(\[ ]{0,3}"
_NAMED_HALVES = {
    # German "am" stands before a word.
    "a": rf"(?<![a-z])(?!(?-i:am)[-_ ][a-z])(?=a){_HALF}|in.the.morning|上午|凌晨|午前|오전",
    "p": rf"(?<![a-z])(?=p){_HALF}|in.the.(?:afternoon|evening)|下午|晚上|午後|오후",
}
"""What may say that a time is before noon, or after it, from anywhere in a name."""

# Each of strftime's codes is a group of its letter. Fields of one digit are allowed, as they are by
# strptime, so a field has to take two digits wherever there are two.
_CODES = {
    "Y": r"\d{4}",
    **dict.fromkeys("ymdHIMS", r"\d\d?+"),
    "b": rf"(?:{'|'.join(_MONTHS)})[a-z]*",
    "j": r"\d{3}",
    "f": r"\d{1,6}",
    "p": r"[ap](?:\. ?)?m",
    "z": rf"{_NAMED_OFFSET}|{_ZONE_WORDS}|[-+]\d\d(?:[:._]?\d\d)?",
    "s": r"\d{9,10}",
}
_MOST_WILDCARDS = 3
"""Each multiplies the time that a name takes to fail by the name's length."""


@dataclass(frozen=True, slots=True)
class Layout:
    """One way of naming files.

    Attributes:
        pattern: it is sought in the file's name, and in as many folders as `folders` says.
        zone: that of its times, unless they are local or state their own.
    """

    pattern: re.Pattern[str]
    zone: tzinfo | None = None
    folders: int = 0

    @staticmethod
    def of(template: str, zone: tzinfo | None = None) -> "Layout":
        """From strftime's codes, with `*` for any text within one file's or folder's name."""
        special = {f"%{code}": f"(?P<{code}>{pattern})" for code, pattern in _CODES.items()}
        special |= {"*": "[^/]*?", "%%": "%"}
        if template.count("*") > _MOST_WILDCARDS:
            raise InvalidInputError(f"a time format may have * at most {_MOST_WILDCARDS} times")
        pattern, seen = "", set()
        for token in re.findall(r"%.?|.", _plainly_spaced(template)):
            if token.startswith("%") and token not in special:
                raise InvalidInputError(
                    f"a time format has no code {token}; it has %{', %'.join(_CODES)} and %%"
                )
            # Of a start and an end, the first is the start.
            is_repeated = token in seen and token[1:] in _CODES
            pattern += (
                f"(?:{_CODES[token[1]]})" if is_repeated else special.get(token, re.escape(token))
            )
            seen.add(token)
        if template.startswith("%"):
            pattern = rf"(?<!\d){pattern}"
        return _by_pattern(pattern, zone, template.lstrip("/").count("/"))

    def match(self, path: Path) -> re.Match[str] | None:
        name = "/".join(path.parts[-1 - self.folders :])
        return self.pattern.search(f"/{_plainly_spaced(name)}")


def _plainly_spaced(text: str) -> str:
    """Systems put narrow, thin and unbreakable spaces in times, which nobody would type."""
    return re.sub(r"[\s\u200b\u2060\ufeff]", " ", text)


def _by_pattern(pattern: str, zone: tzinfo | None = None, folders: int = 0) -> Layout:
    return Layout(re.compile(pattern, re.IGNORECASE), zone, folders)


_DATE = r"(?<!\d)(?P<Y>(?:19|20)\d\d)(?P<mark>[-_./]?)(?P<m>\d\d)(?P=mark)(?P<d>\d\d)"
_YEAR_LAST = r"(?<!\d)(?P<one>\d\d?)(?P<mark>[-_.])(?P<two>\d\d?)(?P=mark)(?P<Y>(?:19|20)\d\d)"
_NAMED_MONTH = rf"(?<!\d)(?P<d>\d\d?)[-_. ]?(?P<b>{_CODES['b']})[-_. ]?(?P<Y>(?:19|20)\d\d)(?!\d)"
_JOINT = r"(?:[-_ T.,]{0,3}|[ _]at[ _])"
_HOUR = rf"(?P<H>\d\d|\d(?=[.:h]|(?:[-_]\d\d){{1,2}}{_BEFORE_HALF}{_HALF}))"
_SECOND = rf"{_HOUR}(?P<sep>[-_.:]?)h?(?P<M>\d\d)(?P=sep)m?(?P<S>\d\d)s?"
_MINUTE = rf"{_HOUR}[-_.:h](?P<M>\d\d)m?(?!\d)"
# After a minus, four digits may also be a counter or an end time. So they must be a real offset,
# and follow seconds or ISO 8601's T: 0900-1000 is an hour's span.
_MINUS_OFFSET = r"-(?!0000)(?:0\d|1[0-2])[:.]?[03]0"
_AFTER_ISO_MINUTE = r"(?:(?<=\dT\d{4})|(?<=\dT\d\d\D\d\d))"
_TAIL, _MINUTE_TAIL = (
    rf"(?:\.(?P<f>\d{{3,6}})(?!\d))?(?:{_BEFORE_HALF}(?P<p>{_HALF})\.?[)\]]?)?"
    rf"(?P<z>(?:\+\d\d[:._]?\d\d|{after}{_MINUS_OFFSET})(?![\d:]|[._]\d)"
    rf"|[-_ ]?{_NAMED_OFFSET}|(?:[-_ ](?!Z))?{_ZONE_WORDS})?"
    for after in ("", _AFTER_ISO_MINUTE)
)
_SAME_NAME = r"[^/]*$"

LAYOUTS = {
    # A layout without a time says that its digits are none.
    "GoPro": _by_pattern(r"/(?:G[HXLP]\d{6}|GOPR\d{4})\."),
    "ZoneMinder, deep storage": Layout.of("/%y/%m/%d/%H/%M/%S/*-video."),
    "ZoneMinder, other storage": _by_pattern(r"/\d+-video\."),
    "Frigate": Layout.of("/%Y-%m-%d/%H/*/%M.%S.mp4", UTC),
    "MediaMTX": _by_pattern(
        rf"/{_DATE}_(?=\d\d-){_SECOND}-(?P<f>\d{{6}})[-_]?(?P<z>Z|[-+]\d{{4}})?\."
    ),
    "UniFi Protect": _by_pattern(
        rf" - (?P<m>\d\d?)-(?P<d>\d\d?)-(?P<Y>\d{{4}}), {_SECOND}(?= ?[ap]m){_TAIL}"
    ),
    "Google Pixel": _by_pattern(rf"/PXL_{_DATE}_{_SECOND}(?P<f>\d{{3}})?", UTC),
    "Zoom": _by_pattern(rf"/GMT{_DATE}-{_SECOND}", UTC),
    "dash cameras": _by_pattern(rf"/(?P<Y>20\d\d)_(?P<m>\d\d)(?P<d>\d\d)_(?=\d{{6}}_){_SECOND}"),
    "Hikvision, by channel and counter": _by_pattern(r"/ch\d+_0\d{16}"),
    "Hikvision, from a browser": _by_pattern(rf"_\d\d_{_DATE}{_SECOND}(?P<f>\d{{3}})(?!\d)"),
    "IP cameras that write HXVS": _by_pattern(
        r"/[AP](?P<y>\d\d)(?P<m>\d\d)(?P<d>\d\d)_(?=\d{6}_\d{6}\.)" + _SECOND
    ),
    # Dahua's and Hikvision's recorders, Motion, Reolink, and other phones.
    "date and second": _by_pattern(rf"{_DATE}{_JOINT}(?!\d{{3,4}}[xp]){_SECOND}{_TAIL}"),
    "date and minute": _by_pattern(rf"{_DATE}(?!\d){_JOINT}{_MINUTE}{_MINUTE_TAIL}"),
    "date and four digits": _by_pattern(
        rf"{_DATE}[-_ T](?P<digits>(?P<H>\d\d)(?P<M>\d\d))(?![\dx]|[pi](?!m)){_MINUTE_TAIL}"
    ),
    "year last, and second": _by_pattern(rf"{_YEAR_LAST}(?!\d){_JOINT}{_SECOND}(?!\d){_TAIL}"),
    "year last, and minute": _by_pattern(rf"{_YEAR_LAST}(?!\d){_JOINT}{_MINUTE}{_MINUTE_TAIL}"),
    "a month's name, and second": _by_pattern(rf"{_NAMED_MONTH}{_JOINT}{_SECOND}(?!\d){_TAIL}"),
    "a month's name, and minute": _by_pattern(rf"{_NAMED_MONTH}{_JOINT}{_MINUTE}{_MINUTE_TAIL}"),
    "Unix time": _by_pattern(r"(?<![\da-z])(?P<s>1[3-9]\d{8})(?P<f>\d{3}|\d{6})?(?![\da-z])", UTC),
    # Dahua's cameras, and motionEye.
    "a folder for each day": _by_pattern(
        rf".*{_DATE}(?!\d)(?:/?[^/]*/)+?(?:[^/]*?\D)??(?=\d\d?[-_.:h]\d\d\D)"
        rf"{_SECOND}(?!\d){_TAIL}{_SAME_NAME}",
        folders=4,
    ),
    "a folder for each day, and six digits": _by_pattern(
        rf".*{_DATE}(?!\d).*/(?:[^/]*?[^\da-z/])??(?P<digits>(?P<H>\d\d)(?P<M>\d\d)(?P<S>\d\d))"
        rf"(?!\d){_TAIL}{_SAME_NAME}",
        folders=4,
    ),
}
"""The first that matches a file decides. docs/times.md gives an example and the source of each."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What a name says of the time.

    Attributes:
        moments: none if its digits are no time, and two if its day and month could be swapped,
            the one with the day first before the other. They are naive unless the zone is known.
        digits: where in the name the time is, if that is bare digits, which a counter would be too.
        is_day_first: for a name with the year last that can be read in only one way.
        doubt: why a time that it seems to have is not believed.
    """

    moments: tuple[datetime, ...] = ()
    digits: slice | None = None
    is_day_first: bool | None = None
    doubt: str | None = None


def read_name(path: Path) -> Reading | None:
    """None if the name has nothing that looks like a time."""
    for layout in LAYOUTS.values():
        if (found := layout.match(path)) and (reading := _reading(found, layout, path)):
            if word := _unread_half(found, _plainly_spaced(path.name)):
                doubt = f'its name has "{word}" apart from its time, which may be 12 hours out'
                return Reading(is_day_first=reading.is_day_first, doubt=doubt)
            return reading
    return None


def orders_of_dates(names: Iterable[str]) -> set[bool]:
    """The values of `is_day_first` that these names show. Each date is read only once."""
    find_dates, orders = re.compile(_YEAR_LAST).findall, dict[object, bool]()
    for name in names:
        if (dates := tuple(find_dates(name))) not in orders and any(
            max(int(one), int(two)) > 12 for one, _, two, _ in dates
        ):
            reading = read_name(Path(name))
            if reading and reading.is_day_first is not None:
                orders[dates] = reading.is_day_first
    return set(orders.values())


def _unread_half(found: re.Match[str], text: str) -> str | None:
    """An AM or PM in the text that would change the hour, if none was read with that."""
    fields = found.groupdict()
    hour = int(fields.get("H") or 0)
    if fields.get("p") or not 1 <= hour <= 12:
        return None
    word = re.search(_NAMED_HALVES["a" if hour == 12 else "p"], text, re.IGNORECASE)
    return word[0] if word else None


def _reading(found: re.Match[str], layout: Layout, path: Path) -> Reading | None:
    fields = found.groupdict()
    if not fields:
        return Reading()
    if "one" in fields:
        day_first, month_first = (
            _moment(fields | {"d": fields[day], "m": fields[month]}, layout.zone)
            for day, month in (("one", "two"), ("two", "one"))
        )
        moments = tuple(dict.fromkeys(filter(None, (day_first, month_first))))
        is_day_first = None if day_first and month_first else bool(day_first)
        return Reading(moments, is_day_first=is_day_first) if moments else None
    if (moment := _moment(fields, layout.zone)) is None:
        return None
    if "digits" not in fields or fields["p"] or fields["z"]:
        return Reading((moment,))
    start, end = (at - len(found.string) + len(path.name) for at in found.span("digits"))
    return Reading((moment,), slice(start, end))


@lru_cache(16)
def user_layout(time_format: str) -> Layout:
    """The layout for `--time-format`. Raises unless it gives a date and a time of day."""
    layout = Layout.of(time_format)
    codes = set(layout.pattern.groupindex)
    has_day = codes & set("Yy") and ("j" in codes or ("d" in codes and codes & set("mb")))
    has_time = "M" in codes and ("H" in codes or codes >= set("Ip"))
    if not ("s" in codes or (has_day and has_time)):
        raise InvalidInputError(
            f'the time format "{time_format}" lacks part of a time; it needs a year, month, day, '
            'hour and minute, as in "%d-%m-%Y %H.%M.%S", or else %s'
        )
    return layout


def read_by_format(path: Path, time_format: str) -> datetime | None:
    """None if the name does not fit, or has an AM or PM that the format leaves unread."""
    if not (found := user_layout(time_format).match(path)):
        return None
    rest = f"{found.string[: found.start()]} {found.string[found.end() :]}"
    return None if _unread_half(found, rest) else _moment(found.groupdict(), None)


def _moment(fields: Mapping[str, str | None], zone: tzinfo | None) -> datetime | None:
    """None if there is no such time."""

    def number(code: str) -> int:
        return int(fields.get(code) or 0)

    fraction = timedelta(seconds=float(f"0.{fields.get('f') or 0}"))
    if fields.get("s"):
        moment = datetime.fromtimestamp(number("s"), UTC) + fraction
        return moment if moment < datetime.now(UTC) + timedelta(days=1) else None  # Else an id.
    hour = number("H") or number("I")
    if half := fields.get("p"):
        hour = hour if hour > 12 else hour % 12 + 12 * (half[0].lower() == "p")
    year = number("Y") or 2000 + number("y")
    month = _MONTHS.index(name[:3].lower()) + 1 if (name := fields.get("b")) else number("m")
    with suppress(ValueError):
        zone = _zone(stated) if (stated := fields.get("z")) else zone
        day = (1, 1) if number("j") else (month, number("d"))
        moment = datetime(year, *day, hour, number("M"), number("S"), tzinfo=zone)
        moment += fraction + timedelta(days=max(number("j") - 1, 0))
        return moment if FIRST_YEAR <= year <= LAST_YEAR else None
    return None


def _zone(stated: str) -> tzinfo:
    if offset := re.search(r"([-+])(\d\d?)[:._]?(\d\d)?$", stated):
        hours = int(offset[2]) + int(offset[3] or 0) / 60
        return timezone(timedelta(hours=hours if offset[1] == "+" else -hours))
    return timezone(timedelta(hours=_ZONE_HOURS.get(stated.lstrip("-_ "), 0)))


class Chapter(NamedTuple):
    """A file's place in a recording that was split, if that is what its name means.

    Attributes:
        recording: what the names of its chapters share.
        is_certain: False if the number may count something else.
    """

    recording: str
    number: int
    is_certain: bool


_GOPRO = re.compile(r"G(?P<kind>[HXLP])(?P<number>\d\d)(?P<recording>\d{4})", re.IGNORECASE)
_FIRST_OF_OLDER_GOPRO = re.compile(r"GOPR(?P<recording>\d{4})", re.IGNORECASE)
_NUMBERED = re.compile(r"(?P<recording>.+?)[-_ .](?:part[-_ ]?)?(?P<number>\d{1,4})", re.IGNORECASE)


@lru_cache(maxsize=1024)
def chapter_of(name: str) -> Chapter:
    """GoPro's chapters count from 1 here, whatever the model. A name without a number has -1."""
    stem = name.rpartition(".")[0] or name
    if found := _GOPRO.fullmatch(stem):
        kind = found["kind"].upper()
        return Chapter(kind + found["recording"], int(found["number"]) + (kind == "P"), True)
    if found := _FIRST_OF_OLDER_GOPRO.fullmatch(stem):
        return Chapter("P" + found["recording"], 1, True)
    found = _NUMBERED.fullmatch(stem)
    # The digits must be spare, and not the end of the time.
    if found and _moments_in(found["recording"]) == _moments_in(stem) != ():
        return Chapter(found["recording"], int(found["number"]), False)
    return Chapter(stem, -1, False)


def _moments_in(stem: str) -> tuple[datetime, ...]:
    return (read_name(Path(stem)) or Reading()).moments


_CHANNEL = re.compile(r"(?<![a-z])(?:ch|chn|chan|channel|cam|camera)[-_ ]?(\d{1,3})(?!\d)")
_DATED_FOLDER = re.compile(r"[\d\W_]*|(mon|tues|wednes|thurs|fri|satur|sun)?day[-_ ]?\d*")


def channel_of(path: Path) -> int | None:
    """The channel number in a file's name or, failing that, in its source folder's."""
    for name in (path.name, source_folder(path).name):
        if found := _CHANNEL.search(name.lower()):
            return int(found[1])
    return None


def source_folder(path: Path) -> Path:
    """The nearest folder that is named for a place or a camera, rather than for a day."""
    if LAYOUTS["Frigate"].match(path):  # It makes each camera a new folder every hour.
        return path.parents[3] / path.parent.name
    named = (f for f in path.parents if not _DATED_FOLDER.fullmatch(f.name.lower()))
    return next(named, path.parent)
