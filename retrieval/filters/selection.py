"""All of a query's filters together, applied from the cheapest to the most costly.

This is the one definition of what a query counts. An *event* is a span of a track: a crossing, a
visit, a trip, or the part that follows a sketch. It passes a filter on time if it overlaps the
track's *window*, and it is counted at one moment, `Selection.counted_at`. Lists, histograms, counts
and their CSV all come from here, so they agree.
"""

import copy
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from retrieval.filters import times
from retrieval.filters.conditions import Condition, Crossed, Visited
from retrieval.index.grid import Bits, are_set, bits_at, bits_of, rows_of
from retrieval.index.shard import LiveShard, Shard
from retrieval.index.spans import Spans
from retrieval.model.query import Filters, Starting, kmh_of
from retrieval.snapshot.camera import CameraSnapshot
from retrieval.snapshot.speeds import UNMEASURED
from retrieval.snapshot.timeline import UNDATED_FROM
from trackcore.arrays import Flags, Floats, Ints
from trackcore.errors import ConflictError, NotFoundError, looking_up
from trackcore.store.checks import StoredCheck

_TRIED_ON = 300
"""So many tracks tell what share of them meets the conditions."""
_WORTH_SCREENING = 10 * _TRIED_ON
_FEW_PASSING = 0.3


