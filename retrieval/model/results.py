"""What a search returns. The command line prints these models as they are."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, WithJsonSchema

from trackcore.store.classes import ClassSource
from trackcore.text import moment_text

MOST_PARTNERS = 50
"""A match in a crowd lists no more, and a clip draws no more."""

Moment = Annotated[
    datetime,
    PlainSerializer(moment_text, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
TrackSeconds = Annotated[
    float, Field(description="Seconds from the start of the track's first video, as clips take it.")
]
HasFootage = Annotated[bool, Field(description="False for tracks imported without a video.")]


class Answer(BaseModel):
    """The base class of results, which are immutable."""

    model_config = ConfigDict(frozen=True)


class MatchPart(Answer):
    """A span of one video, in seconds from its first frame."""

    video_id: int
    start: float
    end: float


class Partner(Answer):
    """Another track that a match is about, as in a meeting."""

    track: int
    path: list[tuple[float, float]] = Field(description="Its part in the match, as points [x, y].")
    track_start: TrackSeconds
    track_end: TrackSeconds


class Match(Answer):
    """The part of one track that answers a query.

    It spans all the query's conditions, so that its clip shows them. A crossing starts at its
    moment and lasts two seconds. Neither the tolerance nor the filters change its score.
    """

    track: int
    source_id: str | None = Field(description="The track's id in the file it was imported from.")
    camera: str
    video: str = Field(description="The video in which the match begins.")
    start: float = Field(description="Seconds from the start of `video`.")
    end: float = Field(description="Seconds from the start of `video`.")
    started_at: Moment | None = Field(description="The true time of `start`, where it is known.")
    parts: list[MatchPart] = Field(description="Each video that the match crosses.")
    score: float = Field(ge=0, le=1, description="1 is a perfect match, in every search.")
    close: bool = Field(
        description="Within the query's tolerance, and with the look that it asks for."
    )
    route: str | None = Field(description="The route that the track is on.")
    on_route: bool = Field(description="The track is on the sketch's route.")
    class_name: str | None = Field(description="What the object is, where that is known.")
    class_source: ClassSource | None = Field(description="Who or what said so.")
    colours: list[str] = Field(description="Its main colours, those of its top or body first.")
    part_colours: dict[str, list[str]] = Field(
        description='Those of its "top", "bottom" and "detail", or of its "body"; likeliest first.'
    )
    metres: float | None = Field(description="How far it went, on a calibrated camera's ground.")
    speed_kmh: float | None = Field(
        description="Its mean speed there; for a crossing, its speed at the line."
    )
    path: list[tuple[float, float]] = Field(
        description="The part that matched, as points [x, y]; if that takes no time, the way to it."
    )
    track_start: TrackSeconds
    track_end: TrackSeconds
    has_footage: HasFootage
    partners: list[Partner] = Field(default=[], description="With a condition on two objects.")


Omission = Literal[
    "failed", "undated", "partial", "blind", "ignored", "assumed_rate", "unclassified"
]


class UnsearchedSpan(MatchPart):
    """A span of one video that was not searched, or not all of it."""

    video: str
    cause: str | None = Field(description='Such as "black", or why the file could not be read.')


class NotSearched(Answer):
    """The footage that was left out for one reason.

    That is `failed`; `undated`, under a filter on dates or hours; `assumed_rate`, under a speed in
    units; `unclassified`, under a filter on class; `partial`, for a damaged file; `blind`, where
    nothing could be seen; or `ignored`, where what is drawn reaches into an area to ignore.
    """

    reason: Omission
    text: str = Field(description='The reason in words, such as "2 videos with no date".')
    videos: int
    spans: list[UnsearchedSpan] = Field(description="The first 100.")


class Searched(Answer):
    """How much footage stands behind a result, and what does not."""

    hours: float = Field(description="Of the cameras searched, within the filters on time.")
    videos_failed: int
    videos_undated: int = Field(description="No filter on dates or the time of day matches these.")
    not_searched: list[NotSearched]


class Removed(Answer):
    """The close matches that a query would have without some of its fields."""

    fields: list[str]
    text: str = Field(description='The fields in words, such as "the time of day".')
    matches: int


UnjudgedReason = Literal["colourless", "no_look", "not_described"]


class Unjudged(Answer):
    """Tracks whose appearance could not be compared with the query. None of them is close."""

    reason: UnjudgedReason
    text: str = Field(description='Such as "3 tracks whose look is unknown".')
    tracks: int


class Described(Answer):
    """The outcome of looking at the footage again."""

    tracks: int = Field(description="How many tracks were described.")


ReadingName = Literal["feet", "middle", "usual curve"]


class SearchResult(Answer):
    """The matches of a query: best first if it has anything to rank by, else earliest first.

    In the order of time, undated videos come last.
    """

    route: str | None = Field(description="The route that the sketch is on, if any.")
    readings: list[ReadingName] = Field(
        description="The ways in which the sketch was understood, the likeliest first."
    )
    took_ms: float
    complete: bool = Field(description="Every track was considered, so no close match is missed.")
    total: int | None = Field(description="The number of close matches; null unless `complete`.")
    searched: Searched
    removed: list[Removed] = Field(
        description="Where `total` is 0, what each filter removed. The last entry may be of all "
        "of them together."
    )
    unjudged: list[Unjudged]
    matches: list[Match]
    timeline: list[Match] = Field(
        description="With `looks_like`: that track and those marked right, of whatever camera, "
        "in the order of time. Undated ones come last."
    )


class Interval(Answer):
    """A stretch of time: of the calendar where the footage is dated, else of each video."""

    start: float = Field(description="Seconds since 1970 in UTC, or since the video's start.")
    end: float
    footage_seconds: float = Field(description="How much of it was recorded; 0 is a gap.")


class Histogram(Answer):
    """The close matches of a query over time, from a complete pass.

    Each counts once, where it starts or else where the range of time does. So it is the query's
    `starting`, and not its `since` and `until`, that lists the matches of one interval.
    """

    total: int
    dated: bool = Field(description="The intervals are of the calendar.")
    intervals: list[Interval]
    counts: list[int | None] = Field(description="For each interval; null in a gap.")
    undated: int = Field(description="Matches that are in no interval, since they have no date.")
    searched: Searched
