"""The `trackgrep` command."""
