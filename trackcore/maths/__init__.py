"""Numerical building blocks that know nothing of videos or archives."""
