"""Every section of the API, in the order of its reference."""

from webui.api import cameras, clips, counts, library, routes, saved, search

SECTIONS = (
    search.section,
    clips.section,
    routes.section,
    counts.section,
    saved.section,
    cameras.section,
    library.section,
)
