"""When the close matches of a query happened."""

import numpy as np

from retrieval.counting.axis import UNDATED, Axis
from retrieval.inquiry import Inquiry
from retrieval.results import Histogram, Searched

MOST_BARS = 120


def histogram_of(inquiries: list[Inquiry]) -> Histogram:
    timelines = [inquiry.view.timeline.only(inquiry.video_id) for inquiry in inquiries]
    axis = Axis.of(timelines, inquiries[0].query, most=MOST_BARS)
    each = [
        axis.places(inquiry.view.timeline, finding.shard, finding.best)
        for inquiry in inquiries
        for finding in inquiry.best(0, complete=True)
    ]
    places = np.concatenate([np.empty(0, np.int64), *each])
    return Histogram(
        total=len(places),
        dated=axis.dated,
        intervals=axis.intervals(),
        counts=axis.counts(places),
        undated=int((places == UNDATED).sum()),
        searched=Searched.total([inquiry.searched for inquiry in inquiries]),
    )
