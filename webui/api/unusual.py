"""The tracks that are least like their camera's others."""

from trackgrep import UnusualQuery, UnusualResult
from webui.api.endpoints import Section
from webui.site import archive

section = Section("The unusual")


@section.route("POST", "/unusual")
def unusual(body: UnusualQuery) -> UnusualResult:
    """A camera's tracks, the most unusual first, each with the reason in words."""
    return archive().unusual(body)
