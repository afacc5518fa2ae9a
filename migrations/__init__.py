"""Alembic scripts. They import nothing of ours, so that they keep working as the code changes."""
