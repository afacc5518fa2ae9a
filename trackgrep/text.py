"""How paths and moments are written out, for the command line and the server to do likewise."""

from trackcore.files import display_name, display_path
from trackcore.text import moment_text

__all__ = ["display_name", "display_path", "moment_text"]
