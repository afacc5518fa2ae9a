"""When the close matches of a query happened."""

from collections.abc import Iterator

from retrieval.counting.bins import TimeBins
from retrieval.filters.coverage import searched_by
from retrieval.index.grid import rows_of
from retrieval.index.spans import Spans
from retrieval.model.results import Histogram
from retrieval.search.execution import QueryExecution
from trackcore.arrays import Ints
from trackcore.errors import InvalidInputError

MOST_BARS = 120
MOST_QUICKLY_PAIRED = 30_000
"""So many tracks of a crowd take a few seconds to compare with everyone around them."""


def check_quick_to_count(executions: list[QueryExecution]) -> None:
    """Refuse a count of pairs that would take long. A sketch leaves few tracks to compare."""
    count = sum(
        len(own.selection.windows(live.shard, rows_of(own.selection.bitmap(live))))
        for own in executions
        if own.query.pairs and not own.matchers
        for live in own.snapshot.live_shards
    )
    if count > MOST_QUICKLY_PAIRED:
        raise InvalidInputError(
            f"pairs: {count:,} tracks are too many to count at once; narrow the search to "
            f"{MOST_QUICKLY_PAIRED:,} by time or place, or export the matches"
        )


def histogram_of(executions: list[QueryExecution]) -> Histogram:
    """Count every close match of a query, in all its cameras, by when it starts."""
    selections = [execution.selection for execution in executions]
    bins = TimeBins.of(selections, most=MOST_BARS)
    indices = [piece for execution in executions for piece in _bins_of_matches(execution, bins)]
    return Histogram(
        **bins.tally(indices),
        dated=bins.dated,
        intervals=bins.intervals(),
        searched=searched_by(selections),
    )


def _bins_of_matches(execution: QueryExecution, bins: TimeBins) -> Iterator[Ints]:
    """A track that lies within one bin counts there, so only the others' matches are worked out."""
    if execution.counts_tracks:
        straddling = {}
        for shard, rows in execution.close_rows().items():
            first, last = (
                bins.indices_of(execution.selection, shard, Spans.of(rows, moments, moments))
                for moments in (shard.starts[rows], shard.ends[rows])
            )
            straddling[shard] = rows[first != last]
            yield first[first == last]
        execution = execution.among_only(straddling)
    for matches in execution.best(0, complete=True):
        yield bins.indices_of(execution.selection, matches.shard, matches.best)
