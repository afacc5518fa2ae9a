"""Alerts: finding the new matches of saved searches, and delivering each event once."""
