"""A rendered scene with known walks, so that trackgrep can be tried without footage."""
