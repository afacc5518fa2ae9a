"""A query in, the most unusual tracks out."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from retrieval.describing import best_matches
from retrieval.filters.selection import Selection
from retrieval.index.grid import rows_of
from retrieval.index.shard import Shard
from retrieval.inquiry import Finding, Inquiry
from retrieval.query import Query
from retrieval.search import Searcher
from retrieval.spans import Spans, nth_least
from retrieval.unusual.comparison import ASPECTS, Comparison
from retrieval.unusual.keeper import Judgement, JudgementKeeper
from retrieval.unusual.models import Aspect, UnusualMatch, UnusualQuery, UnusualResult
from retrieval.unusual.norms import Norms
from retrieval.unusual.steps import Steps, moving
from retrieval.unusual.verdicts import STANDS_OUT, verdicts_on
from retrieval.view import CameraView
from trackcore.arrays import Floats, Ints


class Ranker:
    """Threads may share it."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self._keepers: dict[int, JudgementKeeper] = {}

    def rank(self, query: UnusualQuery) -> UnusualResult:
        began = time.perf_counter()
        view = self._searcher.view_for(query)
        selection = Selection(view, query, self._searcher.video_id(query, view))
        judgement = self._keeper(view).judgement(view)
        aspects = [query.aspect] if query.aspect else ASPECTS
        owners, rows, surprises = _candidates(judgement, selection, aspects)
        page = _greatest_first(surprises, query.offset + query.limit)[query.offset :]
        described = [
            _matches(view, judgement.norms, section.shard, rows[page][owners[page] == n], aspects)
            for n, section in enumerate(view.sections)
        ]
        return UnusualResult(
            learnt_from=judgement.norms.tracks,
            ranked=len(rows),
            total=int((surprises >= STANDS_OUT).sum()),
            searched=selection.searched,
            matches=[next(described[owner]) for owner in owners[page].tolist()],
            took_ms=round((time.perf_counter() - began) * 1000, 2),
        )

    def _keeper(self, view: CameraView) -> JudgementKeeper:
        file = self._searcher.catalogue.folder_of(view.camera.id) / "found.unusual"
        return self._keepers.setdefault(view.camera.id, JudgementKeeper(file))


def _candidates(
    judgement: Judgement, selection: Selection, aspects: Sequence[Aspect]
) -> tuple[Ints, Ints, Floats]:
    """The section, row and surprise of each track that is ranked, in the order of their ids."""
    columns = []
    for owner, section in enumerate(judgement.sections):
        shard = section.shard
        rows = moving(shard, selection.windows(shard, rows_of(selection.possible(section))).rows)
        surprises = judgement.surprises[owner][[ASPECTS.index(name) for name in aspects]]
        columns.append((np.full(len(rows), owner), rows, surprises.max(axis=0)[rows]))
    owners, rows, surprises = map(np.concatenate, zip(*columns, strict=True))
    return owners, rows, surprises


def _greatest_first(surprises: Floats, count: int) -> Ints:
    """The places of the `count` greatest. What is no surprise has no reason, and is left out."""
    places = np.flatnonzero((surprises > 0) & (-surprises <= nth_least(-surprises, count)))
    return places[np.argsort(-surprises[places], kind="stable")[:count]]


def _matches(
    view: CameraView, norms: Norms, shard: Shard, rows: Ints, aspects: Sequence[Aspect]
) -> Iterator[UnusualMatch]:
    verdicts = list(verdicts_on(Comparison(norms, Steps.of(shard, rows)), aspects))
    starts, ends = shard.starts[rows] + np.transpose([(v.start, v.end) for v in verdicts])
    in_order = Spans(rows, starts, ends, np.arange(len(rows), dtype=float))
    finding = Finding(Inquiry(view, Query(), None), shard, in_order, rows[:0], True)
    for match, verdict in zip(best_matches([finding], 0, None), verdicts, strict=True):
        judged = {"score": verdict.score, "close": verdict.stands_out, "reasons": verdict.reasons}
        yield UnusualMatch.model_validate(dict(match) | judged)
