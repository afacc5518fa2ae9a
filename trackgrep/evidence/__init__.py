"""Chosen matches as one zip file, to hand to someone who has neither trackgrep nor the archive."""
