"""Why a query has no match: how many it would have without each of its filters."""

from collections.abc import Sequence

from retrieval.model.query import PAIR_FIELDS, Query
from retrieval.model.results import Removed
from retrieval.search.execution import CloseRows, QueryExecution

FILTERS = {
    "the range of time": ("since", "until"),
    "the time of day": ("time_of_day",),
    "the video": ("video",),
    "the seconds of the video": ("seconds",),
    "the interval": ("starting",),
    "the speed": ("min_speed", "max_speed"),
    "the size": ("min_size", "max_size"),
    "the route": ("route",),
    "the class": ("classes",),
    "the colour": ("colours",),
    "the wrong marks": ("wrong",),
    "the length of the stay": ("dwell_seconds",),
    "the second area": ("then_area",),
    "the way across": ("crossing",),
}
_PLACES = {
    "the area": ("area", "then_area", "dwell_seconds"),
    "the line": ("line", "crossing"),
    "the trip": ("trip",),
    "the look": ("looks_like",),
    "the words": ("text",),
    "the other object": PAIR_FIELDS,
}
"""These count as filters only beside something else that is drawn."""

_ALL = "all the filters"
_UNFILTERED = Query()


def removed_by_filters(executions: Sequence[QueryExecution]) -> list[Removed]:
    """An entry for each filter of a query that has no close match.

    If no filter removed any by itself, a last entry is of all of them together.
    """
    query = executions[0].query
    filters, places = _given(query, FILTERS), _given(query, _PLACES)
    suspects = filters | (places if len(places) + query.has_sketch > 1 else {})
    found: dict[str, CloseRows] = {}
    for text, fields in reversed(suspects.items()):
        # What matches without the way across is among what matches without the line, unless it must
        # start in some interval, since a place moves the start.
        looser = [rows for other, rows in found.items() if {*fields} < {*suspects[other]}]
        among = looser[0] if looser and query.starting is None else None
        found[text] = _without(executions, fields, among)
    if len(filters) > 1 and not any(map(_count, found.values())):
        suspects[_ALL] = [field for fields in filters.values() for field in fields]
        found[_ALL] = _without(executions, suspects[_ALL], None)
    return [
        Removed(fields=fields, text=text, matches=_count(found[text]))
        for text, fields in suspects.items()
    ]


def _given(query: Query, groups: dict[str, tuple[str, ...]]) -> dict[str, list[str]]:
    """The fields that the query sets, of each group in which it sets any."""
    given = {
        text: [name for name in names if getattr(query, name) != getattr(_UNFILTERED, name)]
        for text, names in groups.items()
    }
    return {text: names for text, names in given.items() if names}


def _without(
    executions: Sequence[QueryExecution], fields: list[str], among: CloseRows | None
) -> CloseRows:
    defaults = {name: getattr(_UNFILTERED, name) for name in fields}
    query = executions[0].query.model_copy(update=defaults)
    relaxed = [
        QueryExecution(
            own.snapshot, query, None if "video" in fields else own.video_id, own.references
        )
        for own in executions
    ]
    return {shard: rows for own in relaxed for shard, rows in own.close_rows(among).items()}


def _count(found: CloseRows) -> int:
    return sum(map(len, found.values()))