class Selection:
    """Narrows a shard's tracks in three stages. Rows stay in rising order throughout.

    `bitmap` intersects bitmap indexes. `windows` tests the columns of speed, size and time. Then
    `passing` and `matches` test the traces against areas and lines.

    Attributes:
        timeline: the camera's, or that of the one video that the filters name.
        periods: of the calendar, as `times.allowed_periods` gives them.
    """

    def __init__(
        self,
        snapshot: CameraSnapshot,
        filters: Filters,
        video_id: int | None,
        conditions: Sequence[Condition] = (),
        starting: Starting | None = None,
    ) -> None:
        self.snapshot, self.filters, self.starting = snapshot, filters, starting
        self._video_id, self.conditions = video_id, conditions
        self.timeline = snapshot.timeline.only(video_id)
        self.periods = times.allowed_periods(filters, snapshot.timeline)
        self._route = None
        if filters.route is not None:
            with looking_up("route"):
                self._route = snapshot.routes.label(snapshot.routes.present_name(filters.route))
        self._is_timed = bool(self.periods is not None or video_id or filters.seconds)
        self._left_out = np.empty(0, np.int64)
        self._bitmaps: dict[LiveShard, Bits] = {}

    def without(self, track_ids: Sequence[int]) -> Self:
        """A copy that leaves these tracks out."""
        narrower = copy.copy(self)
        narrower._left_out, narrower._bitmaps = np.array(track_ids, np.int64), {}
        return narrower

    def among_only(self, rows: Mapping[Shard, Ints]) -> Self:
        """A copy that leaves out all but these rows of each shard."""
        narrower = copy.copy(self)
        narrower._bitmaps = {
            live: self.bitmap(live) & bits_at(rows[live.shard], len(live.shard))
            for live in self.snapshot.live_shards
        }
        return narrower

    def bitmap(self, live: LiveShard) -> Bits:
        """The live tracks that have the route, class and colours, and come near each place."""
        if live not in self._bitmaps:
            self._bitmaps[live] = self._bitmap(live)
        return self._bitmaps[live]

    def _bitmap(self, live: LiveShard) -> Bits:
        bits = live.alive.copy()
        for condition in self.conditions:
            for nearby in condition.nearby(live.shard):
                bits &= nearby
        if self._route is not None:
            bits &= bits_of(self.snapshot.routes.of_every_track(live.shard) == self._route)
        if self.filters.classes:
            bits &= self.snapshot.classes.members(live.shard, self.filters.classes)
        for colour in self.filters.colours:
            bits &= live.shard.looks.coloured(colour)
        if len(self._left_out):
            bits &= ~bits_at(live.shard.rows_of(self._left_out), len(live.shard))
        return bits

    def among(self, live: LiveShard, rows: Ints) -> Ints:
        """The rows that are in `bitmap`."""
        return rows[are_set(self.bitmap(live), rows)]

    def windows(self, shard: Shard, rows: Ints) -> Spans:
        """The tracks of the right speed, size and time, each with the window for its match."""
        return self.measured(shard, self.likely_windows(shard, rows))

    def measured(self, shard: Shard, windows: Spans) -> Spans:
        """Those of some `likely_windows` whose tracks have the right speed on the ground."""
        if not self.filters.has_ground_speed:
            return windows
        speeds = self.snapshot.speedometer.of_tracks(shard, windows.rows)
        return windows[_are_between(speeds, *self._kmh_range())]

    def likely_windows(self, shard: Shard, rows: Ints) -> Spans:
        """`windows`, with the tracks that are yet to be measured on the ground, which is slow."""
        if self._video_id:
            rows = times.having_video(shard, rows, self._video_id)
        rows = self._in_ranges(shard, rows)
        if self.periods is None:
            windows = Spans.of(rows, np.full(len(rows), -np.inf), np.full(len(rows), np.inf))
        else:
            windows = times.in_periods(shard, rows, self.snapshot.timeline, self.periods)
        if self._video_id or self.filters.seconds:
            windows = times.in_video(
                shard, windows, self.snapshot.timeline, self._video_id, self.filters.seconds
            )
        return windows

    def in_windows(self, events: Spans, windows: Spans) -> Spans:
        """The events that overlap their track's window."""
        return events[events.overlap(windows)] if self._is_timed else events

    def passing(self, shard: Shard, windows: Spans) -> Spans:
        """The windows of the tracks that meet every condition within them."""
        for condition in self.conditions:
            windows = windows.for_rows(self._events(condition, shard, windows).first_of_each().rows)
        return windows

    def share_passing(self, shard: Shard, windows: Spans) -> float:
        """About what share of these tracks is `passing`."""
        tried = windows[np.arange(0, len(windows), len(windows) // _TRIED_ON + 1)]
        return len(self.passing(shard, tried)) / max(len(tried), 1)

    def screened(self, shard: Shard, windows: Spans) -> Spans:
        """The windows without those that fail at an area or a line, if that is most of them.

        Such a test costs less than comparing a track with a sketch, so it then pays to go first.
        """
        quick = copy.copy(self)
        quick.conditions = [own for own in self.conditions if isinstance(own, Visited | Crossed)]
        if len(windows) < _WORTH_SCREENING or quick.share_passing(shard, windows) > _FEW_PASSING:
            return windows
        return quick.passing(shard, windows)

    def matches(self, shard: Shard, windows: Spans, aligned: Spans | None = None) -> Spans:
        """These tracks' matches, each widened to show every condition being met.

        Args:
            aligned: the part of each track that follows the sketch. Without a sketch, each event of
                the last condition is a match or, if there is none, each whole track.
        """
        conditions = list(self.conditions)
        if aligned is not None:
            found = aligned
        elif conditions:
            found = self._events(conditions.pop(), shard, windows)
        else:
            found = Spans.whole(shard, windows.rows)
        for condition in conditions:
            own = windows.for_rows(found.first_of_each().rows)
            found = found.widened_to(self._events(condition, shard, own))
        if self.starting is None:
            return found
        first, end = self._starting_range()
        moments = self.counted_at(shard, found)
        return found[(moments >= first) & (moments < end)]

    def counted_at(self, shard: Shard, matches: Spans) -> Floats:
        return times.counted_at(shard, matches, self.timeline, self.filters)

    def unmeasured(self) -> int:
        """How many tracks have no speed on the ground, of those that pass the other filters."""
        any_speed = copy.copy(self)
        any_speed.filters = self.filters.model_copy(update={"min_speed": None, "max_speed": None})
        count = 0
        for live in self.snapshot.live_shards:
            rows = any_speed.windows(live.shard, rows_of(self.bitmap(live))).rows
            count += int(np.isnan(self.snapshot.speedometer.of_tracks(live.shard, rows)).sum())
        return count

    def additions(self, checks: Sequence[StoredCheck]) -> dict[StoredCheck, float]:
        """The events among these checks that were added by hand and pass, and when each counts.

        Only their time and their class are known, so any other filter leaves them all out.
        """
        filters, timeline = self.filters, self.timeline
        unknowns = (filters.min_speed, filters.max_speed, filters.min_size, filters.max_size)
        if filters.colours or filters.route or any(limit is not None for limit in unknowns):
            return {}
        (earliest, latest), (first, end) = filters.seconds or (0, np.inf), self._starting_range()
        passed = {}
        for check in (check for check in checks if check.verdict == "added"):
            position = timeline.origins[check.video_id] + check.seconds
            moment = position if timeline.is_dated else check.seconds
            if (
                check.video_id in timeline.videos
                and earliest <= check.seconds < latest
                and first <= moment < end
                and (
                    self.periods is None or self.periods.ravel().searchsorted(position, "right") % 2
                )
                and (not filters.classes or check.class_name in filters.classes)
            ):
                passed[check] = moment
        return passed

    def _starting_range(self) -> tuple[float, float]:
        if self.starting == "undated":
            return UNDATED_FROM, np.inf
        return self.starting or (-np.inf, np.inf)

    def _events(self, condition: Condition, shard: Shard, windows: Spans) -> Spans:
        return self.in_windows(condition.events(shard, windows.rows), windows)

    def _in_ranges(self, shard: Shard, rows: Ints) -> Ints:
        filters = self.filters
        speeds = filters.min_speed, filters.max_speed
        for column, (least, most) in (
            (shard.speeds, [None if isinstance(speed, str) else speed for speed in speeds]),
            (shard.sizes, (filters.min_size, filters.max_size)),
        ):
            if least is not None or most is not None:
                rows = rows[np.flatnonzero(_are_between(column.take(rows), least, most))]
        if filters.has_ground_speed:
            kmh = self.snapshot.speedometer.known(shard).take(rows)
            rows = rows[np.flatnonzero((kmh == UNMEASURED) | _are_between(kmh, *self._kmh_range()))]
        return rows

    def _kmh_range(self) -> list[float | None]:
        speeds = self.filters.min_speed, self.filters.max_speed
        return [kmh_of(speed) if isinstance(speed, str) else None for speed in speeds]


def _are_between(values: Floats, least: float | None, most: float | None) -> Flags:
    return (values >= (least or 0)) & (values <= (np.inf if most is None else most))


def check_known(filters: Filters, snapshots: Sequence[CameraSnapshot]) -> None:
    """Refuse a filter that could only come back empty, which would read as "there was none"."""
    for camera in (snapshot.camera for snapshot in snapshots):
        if filters.has_ground_speed and camera.ground is None:
            raise ConflictError(
                f"{'min' if isinstance(filters.min_speed, str) else 'max'}_speed: a speed on the "
                f'ground needs a calibrated camera, and "{camera.name}" is not; '
                "mark its ground with `trackgrep camera set --ground`"
            )
    if not (filters.classes or filters.colours):
        return
    known = sorted({name for snapshot in snapshots for name in snapshot.classes.names})
    for name in filter(None, filters.classes):
        if not known:
            raise NotFoundError(
                "classes: no track here has a class yet; the default detector names people and "
                "vehicles once it has its model; run `trackgrep fetch model`, and then "
                "`trackgrep index FOOTAGE --detector fused`; or label some tracks, and train a "
                "classifier"
            )
        if name not in known:
            raise NotFoundError(f'classes: no class "{name}" here; there are: {", ".join(known)}')
    looks = (live.shard.looks for snapshot in snapshots for live in snapshot.live_shards)
    if filters.colours and not any(own.in_colour.any() for own in looks):
        raise NotFoundError(
            "colours: no track here has colours; grey and infrared footage gives none, "
            "and nor do tracks that were imported without boxes or without --video"
        )
