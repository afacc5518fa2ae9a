"""Errors that users can act on. Each message is one line that names the cause and the remedy."""


class TrackgrepError(Exception):
    """Something that the user can put right, as opposed to a bug."""


class InvalidInputError(TrackgrepError):
    """A query, option or file is malformed."""


class NotFoundError(TrackgrepError):
    """A named archive, camera, video, track or file does not exist."""


class ConflictError(TrackgrepError):
    """The request is well formed, but the archive's state does not allow it."""


class FootageError(TrackgrepError):
    """A file cannot be read as video."""
