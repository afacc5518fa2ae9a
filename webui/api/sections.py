"""Every section of the API, in the order of its reference."""

from webui.api import cameras, classes, clips, counts, library, routes, saved, search, unusual

SECTIONS = (
    search.section,
    unusual.section,
    clips.section,
    routes.section,
    counts.section,
    classes.section,
    saved.section,
    cameras.section,
    library.section,
)
