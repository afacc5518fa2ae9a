"""The questions that an archive answers. Each takes its model whole, or as its fields.

numba and FAISS take a second to import, so each method imports what it needs.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import BaseModel

    from retrieval.counting.census import Census
    from retrieval.counting.models import CountQuery, Counts, Crossing
    from retrieval.evaluation import SearchScores
    from retrieval.query import Query
    from retrieval.results import Histogram, Match, SearchResult
    from retrieval.search import Searcher
    from retrieval.unusual.models import UnusualQuery, UnusualResult
    from retrieval.unusual.ranking import Ranker
    from trackcore.files import StrPath
    from trackcore.store.database import Store
    from trackgrep.places import Places
    from trackgrep.routes import Routes

Model = TypeVar("Model", bound="BaseModel")


class Searching(ABC):
    """The part of `Archive` that searches and counts."""

    @property
    @abstractmethod
    def store(self) -> Store: ...

    @property
    @abstractmethod
    def searcher(self) -> Searcher: ...

    @property
    def routes(self) -> Routes:
        from trackgrep.routes import Routes

        return Routes(self.searcher.catalogue)

    @property
    def places(self) -> Places:
        from trackgrep.places import Places

        return Places(self.store)

    def search(self, query: Query | None = None, /, **fields: Any) -> SearchResult:
        """The tracks that best match a `Query`."""
        query = _query(query, fields)
        return self.searcher.search(query)

    def every_match(self, query: Query | None = None, /, **fields: Any) -> Iterator[Match]:
        """All the close matches of a `Query`, in order, whatever its `offset` and `limit`."""
        query = _query(query, fields)
        return self.searcher.every_match(query)

    def matches_csv(self, query: Query | None = None, /, **fields: Any) -> Iterator[str]:
        """`every_match` as lines of CSV."""
        from retrieval.tables import matches_csv

        return matches_csv(self.every_match(query, **fields))

    def histogram(self, query: Query | None = None, /, **fields: Any) -> Histogram:
        """How many close matches a `Query` has, in all and over time."""
        from retrieval.counting.histogram import histogram_of

        query = _query(query, fields)
        return histogram_of(self.searcher.inquiries(query))

    def count(self, query: CountQuery | None = None, /, **fields: Any) -> Counts:
        """Trips between saved places, and crossings of saved lines, in each interval of time."""
        return self._census(query, fields).counts()

    def counts_csv(
        self, query: CountQuery | None = None, /, *, crossings: bool = False, **fields: Any
    ) -> Iterator[str]:
        """The trips of `count`, or its crossings, as lines of CSV."""
        from retrieval.tables import crossing_counts_csv, trip_counts_csv

        return (crossing_counts_csv if crossings else trip_counts_csv)(self.count(query, **fields))

    def wrong_way_crossings(
        self, query: CountQuery | None = None, /, **fields: Any
    ) -> list[Crossing]:
        """Every crossing against a saved line's permitted direction, earliest first."""
        return self._census(query, fields).wrong_way_crossings()

    def wrong_way_csv(self, query: CountQuery | None = None, /, **fields: Any) -> Iterator[str]:
        """`wrong_way_crossings` as lines of CSV."""
        from retrieval.tables import crossings_csv

        return crossings_csv(self.wrong_way_crossings(query, **fields))

    def unusual(self, query: UnusualQuery | None = None, /, **fields: Any) -> UnusualResult:
        """A camera's tracks, those least like its others first, each with the reason in words."""
        from retrieval.unusual.models import UnusualQuery

        query = given(UnusualQuery, query, fields)
        return self._ranker.rank(query)

    def evaluate_search(
        self,
        sketches: StrPath,
        *,
        routes: StrPath | None = None,
        camera: str | None = None,
        k: int = 10,
    ) -> SearchScores:
        """Score search against sketches whose right answers are known.

        Args:
            sketches: a file of JSON lines, each with a "path" and its "track" or "route".
            routes: a table of track and route. By default, the routes that were imported.
        """
        from trackgrep.evaluating_search import evaluate_search

        return evaluate_search(self.searcher, sketches, routes, camera, k)

    @cached_property
    def _ranker(self) -> Ranker:
        from retrieval.unusual.ranking import Ranker

        return Ranker(self.searcher)

    def _census(self, query: CountQuery | None, fields: dict[str, Any]) -> Census:
        from retrieval.counting.census import Census
        from retrieval.counting.models import CountQuery

        query = given(CountQuery, query, fields)
        view = self.searcher.view_for(query)
        return Census(view, query, self.searcher.video_id(query, view))


def given(model: type[Model], whole: Model | None, fields: dict[str, Any]) -> Model:
    """A model from an instance of it, from fields, or from an instance with fields changed."""
    from trackgrep.validation import validated

    if whole is not None and not fields:
        return whole
    return validated(model, (whole.model_dump(exclude_unset=True) if whole else {}) | fields)


def _query(query: Query | None, fields: dict[str, Any]) -> Query:
    from retrieval.query import Query

    return given(Query, query, fields)
