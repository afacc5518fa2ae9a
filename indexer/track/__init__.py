"""Trackers: boxes in, trajectories out."""
