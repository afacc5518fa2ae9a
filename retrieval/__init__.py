"""Query in, matches out."""
