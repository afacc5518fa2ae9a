"""Counts over time: of matches, of trips between places, and of crossings."""
